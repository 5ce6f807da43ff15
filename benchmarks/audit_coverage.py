"""How often an audit's interval holds the true precision, and how many reviews the judge saves.

    python -m benchmarks.audit_coverage SETS [--audits 1000]

The people's labels stand in for a reviewer. As in the app, the local judge learns from each audit's own
reviews before it gives the probabilities for that audit's estimate. Exits 1 if a target is missed.
"""

import argparse
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.sets import LabelledSet, cached_encoder
from faithfulness.domain import Case, Example
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge, encoded_texts
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import MINIMUM_PART, AuditedRow, Population, estimate_precision

SIZES = (50, 200)
REAL_JUDGE = "local judge"
LEAST_COVERAGE, LEAST_SAVING = 0.93, 0.25

Labels = list[Example]
"""What people said of each predicted tag of one row."""
Probabilities = Callable[[list[Example], random.Random], list[list[float]]]
"""For each tag of each row of a run, given an audit's reviews."""


@dataclass
class Tally:
    held: list[bool] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)

    def add(self, found: Estimate, truth: float) -> None:
        self.held.append(found.low <= truth <= found.high)
        self.widths.append(found.width)


@dataclass(frozen=True)
class Result:
    set: str
    scenario: str
    size: int
    ours: Tally
    plain: Tally
    by_tag: Tally
    saved: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--audits", type=int, default=1000)
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.sets.glob("*/rows.jsonl"))

    print(f"{options.audits:,} audits a line")
    print(f"{'':48}{'holds the truth':>24}{'mean width':>16}{'widest':>9}{'reviews':>9}")
    print(f"{'':43}{'rows':>5}{'ours':>8}{'plain':>8}{'by tag':>8}{'ours':>8}{'plain':>8}", end="")
    print(f"{'/ plain':>9}{'saved':>9}")
    results = []
    with ProcessPoolExecutor() as pool:
        for found in pool.map(partial(measure, audits=options.audits), folders):
            results += found
            print(*map(line, found), sep="\n", flush=True)

    coverage = min(fmean(result.ours.held) for result in results)
    savings = [fmean(r.saved for r in results if (r.scenario, r.size) == (REAL_JUDGE, n)) for n in SIZES]
    print(f"Lowest coverage: {coverage:.1%} (target {LEAST_COVERAGE:.0%})")
    for size, saving in zip(SIZES, savings, strict=True):
        print(f"Reviews saved at {size} rows, mean of the sets: {saving:.0%} (target {LEAST_SAVING:.0%})")
    sys.exit(coverage < LEAST_COVERAGE or min(savings) < LEAST_SAVING)


def line(result: Result) -> str:
    held = "".join(
        f"{fmean(tally.held):8.1%}" if tally.held else f"{'-':>8}"
        for tally in (result.ours, result.plain, result.by_tag)
    )
    widths = f"{fmean(result.ours.widths):8.3f}{fmean(result.plain.widths):8.3f}"
    widest = np.divide(result.ours.widths, result.plain.widths).max()
    return f"{result.set:20}{result.scenario:23}{result.size:5}{held}{widths}{widest:9.2f}{result.saved:9.0%}"


def measure(folder: Path, audits: int) -> list[Result]:
    with threadpool_limits(1):  # The sets already fill the cores.
        return [
            simulate(folder.name, scenario, run, probabilities, size, audits)
            for scenario, run, probabilities in scenarios(LabelledSet.read(folder))
            for size in SIZES
        ]


def scenarios(data: LabelledSet) -> Iterator[tuple[str, list[Labels], Probabilities]]:
    ids = count()
    run = [
        [
            Example(next(ids), row["feedback"], data.tags[name], "yes" if name in row["gold"] else "no")
            for name in row["tags"]
        ]
        for row in data.rows
    ]
    wrong = [label for row in run for label in row if label.verdict == "no"]
    embed = cached_encoder([text for row in data.rows for text in encoded_texts(row["feedback"])])

    def local_judge(rows: list[Labels], wrong_reviews: int = 0) -> Probabilities:
        cases = [Case(row[0].feedback, tuple(label.tag for label in row)) for row in rows]
        judge = LocalJudge(embed, list(data.tags.values()), cases)

        def probabilities(audit: list[Example], draw: random.Random) -> list[list[float]]:
            examples = {example.id: example for example in draw.sample(wrong, wrong_reviews) + audit}
            return judge.learn(Teaching(examples=list(examples.values()))).probabilities(cases)

        return probabilities

    yield REAL_JUDGE, run, local_judge(run)
    yield "useless judge", run, lambda _, draw: [[draw.random() for _ in row] for row in run]

    right = sum(map(len, run)) - len(wrong)
    kept = {label.id for label in random.Random(0).sample(wrong, round(right * 2 / 98))}
    cleaned = [[label for label in row if label.verdict == "yes" or label.id in kept] for row in run]
    cleaned = [row for row in cleaned if row]
    yield "98% precision", cleaned, local_judge(cleaned)
    yield "200 wrong tags reviewed", run, local_judge(run, wrong_reviews=200)


def simulate(
    name: str, scenario: str, run: list[Labels], probabilities: Probabilities, size: int, audits: int
) -> Result:
    draw = random.Random(f"{name} {scenario} {size}")
    counts = [AuditedRow(len(row), sum(label.verdict == "yes" for label in row)) for row in run]
    tags = sum(row.tags for row in counts)
    truth = sum(row.right for row in counts) / tags
    ours, plain, by_tag = Tally(), Tally(), Tally()
    for _ in range(audits):
        drawn = draw.sample(range(len(run)), size)
        judged = probabilities([label for i in drawn for label in run[i]], draw)
        audited = [AuditedRow(counts[i].tags, counts[i].right, sum(judged[i])) for i in drawn]
        ours.add(estimate_precision(audited, Population(len(run), tags, sum(map(sum, judged)))), truth)
        plain.add(estimate_precision(audited, Population(len(run), tags)), truth)
        for found, true_of_tag in tag_estimates(run, judged, set(drawn)):
            by_tag.add(found, true_of_tag)
    needed = plain_rows_needed(counts, size, fmean(ours.widths) / fmean(plain.widths), draw)
    return Result(name, scenario, size, ours, plain, by_tag, 1 - size / needed)


def tag_estimates(
    run: list[Labels], judged: list[list[float]], drawn: set[int]
) -> Iterator[tuple[Estimate, float]]:
    """The estimate and the truth for each tag that the audit holds often enough."""
    by_tag = defaultdict(list)
    for i, row in enumerate(run):
        for label, probability in zip(row, judged[i], strict=True):
            by_tag[label.tag.name].append((i, label.verdict == "yes", probability))
    for rows in by_tag.values():
        audited = [AuditedRow(1, right, probability) for i, right, probability in rows if i in drawn]
        _, rights, expected = zip(*rows, strict=True)
        if found := estimate_precision(
            audited, Population(len(rows), len(rows), sum(expected)), MINIMUM_PART
        ):
            yield found, sum(rights) / len(rows)


def plain_rows_needed(counts: list[AuditedRow], size: int, narrowing: float, draw: random.Random) -> float:
    """How far a plain audit must be extended for its mean width to shrink by the factor `narrowing`."""
    population = Population(len(counts), sum(row.tags for row in counts))
    sizes = [min(round(size * 1.25**step), len(counts)) for step in range(8)]
    orders = [draw.sample(counts, sizes[-1]) for _ in range(200)]
    widths = [fmean(estimate_precision(order[:n], population).width for order in orders) for n in sizes]
    return float(np.interp(widths[0] * narrowing, widths[::-1], sizes[::-1]))


if __name__ == "__main__":
    main()
