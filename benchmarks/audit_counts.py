"""How near the counts come to the truth, and whether what is flagged has really moved.

    python -m benchmarks.audit_counts SETS [--audits 100]

People's labels stand in for a reviewer, on audits of 200 rows. Errors are summed over tags, as a share of all
true tags. Intervals are scored on tags with ten rows or more. Exits 1 if a mean misses its target.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.sets import LabelledSet, cached_encoder
from faithfulness.stats.counts import Grounds, Unreviewed, estimate_counts
from faithfulness.stats.movers import Counted, contradicts, movers
from faithfulness.stats.precision import AuditedRow, borrowed_share, estimate_recall
from faithfulness.stats.samples import Labelled, Tally

AUDITED = 200
WEEK, BEFORE, AFTER = 500, 9, 47
AT_MOST = {"count error": 0.10, "width": 0.60, "next week's error": 0.14, "halves with a flag": 0.10}
AT_LEAST = {"held": 0.92, "next week's held": 0.88, "recall held": 0.93, "rise flagged": 0.8}

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Rows:
    given: np.ndarray
    right: np.ndarray
    vectors: np.ndarray

    def __getitem__(self, chosen) -> "Rows":
        return Rows(self.given[chosen], self.right[chosen], self.vectors[chosen])

    def __len__(self) -> int:
        return len(self.given)

    @property
    def tally(self) -> Tally:
        return Tally(len(self), self.given.sum(axis=0))

    @property
    def audit(self) -> Labelled:
        return Labelled(self.given[:AUDITED], self.right[:AUDITED], np.ones_like(self.given[:AUDITED]))


def counted(rows: Rows, earlier: Rows | None = None) -> Counted:
    """From an audit of the first rows of `earlier`, or else of its own."""
    source, known = (earlier, 0) if earlier else (rows, AUDITED)
    own, rest = np.full(AUDITED, not earlier), rows[known:]
    grounds = Grounds(source.audit, own, np.ones(AUDITED), source.vectors[:AUDITED], source.tally)
    counts = estimate_counts(grounds, Unreviewed(rest.tally, rest.given, rest.vectors))
    sure = rows.right[:known].sum(axis=0)
    return Counted(rows.tally, [count.moved(by) for count, by in zip(counts, sure, strict=True)])


def scored(rows: Rows, found: Counted, prefix: str = "") -> Figures:
    truth, tagged = rows.right.sum(axis=0), found.tally.tagged
    estimate, low, high = np.round([(c.estimate, c.low, c.high) for c in found.counts]).T
    large = np.maximum(truth, tagged) >= 10
    yield f"{prefix}tagger's error", abs(tagged - truth).sum() / truth.sum()
    yield f"{prefix or 'count '}error", abs(estimate - truth).sum() / truth.sum()
    yield f"{prefix}held", ((low <= truth) & (truth <= high))[large].mean()
    yield f"{prefix}width", (high - low)[large].sum() / truth[large].sum()


def one_week(rows: Rows, draw: np.random.Generator) -> Figures:
    yield from scored(rows, counted(rows))
    hits = rows.given & rows.right
    sample = map(AuditedRow, rows.right[:AUDITED].sum(axis=1), hits[:AUDITED].sum(axis=1))
    recall = estimate_recall(list(sample), AUDITED, len(rows))
    yield "recall held", recall.low <= hits.sum() / rows.right.sum() <= recall.high

    overall, trials = hits[:AUDITED].sum() / rows.given[:AUDITED].sum(), rows.given[:AUDITED].sum(axis=0)
    for tag in np.flatnonzero((trials > 0) & (trials < 8)):
        share = borrowed_share(hits[:AUDITED, tag].sum(), trials[tag], overall)
        yield (
            "rare tag's precision held",
            share.low <= hits[:, tag].sum() / rows.given[:, tag].sum() <= share.high,
        )


def next_week(rows: Rows, draw: np.random.Generator) -> Figures:
    past, coming = rows[: len(rows) * 6 // 10], rows[len(rows) * 6 // 10 :]
    yield from scored(coming, counted(coming, past), "next week's ")


def halves(rows: Rows, draw: np.random.Generator) -> Figures:
    first, second = rows[::2], rows[1::2]
    for after in (counted(second, first), counted(second)):
        yield "halves with a flag", any(movers(counted(first), after, same_tagger=True))
    yield "audits of one tagger at odds", contradicts(second.audit, first.audit)


def rise(rows: Rows, draw: np.random.Generator) -> Figures:
    """A tag goes from 9 to 47 of 500 rows. Where a set has too few, rows are drawn twice."""
    tag = draw.choice(np.flatnonzero(rows.right.sum(axis=0) >= 20))
    having, others = np.flatnonzero(rows.right[:, tag]), np.flatnonzero(~rows.right[:, tag])
    before, after = (
        rows[draw.permutation(np.r_[draw.choice(having, true), draw.choice(others, WEEK - true)])]
        for true in (BEFORE, AFTER)
    )
    yield "risen count, tagger", after.given[:, tag].sum() / AFTER
    yield "risen count's error, tagger", abs(after.given[:, tag].sum() / AFTER - 1)
    for name, now in (("", counted(after)), (", no new audit", counted(after, before))):
        count = now.counts[tag]
        yield f"rise flagged{name}", movers(counted(before), now, same_tagger=True)[tag] == "up"
        yield f"risen count{name}", count.estimate / AFTER
        yield f"risen count's error{name}", abs(count.estimate / AFTER - 1)
        yield f"risen count held{name}", count.low <= AFTER <= count.high


def read(folder: Path) -> Rows:
    data = LabelledSet.read(folder)
    texts = [row["feedback"] for row in data.rows]
    given, right = (
        np.array([[tag in row[key] for tag in data.tags] for row in data.rows]) for key in ("tags", "gold")
    )
    return Rows(given, right, cached_encoder(texts)(texts))


def simulate(rows: Rows, audits: int) -> dict[str, float]:
    draw, figures = np.random.default_rng(0), {}
    parts: list[Callable[[Rows, np.random.Generator], Figures]] = [one_week, next_week, halves, rise]
    for _ in range(audits):
        shuffled = rows[draw.permutation(len(rows))]
        for name, value in (figure for part in parts for figure in part(shuffled, draw)):
            figures.setdefault(name, []).append(value)
    return {name: fmean(values) for name, values in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--audits", type=int, default=100)
    options = parser.parse_args()

    folders = sorted(path.parent for path in options.sets.glob("*/rows.jsonl"))
    results = [simulate(read(folder), options.audits) for folder in folders]
    print(f"{'':36}" + "".join(f"{folder.name[:17]:>18}" for folder in folders) + f"{'mean':>8}")
    missed = False
    for name in dict.fromkeys(name for result in results for name in result):
        mean = fmean(result[name] for result in results if name in result)
        missed |= not AT_LEAST.get(name, 0) <= mean <= AT_MOST.get(name, np.inf)
        print(
            f"{name:36}" + "".join(f"{result.get(name, np.nan):18.1%}" for result in results) + f"{mean:8.1%}"
        )
    sys.exit(missed)


if __name__ == "__main__":
    main()
