"""Probabilities put into words: a verdict, whether it is only a lean, and the grounds for it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from faithfulness.domain import Case, Example, Judgement, is_unsure, verdict_for
from faithfulness.judges.base import Judged
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.likeness import Floats
from faithfulness.judges.local.paraphrases import Votes
from faithfulness.judges.local.passages import encoded_texts
from faithfulness.judges.local.reasons import Clues, reason
from faithfulness.judges.local.weigher import Weigher
from faithfulness.judges.statements import plain_statement
from faithfulness.text import language_of

_SETTLING_VOTES = 0.5
_LIKELY_RIVAL = 0.2
_SHOWN = 3


class Opinions(NamedTuple):
    """On several cases."""

    evidence: Sequence[Evidence]
    probabilities: Floats
    """A row for each case and a column for each tag."""
    from_reviews: Floats
    """How far reviews moved the log-odds of each predicted tag, case after case."""
    votes: Votes
    voters: Sequence[Example]


def judged(weigher: Weigher, cases: Sequence[Case], opinions: Opinions) -> list[Judged]:
    tags, marks = weigher.tags, weigher.tags.marks(cases)
    pieces = [encoded_texts(case.feedback) for case in cases]
    meanings = weigher.meanings([piece for several in pieces for piece in several])
    meanings_of = np.split(meanings, np.cumsum([*map(len, pieces)]))
    looked_at, neighbours = weigher.reference.neighbours([item.text for item in opinions.evidence])
    similar, from_reviews = _similar_examples(opinions, marks), iter(opinions.from_reviews.tolist())
    kinds = tags.kinds

    results = []
    for row, (case, evidence) in enumerate(zip(cases, opinions.evidence, strict=True)):
        language, probabilities, judgements = language_of(case.feedback), opinions.probabilities[row], []
        for tag, column, settled in zip(
            case.tags, evidence.columns.tolist(), evidence.settled.tolist(), strict=False
        ):
            probability, alike = float(probabilities[column]), similar[row, column]
            verdict = verdict_for(probability)
            cannot_tell = (
                not settled[verdict == "yes"] and sum(weight for weight, _ in alike) < _SETTLING_VOTES
            )
            examples = [example for _, example in alike[:_SHOWN]]
            rival = None
            if verdict == "no":
                best = int((probabilities * (kinds == kinds[column]) * (marks[row] == 0)).argmax())
                if (
                    not marks[row, best]
                    and kinds[best] == kinds[column]
                    and probabilities[best] > _LIKELY_RIVAL
                ):
                    rival = best
            about = column if rival is None else rival
            clues = Clues(
                tag=tag,
                catch_all=bool(tags.catch_alls[column]),
                passage=pieces[row][int(meanings_of[row][:, about].argmax())],
                meaning=float(meanings_of[row][:, column].max()),
                mention=tags.mention(column, case.feedback),
                rival=None if rival is None else tags.tags[rival],
                neighbours=(looked_at, int(neighbours[row, column]), int(neighbours[row, about])),
                from_reviews=next(from_reviews),
                example=next((example for example in examples if example.verdict == verdict), None),
            )
            judgements.append(
                Judgement(
                    tag=tag,
                    statement=plain_statement(tag, language),
                    reason=reason(language, verdict, clues, cannot_tell=cannot_tell),
                    verdict=verdict,
                    probability=probability,
                    unsure=cannot_tell or is_unsure(probability),
                    examples=tuple(example.id for example in examples),
                    cannot_tell=cannot_tell,
                    better_tag=clues.rival.name if clues.rival and not cannot_tell else "",
                )
            )
        results.append(Judged(case, tuple(judgements)))
    return results


def _similar_examples(
    opinions: Opinions, marks: Floats
) -> dict[tuple[int, int], list[tuple[float, Example]]]:
    """By the row and column of each predicted tag, with their votes, the heaviest first."""
    votes, found = opinions.votes, defaultdict(list)
    at = marks[votes.rows, votes.columns].nonzero()[0]
    at = at[np.argsort(-votes.weights[at], kind="stable")]
    for row, column, example, weight in zip(
        *(part[at].tolist() for part in (votes.rows, votes.columns, votes.examples, votes.weights)),
        strict=True,
    ):
        found[row, column].append((weight, opinions.voters[example]))
    return found
