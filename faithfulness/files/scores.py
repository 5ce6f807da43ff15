"""What the numbers beside a column's tags mean."""

from collections.abc import Mapping, Sequence

from faithfulness.domain import PredictedTag

_ROUNDING = 0.011  # How far rounded shares may add up to more or less than 1.


def scale(scores: Sequence[float]) -> float:
    """The top of the scale that scores are given on."""
    if 2 * sum(number > 1 for number in scores) <= len(scores):
        return 1
    return next(top for top in (5, 10, 100) if max(scores) <= top)


def scores_every_tag(answers: Sequence[Sequence[PredictedTag]]) -> bool:
    """Whether the answers rank one set of tags, as a classifier does, where a model lists only its picks."""
    return (
        sum(map(len, answers)) >= 5
        and len({frozenset(one.tag for one in answer) for answer in answers}) == 1
        and all(one.confidence is not None for answer in answers for one in answer)
        and any(len({one.confidence for one in answer}) > 1 for answer in answers)
    )


def ranks_guesses(answers: Sequence[Sequence[PredictedTag]]) -> bool:
    """Whether each answer is a classifier's top few guesses at one tag."""
    return len(answers) >= 3 and len(set(map(len, answers))) == 1 and all(map(are_shares, answers))


def are_shares(answer: Sequence[PredictedTag]) -> bool:
    scores = [one.confidence for one in answer if one.confidence is not None and not one.parent]
    return 1 < len(scores) == len(answer) and sum(scores) < 1 + _ROUNDING


def likely(scored: Sequence[PredictedTag]) -> list[PredictedTag]:
    """Those scored a half or more. Scores that add up to 1 are shares of one answer, so the largest wins."""
    scores: Mapping[PredictedTag, float] = {
        one: 1 if one.confidence is None else one.confidence for one in scored
    }
    high = [one for one in scored if scores[one] >= 0.5]
    if not high and abs(sum(scores.values()) - 1) < _ROUNDING:
        return [max(scored, key=scores.__getitem__)]
    return high
