"""How many unreviewed rows truly have each tag: the tagger's count, corrected by a regression on audited rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faithfulness.stats.intervals import Estimate, Z
from faithfulness.stats.movers import surprise
from faithfulness.stats.precision import IMAGINED_ROWS, MINIMUM_AUDIT
from faithfulness.stats.samples import Flags, Labelled, Numbers, Tally, hints, likeness

# Prior variances, as multiples of one row's noise: how far one tag's mistakes may depend on...
_BY_TAG = 0.05  # ...the tags that the row was given, or its having none,
_BY_TEXT = 0.1  # ...the tags whose rows it reads like,
_BY_NOTHING = 1.5  # ...and none of these, times the square of the tag's share.
_POOLED_PENALTIES = (3.0, 3.0, 0.5)
"""On the slopes that all tags share: of being given, of the hint, and of the hint on an untagged row."""

_UNEXPLAINED = 0.85
"""The share of a row's noise that is left once its text and its other tags are known."""
_UNLEARNED = 0.3
"""The deviation of a tag's true count from the pooled guess, as a share of it, before any of its rows is audited."""
_DRIFT = 0.06
"""The same for what a borrowed audit cannot know of these rows."""
_CHANCE = 1.4
"""A share this many deviations from the usual begins to be believed, and one deviation later is so in full."""
_FAR = 0.3
"""A tag that has moved by this share of its usual count is better off with its own audit alone."""


@dataclass(frozen=True, slots=True)
class Grounds:
    """The audited rows that counts rest on."""

    rows: Labelled
    own: Flags
    """Which were drawn from the very rows that are being counted. The others are borrowed."""
    weights: Numbers
    vectors: Numbers | None
    usual: Tally
    """The tagger's counts in the runs that rows are borrowed from."""


@dataclass(frozen=True, slots=True)
class Unreviewed:
    tally: Tally
    given: Flags
    """The tags of a fair sample of them, or of all."""
    vectors: Numbers | None
    repeats: float = 1.0
    """How many rows share the average row's text, and so are right or wrong together."""


def estimate_counts(grounds: Grounds, unreviewed: Unreviewed) -> list[Estimate | None]:
    """One for each tag. None where fewer than `MINIMUM_AUDIT` rows speak of it."""
    tally, asked = unreviewed.tally, grounds.rows.asked
    if not tally.rows:
        return [Estimate(0.0, 0.0, 0.0)] * len(tally.tagged)
    found: list[Estimate | None] = [None] * len(tally.tagged)
    if len(grounds.rows) < MINIMUM_AUDIT:
        return found

    # A tag that has risen is right more often than it was, so what is borrowed no longer fits it.
    moved = _beyond_chance(grounds.usual, tally)
    own = asked & grounds.own[:, None]
    on_its_own = (abs(moved) > _FAR * (tally.tagged - moved)) & (own.sum(axis=0) >= MINIMUM_AUDIT)
    moved[on_its_own] = 0

    regression = _Regression(grounds, unreviewed)
    for rows, tags in _alike_columns(np.where(on_its_own, own, asked)):
        if len(rows) >= MINIMUM_AUDIT:
            for tag, count in zip(tags, regression.counts(rows, tags, moved[tags]), strict=True):
                found[tag] = count.within(0.0, tally.rows)
    return found


