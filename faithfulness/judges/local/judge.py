"""Evidence and reviews, put together as judgements."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy

import numpy as np

from faithfulness.domain import Case, Example, Judgement, Tag, Verdict
from faithfulness.judges.base import Embed, Judged
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.learning import Learner, Opinion
from faithfulness.judges.local.reasons import reason
from faithfulness.judges.local.tag_examples import Lesson
from faithfulness.judges.local.weigher import Weigher, chunks
from faithfulness.judges.statements import plain_statement
from faithfulness.text import fold, language_of

BACKGROUND_SIZE = 5_000

# Most predicted tags are right, so a judge that said yes from even odds would let most wrong ones pass.
_YES_FROM = 0.6
_UNSURE = (0.4, 0.7)

_Finding = tuple[Evidence, Opinion]


class LocalJudge:
    """Never changes, so any thread may use it. Nothing it says of a feedback rests on that one's reviews."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], background: Sequence[Case]) -> None:
        """`tags` holds every tag that a case or an example will have."""
        self._weigher = Weigher(embed, tags, background[:BACKGROUND_SIZE])
        self._learner = Learner(())

    def learn(self, examples: Sequence[Example]) -> "LocalJudge":
        """A judge with the same background, taught by these examples and no others."""
        cases = self._cases_of(examples)
        learned = copy(self)
        learned._learner = Learner(
            Lesson(example, evidence[[tag.name for tag in case.tags].index(example.tag.name)])
            for example, case, evidence in zip(examples, cases, self._weigher.weigh(cases), strict=True)
        )
        return learned

    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        for chunk in chunks(cases):
            findings = self._findings(self._weigher.weigh(chunk))
            yield [_judged(case, found) for case, found in zip(chunk, findings, strict=True)]

    def probabilities(self, cases: Iterable[Case]) -> list[list[float]]:
        """The probabilities of `judge`, without the prose."""
        return [
            [_reported(opinion.probability) for _, opinion in found]
            for chunk in chunks(cases)
            for found in self._findings(self._weigher.weigh(chunk))
        ]

    def suggest(self, cases: Iterable[Case], limit: int = 5) -> list[list[tuple[Tag, float]]]:
        """For each case the likeliest tags that it lacks, best first, each with a rough probability."""
        tags = self._weigher.tags.tags
        return [
            sorted(
                ((tags[evidence.column], round(opinion.probability, 4)) for evidence, opinion in found),
                key=lambda suggestion: -suggestion[1],
            )[:limit]
            for chunk in chunks(cases)
            for found in self._findings(self._shortlists(chunk, limit + 3))
        ]

    def _shortlists(self, cases: Sequence[Case], length: int) -> list[list[Evidence]]:
        survey = self._weigher.survey(cases)
        taught = self._learner.taught_columns(survey.texts)
        shortlists = []
        for row, case in enumerate(cases):
            held = {self._weigher.tags.column[tag.name] for tag in case.tags}
            best = np.argsort(-survey.log_odds[row])[: length + len(held)].tolist()
            columns = sorted({*best, *taught[row]} - held)
            shortlists.append([survey.evidence(row, column).unpredicted() for column in columns])
        return shortlists

    def _findings(self, evidence: Sequence[Sequence[Evidence]]) -> list[list[_Finding]]:
        opinions = iter(self._learner.opinions([item for several in evidence for item in several]))
        return [[(item, next(opinions)) for item in several] for several in evidence]

    def _cases_of(self, examples: Sequence[Example]) -> list[Case]:
        """Each example among the other tags of its row: the background's, or else those reviewed with it."""
        keys = [fold(example.feedback) for example in examples]
        reviewed: dict[str, dict[str, Tag]] = defaultdict(dict)
        for key, example in zip(keys, examples, strict=True):
            if not example.added:
                reviewed[key][example.tag.name] = example.tag
        cases = []
        for key, example in zip(keys, examples, strict=True):
            case = self._weigher.cases.get(key) or Case(example.feedback, tuple(reviewed[key].values()))
            has_it = any(tag.name == example.tag.name for tag in case.tags)
            cases.append(case if has_it else Case(case.feedback, (*case.tags, example.tag)))
        return cases


def _judged(case: Case, findings: Sequence[_Finding]) -> Judged:
    language = language_of(case.feedback)
    judgements = []
    for tag, (evidence, opinion) in zip(case.tags, findings, strict=True):
        verdict: Verdict = "yes" if opinion.probability >= _YES_FROM else "no"
        thin = evidence.familiarity < 0.5 and not opinion.examples
        judgements.append(
            Judgement(
                tag=tag,
                statement=plain_statement(tag, language),
                reason=reason(case.feedback, language, verdict, evidence, opinion),
                verdict=verdict,
                probability=_reported(opinion.probability),
                unsure=thin or _UNSURE[0] < opinion.probability < _UNSURE[1],
                examples=tuple(example.id for example in opinion.examples),
            )
        )
    return Judged(case, tuple(judgements))


def _reported(probability: float) -> float:
    """Keeps the order, but brings each unsure no under a half, so that no verdict contradicts its figure."""
    if 0.45 < probability < _YES_FROM:
        probability = 0.45 + 0.04 * (probability - 0.45) / (_YES_FROM - 0.45)
    return round(min(max(probability, 0.001), 0.999), 4)
