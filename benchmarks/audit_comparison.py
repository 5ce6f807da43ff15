"""How often the interval for "is the new tagger better?" holds the true difference.

    python -m benchmarks.audit_comparison SETS [--audits 1000]

The first tagger is the set's own. The second is simulated, by changing its tags on a third of the rows.
Exits 1 if an interval holds the truth less than 93% of the time.
"""

import argparse
import random
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.audit_coverage import LEAST_COVERAGE, Tally
from benchmarks.sets import LabelledSet
from faithfulness.stats.comparison import DifferingRow, estimate_difference
from faithfulness.stats.precision import MINIMUM_AUDIT, AuditedRow, Population, estimate_precision

SIZES = (MINIMUM_AUDIT, 50, 100)
AUDITED_SAME_ROWS = 50

# Each gives a row's new tags from its old ones, the people's, and one at random.
CHANGES = {
    "gives people's tags": lambda old, gold, other: gold,
    "swaps a tag": lambda old, gold, other: {*sorted(old)[1:], other},
    "drops a tag": lambda old, gold, other: set(sorted(old)[1:]),
    "adds a tag": lambda old, gold, other: {*old, other},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--audits", type=int, default=1000)
    options = parser.parse_args()

    print(f"{options.audits:,} samples a line. Coverage and mean width, by what is known of unchanged rows")
    print(f"{'':42}{'reviewed':>8}{'truth':>8}{'no audit':>16}{f'{AUDITED_SAME_ROWS} audited':>16}")
    lowest = 1.0
    for folder in sorted(path.parent for path in options.sets.glob("*/rows.jsonl")):
        data = LabelledSet.read(folder)
        for change in CHANGES:
            differing, same = second_tagger(data, change)
            for size in SIZES:
                truth, tallies = simulate(differing, same, min(size, len(differing)), options.audits)
                figures = "".join(f"{fmean(each.held):9.1%}{fmean(each.widths):7.3f}" for each in tallies)
                print(f"{data.name:20}{change:22}{size:8}{truth:+8.3f}{figures}", flush=True)
                lowest = min(lowest, *(fmean(each.held) for each in tallies))
    print(f"Lowest coverage: {lowest:.1%} (target {LEAST_COVERAGE:.0%})")
    sys.exit(lowest < LEAST_COVERAGE)


def second_tagger(data: LabelledSet, change: str) -> tuple[list[DifferingRow], list[AuditedRow]]:
    """The rows where it differs from the first, and those where it does not."""
    draw, differing, same = random.Random(0), [], []
    for row in data.rows:
        old, gold = set(row["tags"]), set(row["gold"])
        new = CHANGES[change](old, gold, draw.choice(list(data.tags))) if draw.random() < 1 / 3 else old
        if new == old:
            same.append(AuditedRow(len(old), len(old & gold)))
        else:
            differing.append(DifferingRow(len(old), len(old & gold), len(new), len(new & gold)))
    return differing, same


def simulate(
    differing: list[DifferingRow], same: list[AuditedRow], size: int, audits: int
) -> tuple[float, list[Tally]]:
    same_tags, same_right = sum(row.tags for row in same), sum(row.right for row in same)
    first_tags = same_tags + sum(row.first_tags for row in differing)
    second_tags = same_tags + sum(row.second_tags for row in differing)
    first = (same_right + sum(row.first_right for row in differing)) / first_tags
    second = (same_right + sum(row.second_right for row in differing)) / second_tags

    draw, tallies = random.Random(size), [Tally(), Tally()]
    for _ in range(audits):
        reviewed = draw.sample(differing, size)
        audit = estimate_precision(draw.sample(same, AUDITED_SAME_ROWS), Population(len(same), same_tags))
        for tally, known in zip(tallies, (None, audit), strict=True):
            found = estimate_difference(reviewed, len(differing), first_tags, second_tags, same_tags, known)
            tally.add(found, second - first)
    return second - first, tallies


if __name__ == "__main__":
    main()
