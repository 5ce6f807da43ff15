"""How a judge's verdicts compare with people's, and whether examples changed that."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd, hypot
from statistics import NormalDist

from faithfulness.domain import Verdict
from faithfulness.stats.intervals import Estimate, share_interval

SIGNIFICANT = 0.05
"""A `chance_of_difference` below this is not put down to chance."""
HANDFUL = 10
"""Fewer tags than this get a count, and no percentage."""

_EXACT_ROWS = 100
_OVERRIDES_TO_SUSPECT = 3


@dataclass(frozen=True, slots=True)
class Agreement:
    """A share is None when there is nothing to take it of."""

    wrong: int
    """Tags that people found wrong."""
    right: int
    caught: Estimate | None
    """The share of wrong tags that the judge rejected."""
    wrongly_rejected: Estimate | None
    """The share of right tags that the judge rejected."""
    agreed: Estimate | None
    kappa: float | None
    """Cohen's. None until people have given both verdicts, since any judge would score 0 or nothing."""

    @property
    def tags(self) -> int:
        return self.wrong + self.right

    @property
    def is_telling(self) -> bool:
        """Whether people gave enough of both verdicts for kappa to mean something."""
        return min(self.wrong, self.right) >= HANDFUL


def agreement(pairs: Iterable[tuple[Verdict, Verdict]]) -> Agreement:
    """Compare verdicts given as (the person's, the judge's)."""
    counts = Counter(pairs)
    caught, missed = counts["no", "no"], counts["no", "yes"]
    rejected, accepted = counts["yes", "no"], counts["yes", "yes"]
    wrong, right = caught + missed, rejected + accepted
    kappa = None
    if wrong and right:
        differing_by_chance = (wrong * (missed + accepted) + right * (caught + rejected)) / (wrong + right)
        kappa = 1 - (missed + rejected) / differing_by_chance
    return Agreement(
        wrong=wrong,
        right=right,
        caught=_share(caught, wrong),
        wrongly_rejected=_share(rejected, right),
        agreed=_share(caught + accepted, wrong + right),
        kappa=kappa,
    )


def chance_of_difference(net_by_row: Sequence[int]) -> float:
    """The two-sided p-value of a change, given each row's fixed tags less its broken ones.

    If the change did nothing, each row was as likely to go the other way. Whole rows are flipped, because
    tags of one row move together. With one tag a row this is McNemar's exact test.
    """
    sizes = [abs(net) for net in net_by_row if net]
    seen = abs(sum(net_by_row))
    if not seen:
        return 1.0
    if len(sizes) > _EXACT_ROWS:
        # Totals lie two steps of the sizes' common divisor apart; half of that corrects for continuity.
        return 2 * NormalDist(sigma=hypot(*sizes)).cdf(gcd(*sizes) - seen)
    ways = Counter({0: 1})
    for size in sizes:
        gained = Counter({total + size: count for total, count in ways.items()})
        lost = Counter({total - size: count for total, count in ways.items()})
        ways = gained + lost
    return sum(count for total, count in ways.items() if abs(total) >= seen) / ways.total()


def seems_to_hurt(agreed: int, overrode: int, usual_override_rate: float) -> bool:
    """Whether people overrode the verdicts that saw an example clearly more often than they usually do."""
    if overrode < _OVERRIDES_TO_SUSPECT:
        return False
    shown = agreed + overrode
    return share_interval(overrode / shown, shown).low > usual_override_rate


def _share(count: int, total: int) -> Estimate | None:
    return share_interval(count / total, total) if total else None
