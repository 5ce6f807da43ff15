"""The local judge on every row, and a model on the rows where its answer is worth paying for."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from faithfulness.domain import Case, Judgement, is_unsure, verdict_for
from faithfulness.judges.base import Judge, Judged
from faithfulness.text import language_of

if TYPE_CHECKING:
    from faithfulness.judges.local import LocalJudge

ASKED_SHARE = 0.3
ALWAYS_ASKED = 30
"""Up to so many cases all go to the model. They cost little, and give the local judge little to compare."""

_SURE = 0.97
_RELIABLE_FROM = 100  # Reviewed rows.
_WEIGHING_CASES = 100  # Reviewed cases are asked about only to weigh the model, and so many do that.
_NO_ANSWER = {"en": " {model} gave no verdict.", "zh": "{model} 没有给出结论。"}


@dataclass(frozen=True, slots=True)
class RunSoFar:
    """What the cascade knows of a run beyond the cases that are due. Without it, every case is asked about."""

    size: int = 0
    sample: Sequence[Case] = ()
    """The run's cases, evenly sampled."""
    weighing: Sequence[Case] = ()
    """The reviewed cases, of any run, that this model has judged."""
    answers: Callable[[Sequence[Case]], Mapping[int, Judged]] = lambda cases: {}
    """What the model said of these cases earlier in the run, by case id."""


def most_asked(cases: int) -> int:
    """In a run of so many."""
    return min(cases, max(ALWAYS_ASKED, math.floor(ASKED_SHARE * cases)))


class Cascade:
    def __init__(self, local: "LocalJudge", model: Judge, run: RunSoFar) -> None:
        self._local, self._model, self._run = local, model, run
        self._bar, self._reviewed_room = -math.inf, math.inf
        if run.size > ALWAYS_ASKED:
            share = most_asked(run.size) / run.size
            unreviewed = [case for case in run.sample if not local.is_reviewed(case)]
            doubts = sorted(self._doubts(unreviewed), reverse=True)
            self._bar = max(self._doubt(_SURE), *doubts[int(share * len(doubts)) :][:1], 0)
            reviewed = run.size * (1 - len(unreviewed) / len(run.sample))
            self._reviewed_room = min(share * reviewed, _WEIGHING_CASES) - len(run.weighing)

    def worth_asking(self, cases: Sequence[Case]) -> list[Case]:
        """Those that would cost a request, the most doubtful first."""
        unanswered = [case for case in cases if not _is_answered(case)]
        return self._within_room(zip(self._doubts(unanswered), unanswered, strict=True))

    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        """See `Judge`. A doubtful case first gets a provisional verdict, which stands if the model is cut off."""
        doubtful: list[tuple[float, Case]] = []
        answered: list[Judged] = []
        own: dict[str, Judged] = {}
        for batch in self._local.judge(map(_unheard, cases)):
            earlier, results = self._run.answers([one.case for one in batch]), []
            for one in batch:
                doubt = max((self._doubt(j.probability or 0) for j in one.judgements), default=-math.inf)
                if one.case.id in earlier:
                    own[one.case.feedback] = one
                    answered.append(earlier[one.case.id])
                elif doubt > self._bar:
                    own[one.case.feedback] = one
                    doubtful.append((doubt, one.case))
                    results.append(replace(one, provisional=True))
                else:
                    results.append(one)
            yield results

        asked = self._within_room(doubtful)
        yield [own[case.feedback] for case in {case for _, case in doubtful}.difference(asked)]
        # The reviewed cases go first, since their answers decide how far all the others are trusted.
        for batch in self._model.judge([case for case in asked if self._local.is_reviewed(case)]):
            answered += batch
            yield [replace(one, provisional=True) for one in batch if _is_answered(_heard(one))]
        weighing = {case.feedback: case for case in (*self._run.weighing, *map(_heard, answered))}
        judge = self._local.weigh_model(weighing.values())
        yield _settled(judge, answered, own)
        for batch in self._model.judge([case for case in asked if not self._local.is_reviewed(case)]):
            settled = _settled(judge, batch, own)
            # An overruled answer is saved too, for the history and so that it is never paid for again.
            overruled = [
                replace(one, provisional=True)
                for one, final in zip(batch, settled, strict=True)
                if any(j.contested and not j.model for j in final.judgements)
            ]
            yield [*overruled, *settled]

    def _doubt(self, probability: float) -> float:
        """Highest at even odds. Once reviews have made the local judge's no reliable, its weak yes is the weak spot."""
        lean = probability if self._local.reviewed >= _RELIABLE_FROM else 1
        return probability * (1 - probability) * lean

    def _doubts(self, cases: Sequence[Case]) -> list[float]:
        found = self._local.probabilities(map(_unheard, cases))
        return [max(map(self._doubt, probabilities), default=-math.inf) for probabilities in found]

    def _within_room(self, doubted: Iterable[tuple[float, Case]]) -> list[Case]:
        ranked = [case for doubt, case in sorted(doubted, key=lambda pair: -pair[0]) if doubt > self._bar]
        reviewed = [case for case in ranked if self._local.is_reviewed(case)]
        spared = {case for place, case in enumerate(reviewed, 1) if place > self._reviewed_room}
        return [case for case in ranked if case not in spared]


def _is_answered(case: Case) -> bool:
    return all(tag.name in case.model_verdicts for tag in case.tags)


def _unheard(case: Case) -> Case:
    return replace(case, model_verdicts={})


def _heard(answer: Judged) -> Case:
    return replace(
        answer.case, model_verdicts={j.tag.name: j.verdict for j in answer.judgements if j.verdict}
    )


def _settled(judge: "LocalJudge", answers: Sequence[Judged], own: Mapping[str, Judged]) -> list[Judged]:
    settled = []
    for answer, probabilities in zip(answers, judge.probabilities(map(_heard, answers)), strict=True):
        language, locally = language_of(answer.case.feedback), own[answer.case.feedback].judgements
        judgements = tuple(
            _standing(local, model, probability)
            if model.verdict
            else replace(local, reason=local.reason + _NO_ANSWER[language].format(model=model.model))
            for local, model, probability in zip(locally, answer.judgements, probabilities, strict=True)
        )
        settled.append(replace(answer, judgements=judgements))
    return settled


def _standing(local: Judgement, model: Judgement, probability: float) -> Judgement:
    """Whichever the two together bear out. Where they agree, the model's reason says more."""
    chosen = model if model.verdict == verdict_for(probability) else local
    unsure = chosen.cannot_tell or is_unsure(probability)
    return replace(chosen, probability=probability, unsure=unsure, contested=local.verdict != model.verdict)
