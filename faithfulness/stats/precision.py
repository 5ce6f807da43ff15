"""A run's precision, from an audit and the judge's probabilities (prediction-powered inference)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from faithfulness.stats.intervals import Estimate, clip, share_interval

__all__ = [
    "MINIMUM_AUDIT",
    "MINIMUM_PART",
    "AuditedRow",
    "Estimate",
    "Population",
    "estimate_precision",
    "margin_for",
]

MINIMUM_AUDIT = 20
"""The fewest audited rows that give a run an estimate."""
MINIMUM_PART = 8
"""The same for one tag or one period."""


@dataclass(frozen=True, slots=True)
class AuditedRow:
    tags: int
    right: int
    expected: float | None = None
    """The sum of the judge's probabilities, none of which has learned from this row's reviews."""


@dataclass(frozen=True, slots=True)
class Population:
    """The rows that the audit was drawn from, the audited ones included."""

    rows: int
    tags: int
    expected: float | None = None


def estimate_precision(
    audited: Sequence[AuditedRow], population: Population, minimum: int = MINIMUM_AUDIT
) -> Estimate | None:
    """Right tags over predicted tags, from a simple random sample of rows."""
    rows = [row for row in audited if row.tags]
    tags, right = sum(row.tags for row in rows), sum(row.right for row in rows)
    if not rows:
        return None
    share = right / tags
    if tags >= population.tags or len(audited) >= population.rows:
        return Estimate(share, share, share)
    if len(rows) < max(minimum, 3):
        return None
    errors = [row.right - share * row.tags for row in rows]
    estimate = share
    if population.expected is not None and all(row.expected is not None for row in rows):
        expected = [row.expected or 0.0 for row in rows]
        hoped = sum(expected) / tags
        hints = [value - hoped * row.tags for value, row in zip(expected, rows, strict=True)]
        spread = sum(hint**2 for hint in hints)
        weight = clip(sum(e * h for e, h in zip(errors, hints, strict=True)) / (spread + 1e-9), 0, 1)
        estimate = clip(share + weight * (population.expected / population.tags - hoped), 0, 1)
        errors = [e - weight * h for e, h in zip(errors, hints, strict=True)]
    row_size = sum(row.tags**2 for row in rows) / tags
    effect = (sum(e**2 for e in errors) * len(rows) / (len(rows) - 1) + row_size) / (
        tags * share * (1 - share) + 1
    )
    found = share_interval(estimate, tags / effect / (1 - len(audited) / population.rows))
    total = population.tags
    return Estimate(estimate, floor(found.low * total) / total, ceil(found.high * total) / total).within(
        right / total, (right + total - tags) / total
    )


def margin_for(rows_audited: int, rows_in_run: int) -> float:
    """Half the interval's width at worst: half the tags right, one tag a row, and no help from the judge."""
    if rows_audited >= rows_in_run:
        return 0.0
    found = share_interval(0.5, rows_audited / (1 - rows_audited / rows_in_run))
    return (found.high - found.low) / 2
