"""The difference between two taggers, from reviews of the rows where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from typing import Literal

from faithfulness.stats.agreement import SIGNIFICANT, chance_of_difference
from faithfulness.stats.intervals import Estimate, Z, typical_row, unforeseen_tags
from faithfulness.stats.precision import MINIMUM_AUDIT

Outcome = Literal["same", "unknown", "better", "worse", "stricter", "looser", "too close"]


@dataclass(frozen=True, slots=True)
class DifferingRow:
    first_tags: int
    first_right: int
    second_tags: int
    second_right: int

    @property
    def found(self) -> int:
        """How many more right tags the second run has."""
        return self.second_right - self.first_right

    @property
    def cleaned(self) -> int:
        """How many fewer wrong tags it has."""
        return self.found - (self.second_tags - self.first_tags)


def estimate_difference(
    reviewed: Sequence[DifferingRow],
    differing_rows: int,
    first_tags: int,
    second_tags: int,
    same_tags: int,
    same_precision: Estimate | None,
) -> Estimate | None:
    """The second run's precision less the first's, over the rows that they share.

    `reviewed` is a random sample of the `differing_rows`. `first_tags` and `second_tags` count each run's
    tags on all shared rows, and `same_tags` those on the rows where the runs agree. `same_precision` is the
    precision of those rows alone. Gives None if a run has no tags, or too few rows are reviewed.
    """
    if not first_tags or not second_tags or len(reviewed) < min(MINIMUM_AUDIT, differing_rows):
        return None
    if not reviewed:
        return Estimate(0.0, 0.0, 0.0)
    right = sum(row.first_right + row.second_right for row in reviewed)
    typical = right / sum(row.first_tags + row.second_tags for row in reviewed)

    # Every tag is scored against the typical precision, which cancels in the difference. So a sample that
    # happens to hold more of one run's tags does not favour that run.
    gains = [
        (row.second_right - typical * row.second_tags) / second_tags
        - (row.first_right - typical * row.first_tags) / first_tags
        for row in reviewed
    ]
    tag = 1 / min(first_tags, second_tags)
    row_size = typical_row([max(row.first_tags, row.second_tags) for row in reviewed])
    unforeseen = tag * max(
        unforeseen_tags([row.first_tags for row in reviewed], differing_rows, first_tags - same_tags),
        unforeseen_tags([row.second_tags for row in reviewed], differing_rows, second_tags - same_tags),
    )
    found = _total(gains, differing_rows, row_size * tag, tag).widened(unforeseen, unforeseen)

    # A tag that both runs gave weighs more in the run that has fewer tags.
    weight = same_tags * (1 / second_tags - 1 / first_tags)
    same = same_precision or Estimate(typical, 0.0, 1.0)
    down, up = sorted((weight * (same.low - same.estimate), weight * (same.high - same.estimate)))
    below, above = found.estimate - found.low, found.high - found.estimate
    if same_precision:  # Two sampling errors partly cancel, while a bound has to be added in full.
        below, above = hypot(below, down), hypot(above, up)
    else:
        below, above = below - down, above + up
    estimate = found.estimate + weight * (same.estimate - typical)
    return Estimate(estimate, estimate - below, estimate + above).within(-1.0, 1.0)


def estimate_found(reviewed: Sequence[DifferingRow], differing_rows: int) -> Estimate | None:
    """How many more right tags the second run has. Over the tags that belong, that is its gain in recall."""
    if len(reviewed) < min(MINIMUM_AUDIT, differing_rows):
        return None
    gains = [row.found for row in reviewed]
    return _total(gains, differing_rows, max([1, *map(abs, gains)]), 1)


def outcome(reviewed: Sequence[DifferingRow], differing_rows: int) -> Outcome:
    """Whether the second tagger makes fewer mistakes than chance would explain, so that tagging less cannot win."""
    if not differing_rows:
        return "same"
    if len(reviewed) < min(MINIMUM_AUDIT, differing_rows):
        return "unknown"
    found, cleaned = _sign([row.found for row in reviewed]), _sign([row.cleaned for row in reviewed])
    overall = _sign([row.found + row.cleaned for row in reviewed])
    if overall < 0:
        return "worse"
    if found * cleaned < 0:
        return "stricter" if found < 0 else "looser"
    return "better" if overall else "too close"


def _sign(gains: Sequence[int]) -> int:
    """0 if the total could be chance."""
    return 0 if chance_of_difference(gains) >= SIGNIFICANT else 1 if sum(gains) > 0 else -1


def _total(sample: Sequence[float], rows: int, swing: float, step: float) -> Estimate:
    """The sum over all `rows`, of values that reach about `swing` either way and lie `step` apart."""
    seen, unseen = sum(sample), rows - len(sample)
    if unseen <= 0:
        return Estimate(seen, seen, seen)
    # As in Agresti and Coull's interval, about two imagined rows go each way, so that a sample in which all
    # rows are alike does not pass for certainty.
    size = len(sample) + Z**2
    mean = seen / size
    variance = (sum(value**2 for value in sample) + Z**2 * swing**2) / size - mean**2
    margin = Z * sqrt(variance * unseen * (1 + unseen / size)) + step / 2
    estimate, centre = seen + unseen * seen / len(sample), seen + unseen * mean
    return Estimate(estimate, min(estimate, centre - margin), max(estimate, centre + margin))
