"""Which tags rose or fell between two sets of rows, by more than chance would explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from faithfulness.stats.intervals import Estimate, Z
from faithfulness.stats.samples import Labelled, Numbers, Tally

Direction = Literal["up", "down"]

_FALSE_ALARMS = 0.07
"""The share of comparisons in which any tag at all may be flagged by chance."""
_FALSE_CONTRADICTIONS = 0.05
_FEWEST_ROWS = 8
"""A rarer tag has next to no hope of a flag, so it need not raise the bar for the others."""
_AGREES = 1.64


@dataclass(frozen=True, slots=True)
class Counted:
    tally: Tally
    counts: Sequence[Estimate | None]


def movers(before: Counted, after: Counted, *, same_tagger: bool) -> list[Direction | None]:
    """One for each tag.

    A tagger makes the same mistakes in both, so its own counts are a fair test, and one that the audit's
    uncertainty does not blunt. True counts can also show what it missed, and are all there is once it has changed.
    """
    (old, old_variance), (new, new_variance) = _true(before), _true(after)
    apart = surprise(old, new)
    scores = apart * np.sqrt(_sampling(old, new) / (_sampling(old, new) + old_variance + new_variance))
    if same_tagger:
        tagged = surprise(before.tally, after.tally)
        borne_out = apart * np.sign(tagged) > _AGREES
        scores = np.where(borne_out & (abs(tagged) > abs(scores)), tagged, scores)
    seen = np.maximum(old.tagged + new.tagged, before.tally.tagged + after.tally.tagged)
    flagged = _holm(scores[seen >= _FEWEST_ROWS], _FALSE_ALARMS)
    return [
        None if rows < _FEWEST_ROWS or abs(score) < flagged else "up" if score > 0 else "down"
        for score, rows in zip(scores, seen, strict=True)
    ]


def contradicts(new: Labelled, old: Labelled) -> bool:
    """Whether two audits found such different mistakes that they can hardly be of one tagger."""
    asked = old.asked.all(axis=0) & new.asked.all(axis=0)
    old_wrong, new_wrong = ((rows.given != rows.right)[:, asked].any(axis=1).sum() for rows in (old, new))
    if abs(_signed_root(len(old), old_wrong, len(new), new_wrong)) > _bar(_FALSE_CONTRADICTIONS / 2):
        return True
    # Misses among a tag's true rows, and false tags among the others. Unlike precision, neither changes when
    # the tag merely becomes commoner.
    (old_trials, old_slips), (new_trials, new_slips) = _slips(old), _slips(new)
    scores = _signed_root(old_trials, old_slips, new_trials, new_slips)
    return _holm(scores[old_slips + new_slips >= _FEWEST_ROWS], _FALSE_CONTRADICTIONS / 2) < np.inf


def _slips(rows: Labelled) -> tuple[Numbers, Numbers]:
    trials = np.hstack([rows.asked & rows.right, rows.asked & ~rows.right])
    return trials.sum(axis=0), (trials & np.tile(rows.given != rows.right, 2)).sum(axis=0)


def surprise(before: Tally, after: Tally) -> Numbers:
    """By how many standard deviations each tag's share rose."""
    return _signed_root(before.rows, before.tagged, after.rows, after.tagged)


def _signed_root(
    rows: Numbers | int, hits: Numbers, other_rows: Numbers | int, other_hits: Numbers
) -> Numbers:
    """Of the likelihood ratio of a two-by-two table, with Yates's correction halved.

    Unlike a difference over its standard error, it stays near normal for few hits and unequal sizes.
    """
    total = np.maximum(np.add(rows, other_rows), 1)
    share = (hits + other_hits) / total
    excess = other_hits - share * other_rows
    excess = np.sign(excess) * np.maximum(abs(excess) - 0.25, 0)
    ratio = np.zeros_like(share)
    for size, gain in ((rows, -excess), (other_rows, excess)):
        for expected, seen in (
            (size * share, size * share + gain),
            (size * (1 - share), size * (1 - share) - gain),
        ):
            ratio = ratio + 2 * seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))
    root: Numbers = np.sign(excess) * np.sqrt(np.maximum(ratio, 0))
    return root


def _true(counted: Counted) -> tuple[Tally, Numbers]:
    """The estimated counts, and the variance of their shares. Without an estimate that is endless."""
    rows, pairs = counted.tally.rows, zip(counted.counts, counted.tally.tagged, strict=True)
    counts = np.array([count.estimate if count else tagged for count, tagged in pairs], float)
    widths = np.array([count.width if count else np.inf for count in counted.counts])
    return Tally(rows, counts), (widths / (2 * Z * max(rows, 1))) ** 2


def _sampling(before: Tally, after: Tally) -> Numbers:
    share = (before.tagged + after.tagged + 0.5) / (before.rows + after.rows + 1)
    return share * (1 - share) * (1 / max(before.rows, 1) + 1 / max(after.rows, 1))


def _holm(scores: Numbers, false_alarms: float) -> float:
    """The least size of score that Holm's procedure flags."""
    least = np.inf
    for flagged, size in enumerate(sorted(abs(scores), reverse=True)):
        if size < _bar(false_alarms / (len(scores) - flagged)):
            break
        least = size
    return least


def _bar(chance: float) -> float:
    return NormalDist().inv_cdf(1 - chance / 2)
