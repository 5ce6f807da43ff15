"""A run's precision and recall, from an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, sqrt

from faithfulness.stats.intervals import Estimate, clip, share_interval, typical_row, unforeseen_tags

MINIMUM_AUDIT = 20
"""The fewest audited rows that give a run an estimate."""
MINIMUM_PART = 8
"""The same for one tag or one period."""

IMAGINED_ROWS = 3.0
"""A guess at one tag's share, from the judge or from the other tags, is worth this many of its own rows."""

_ROWS_FOR_A_SPREAD = 3
_MORE_ROWS = 100
_WORTH_HAVING = 0.01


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
    """Right tags over predicted tags, from a simple random sample of rows.

    Gives None below `minimum` rows with tags, unless they are all there are. If any `expected` is None,
    the judge is left out and the result is the plain interval.
    """
    rows = [row for row in audited if row.tags]
    if not rows:
        return None
    tags, right = sum(row.tags for row in rows), sum(row.right for row in rows)
    share, total = right / tags, population.tags
    if tags >= total or len(audited) >= population.rows:
        return Estimate(share, share, share)
    if len(rows) < max(minimum, _ROWS_FOR_A_SPREAD):
        return None

    unaudited = 1 - len(audited) / population.rows
    unforeseen = unforeseen_tags([row.tags for row in audited], population.rows, total) / total

    def interval(estimate: float, spread: float) -> Estimate:
        found = share_interval(estimate, tags / _design_effect(rows, share, spread) / unaudited)
        found = found.widened(unforeseen * found.low, unforeseen * (1 - found.high))
        # The truth is a whole number of tags, which matters when few are left unaudited.
        found = Estimate(estimate, floor(found.low * total) / total, ceil(found.high * total) / total)
        return found.within(right / total, (right + total - tags) / total)

    surprises = [row.right - share * row.tags for row in rows]
    plain = interval(share, _spread(surprises, fitted=1))
    if (helped := _ask_the_judge(rows, population, surprises)) is None:
        return plain
    correction, left = helped
    powered = interval(clip(share + correction, 0.0, 1.0), _spread(left, fitted=2))
    return powered if powered.width <= plain.width else plain


def estimate_recall(
    audited: Sequence[AuditedRow], sampled: int, rows: int, minimum: int = MINIMUM_AUDIT
) -> Estimate | None:
    """Right predicted tags over all that belong, from a simple random sample of `sampled` of the `rows`.

    Here a row's `tags` are those that belong to it, and `right` those of them that the tagger gave.
    Rows to which none belongs may be left out of `audited`.
    """
    having = [row for row in audited if row.tags]
    if not having:
        return None
    tags = sum(row.tags for row in having)
    share = sum(row.right for row in having) / tags
    if sampled >= rows:
        return Estimate(share, share, share)
    if len(having) < max(minimum, _ROWS_FOR_A_SPREAD):
        return None
    spread = _spread([row.right - share * row.tags for row in having], fitted=1)
    return share_interval(share, tags / _design_effect(having, share, spread) / (1 - sampled / rows))


def borrowed_share(hits: float, trials: float, guess: float) -> Estimate:
    """A share that has too few trials of its own, drawn towards a guess."""
    return share_interval((hits + IMAGINED_ROWS * guess) / (trials + IMAGINED_ROWS), trials + IMAGINED_ROWS)


def is_enough(found: Estimate, rows_audited: int, rows_in_run: int) -> bool:
    """Whether a hundred more rows would take less than a point off the margin."""
    if rows_audited >= rows_in_run:
        return True
    now, then = (
        1 / min(rows, rows_in_run) - 1 / rows_in_run for rows in (rows_audited, rows_audited + _MORE_ROWS)
    )
    return found.width / 2 * (1 - sqrt(then / now)) < _WORTH_HAVING


def margin_for(rows_audited: int, rows_in_run: int) -> float:
    """Half the interval's width if half the tags are right and the judge is no help. Most audits beat it."""
    if rows_audited >= rows_in_run:
        return 0.0
    return share_interval(0.5, rows_audited / (1 - rows_audited / rows_in_run)).width / 2


def _ask_the_judge(
    rows: Sequence[AuditedRow], population: Population, surprises: Sequence[float]
) -> tuple[float, list[float]] | None:
    """What to add to the audit's own share, and what is left of each surprise. None if the judge is no help.

    If the judge thinks less of the audited rows than of the whole run, the draw was unlucky. It is believed
    as far as it foretold people's verdicts, which is the power tuning of PPI++.
    """
    expected = [row.expected for row in rows if row.expected is not None]
    if population.expected is None or len(expected) < len(rows):
        return None
    expected_share = sum(expected) / sum(row.tags for row in rows)
    hints = [value - expected_share * row.tags for value, row in zip(expected, rows, strict=True)]
    foretold, hinted = _dot(hints, surprises), _dot(hints, hints)
    if foretold <= 0 or hinted < 1e-12:  # A judge that says the same of every tag leaves only rounding.
        return None
    trust = min(foretold / hinted, 1.0)
    left = [surprise - trust * hint for surprise, hint in zip(surprises, hints, strict=True)]
    return trust * (population.expected / population.tags - expected_share), left


def _design_effect(rows: Sequence[AuditedRow], share: float, spread: float) -> float:
    """How many audited tags are worth one independent tag: more when rows err whole, fewer with a judge.

    An audit with hardly a surprise proves neither that tags err alone nor that the judge is never wrong.
    So up to two imagined rows are added, each a surprise in all its tags. They fade as real ones are seen.
    """
    sizes = [row.tags for row in rows]
    row_size = typical_row(sizes)
    imagined = 2 / (1 + spread / row_size)
    return (spread + imagined * row_size) / (sum(sizes) * share * (1 - share) + imagined)


def _spread(surprises: Sequence[float], fitted: int) -> float:
    """The sum of squares, making up for the `fitted` numbers that were chosen to keep it small."""
    return _dot(surprises, surprises) * len(surprises) / (len(surprises) - fitted)


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(first, second, strict=True))