class _Regression:
    """A ridge regression of each tag's mistakes on all tags and hints, around one line that all tags share.

    It is solved for a weight on each audited row, which serves every tag and gives the variance too.
    """

    def __init__(self, grounds: Grounds, unreviewed: Unreviewed) -> None:
        self.grounds, self.tally, self.repeats = grounds, unreviewed.tally, unreviewed.repeats
        given, asked = grounds.rows.given.astype(np.float32), grounds.rows.asked
        bare = given.sum(axis=1) == 0
        hinted, all_hinted, bare_hinted = _hints(grounds, unreviewed)
        clues, totals = [given, hinted, hinted * bare[:, None]], [self.tally.tagged, all_hinted, bare_hinted]

        mistakes = grounds.rows.right - given
        cells = np.stack([clue[asked] for clue in clues])
        weighted = cells * np.repeat(grounds.weights, asked.sum(axis=1)).astype(np.float32)
        slopes = np.linalg.solve(weighted @ cells.T + np.diag(_POOLED_PENALTIES), weighted @ mistakes[asked])
        self.left = mistakes - np.tensordot(slopes.astype(np.float32), clues, 1)
        self.pooled = self.tally.tagged + slopes @ totals

        self.kernel = _BY_TAG * (given @ given.T + np.outer(bare, bare)) + _BY_TEXT * hinted @ hinted.T
        self.towards = (
            _BY_TAG * (given @ totals[0] + bare * bare_hinted.sum()) + _BY_TEXT * hinted @ all_hinted
        )

    def counts(self, rows: NDArray[np.intp], tags: NDArray[np.intp], moved: Numbers) -> list[Estimate]:
        grounds, size, cells = self.grounds, self.tally.rows, np.ix_(rows, tags)
        given, right = grounds.rows.given[cells], grounds.rows.right[cells]
        tagged, left = self.tally.tagged[tags], self.left[cells]

        system = self.kernel[np.ix_(rows, rows)] + np.diag(1 / grounds.weights[rows])
        shared, level = np.linalg.solve(system, np.c_[self.towards[rows], np.ones(len(rows))]).T
        freedom = _BY_NOTHING * (tagged / size + 0.003) ** 2
        weights = shared[:, None] + np.outer(
            level, (size - shared.sum()) * freedom / (1 + freedom * level.sum())
        )
        count = np.maximum(self.pooled[tags] + (weights * left).sum(axis=0), 0)

        hits, times_given, times_right = (given & right).sum(axis=0), given.sum(axis=0), right.sum(axis=0)
        precision, recall = _shrunk(hits, times_given), _shrunk(hits, times_right)
        # Rows beyond the usual are true ones, and the tagger shows only its recall of them. That recall is
        # uncertain, so the adjustment goes half of the way.
        borrowed = np.average(~grounds.own[rows], weights=grounds.weights[rows])
        shift = borrowed * moved * (np.maximum(recall, 0.25) ** -0.5 - precision)
        count = np.maximum(count + shift, 0)

        # Half an imagined miss, since an audit that met none does not prove that there are none.
        imagined = 0.5 * np.minimum(1, len(rows) * (tagged + 1) / size)
        missed = (times_right - hits + imagined) / (len(rows) - times_given + 1)
        noise_given, noise_missed = (_UNEXPLAINED * share * (1 - share) for share in (precision, missed))
        variance = (
            (weights**2 * np.where(given, noise_given, noise_missed)).sum(axis=0)
            + self.repeats * (tagged * noise_given + (size - tagged) * noise_missed)
            + (_UNLEARNED * (tagged - (weights * given).sum(axis=0))) ** 2
            + (_DRIFT * count * borrowed) ** 2
            + (shift * 0.6) ** 2
        )
        return [_interval(*pair) for pair in zip(count.tolist(), variance.tolist(), strict=True)]


def _hints(grounds: Grounds, unreviewed: Unreviewed) -> tuple[Numbers, Numbers, Numbers]:
    """Those of each audited row, their total over the unreviewed rows, and over the untagged ones of those."""
    tally, audited, sample = unreviewed.tally, len(grounds.rows), unreviewed.given
    bare = (~sample.any(axis=1) * tally.rows / len(sample)).astype(np.float32)
    if grounds.vectors is None or unreviewed.vectors is None:
        shares = (tally.tagged / max(tally.tagged.sum(), 1)).astype(np.float32)
        return np.tile(shares, (audited, 1)), shares * tally.rows, shares * bare.sum()
    hinted = hints(
        likeness(np.vstack([grounds.rows.given, sample]), np.vstack([grounds.vectors, unreviewed.vectors]))
    )
    # The tagger's counts are known exactly, so the sample has to supply only the difference.
    total = tally.tagged + tally.rows * (hinted[audited:] - sample).mean(axis=0)
    return hinted[:audited], total, bare @ hinted[audited:]


def _beyond_chance(usual: Tally, now: Tally) -> Numbers:
    """How many more rows each tag stands on than is usual, less what chance would explain."""
    if not usual.rows:
        return np.zeros(len(now.tagged))
    believed = np.clip(abs(surprise(usual, now)) - _CHANCE, 0, 1)
    beyond: Numbers = believed * (now.shares - usual.shares) * now.rows
    return beyond


def _alike_columns(usable: Flags) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The tags that can use the same rows, and those rows."""
    groups = defaultdict(list)
    for tag, column in enumerate(np.packbits(usable, axis=0).T):
        groups[column.tobytes()].append(tag)
    for tags in groups.values():
        yield np.flatnonzero(usable[:, tags[0]]), np.array(tags)


def _shrunk(hits: Numbers, trials: Numbers) -> Numbers:
    overall = (hits.sum() + 1) / (trials.sum() + 2)
    shares: Numbers = (hits + IMAGINED_ROWS * overall) / (trials + IMAGINED_ROWS)
    return shares


def _interval(count: float, variance: float) -> Estimate:
    """Longer above than below, as a count's errors are."""
    margin = Z * variance**0.5
    lean = margin**2 / (4 * (count + margin))
    return Estimate(count, count - margin + lean, count + margin + lean)
