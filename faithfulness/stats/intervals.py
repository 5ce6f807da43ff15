"""The 95% interval of a share, and what else the estimates have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, variance

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Estimate:
    estimate: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def widened(self, below: float, above: float) -> "Estimate":
        return Estimate(self.estimate, self.low - below, self.high + above)

    def moved(self, by: float) -> "Estimate":
        return Estimate(self.estimate + by, self.low + by, self.high + by)

    def scaled(self, by: float) -> "Estimate":
        return Estimate(self.estimate * by, self.low * by, self.high * by)

    def within(self, least: float, most: float) -> "Estimate":
        """The same, less what is known to be impossible."""
        return Estimate(*(clip(value, least, most) for value in (self.estimate, self.low, self.high)))


def clip(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


def typical_row(tags_by_row: Sequence[int]) -> float:
    """How many tags the average tag's row holds: the number that may go wrong together."""
    return sum(tags**2 for tags in tags_by_row) / sum(tags_by_row)


def unforeseen_tags(tags_by_row: Sequence[int], rows: int, tags: int) -> float:
    """How many of all the `tags` on all the `rows` cannot be put down to rows like the sampled ones.

    A small sample may miss the rare rows with many tags. It then says nothing of whether those are right.
    """
    unseen = rows - len(tags_by_row)
    if unseen <= 0:
        return 0.0
    margin = Z * sqrt(variance(tags_by_row) * rows * unseen / len(tags_by_row))
    return max(0.0, tags - rows * fmean(tags_by_row) - margin)


def share_interval(share: float, size: float) -> Estimate:
    """Wilson's score interval for a share seen in `size` independent trials, with a safer outer end.

    Wilson's end nearer to 0 or 1 is too short: in 50 trials it holds a true 98% only 92% of the time.
    That end is Agresti and Coull's, which has the same centre.
    """
    padded = size + Z**2
    centre = (share * size + Z**2 / 2) / padded
    inner = Z * sqrt(size * share * (1 - share) + Z**2 / 4) / padded
    outer = Z * sqrt(centre * (1 - centre) / padded)
    below, above = (inner, outer) if share > 0.5 else (outer, inner)
    return Estimate(share, centre - below, centre + above).within(0.0, 1.0)
