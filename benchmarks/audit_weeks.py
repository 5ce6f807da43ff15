"""How long the figures behind Counts, Quality and Compare take, on a year of runs and on one huge run.

    python -m benchmarks.audit_weeks [--keep FOLDER]

Rows and their vectors are generated, since only their number matters. Times are processor seconds.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from faithfulness.domain import RightTags, Row
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project, encoder_name
from faithfulness.quality import audit, changes, comparison, counts, precision, quotes, trend
from faithfulness.quality.scope import Scope
from faithfulness.review import review_import
from faithfulness.runs import importing
from faithfulness.store import caches


def rows_of_week(number: int, size: int, tags: int) -> list[Row]:
    """A row's feedback begins with its true tags. The tagger gets a quarter of them wrong."""
    draw, shares = np.random.default_rng(number), 1 / np.arange(1, tags + 1)
    true, other = draw.choice(tags, (2, size, 2), p=shares / shares.sum())
    given = np.where(draw.random((size, 2)) < 0.25, other, true)
    return [
        Row(str(n), f"t{a} t{b} {number}.{n}", tuple({f"t{c}", f"t{d}"}), {"platform": f"p{n % 3}"})
        for n, (a, b, c, d) in enumerate(np.hstack([true, given]).tolist())
    ]


def add_run(project: Project, number: int, size: int, tags: int, audited: int = 200) -> tuple[int, list[Row]]:
    rows, draw = rows_of_week(number, size, tags), np.random.default_rng(number)
    run_id = importing.open_or_create(project, rows, JudgeSettings(), name=f"week {number}").run.id
    vectors = (draw.standard_normal((size, 384), np.float32) / 384**0.5).astype(np.float16)
    stored = {row.feedback: vector.tobytes() for row, vector in zip(rows, vectors, strict=True)}
    project.write(caches.keep_vectors, encoder_name(), stored)
    review(project, audit.draw(project, run_id, audited, seed=0))
    return run_id, rows


def review(project: Project, rows: list[Row]) -> None:
    review_import.import_reviews(
        project, [RightTags(r.feedback, tuple(set(r.feedback.split()[:2]))) for r in rows]
    )


def pages(project: Project, run_id: int) -> dict[str, Callable[[], object]]:
    def counts_page(scope: Scope) -> None:
        found = counts.of_scope(project, scope)
        changes.since_last(project, scope)
        quotes.typical(project, found, found.in_use[:30])

    return {
        "Counts": lambda: counts_page(Scope(run_id)),
        "its lines over time": lambda: changes.history(project, Scope(run_id)),
        "Counts, filtered": lambda: counts_page(Scope(run_id, "platform", ("p1",))),
        "Quality": lambda: (precision.of_run(project, run_id), trend.of_run(project, run_id)),
    }


def measure(title: str, project: Project, rows: list[Row], work: dict[str, Callable[[], object]]) -> None:
    def seconds() -> list[float]:
        times = []
        for each in work.values():
            began = time.process_time()
            each()
            times.append(time.process_time() - began)
        return times

    project.cache.clear()
    cold, warm = seconds(), seconds()
    review(project, rows[-2:])
    print(f"{title:44}{'first':>8}{'again':>8}{'after a review':>16}")
    for name, *times in zip(work, cold, warm, seconds(), strict=True):
        print("  {:42}{:8.2f}{:8.2f}{:16.2f}".format(name, *times), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the databases in")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        year = Project(folder / "year.db")
        for week in range(1, 53):
            run_id, rows = add_run(year, week, 2_000, 200)
            if week in (1, 52):
                measure(f"Week {week}, of 2,000 rows and 200 tags", year, rows, pages(year, run_id))

        huge = Project(folder / "huge.db")
        add_run(huge, 1, 100_000, 2_000)
        run_id, rows = add_run(huge, 2, 100_000, 2_000)
        retagged = [replace(row, tags=("t0",)) if n % 5 == 0 else row for n, row in enumerate(rows)]
        rival = importing.open_or_create(huge, retagged, JudgeSettings(), name="rival").run.id
        work = pages(huge, run_id) | {"Compare": lambda: comparison.compare(huge, run_id, rival)}
        measure("Week 2, of 100,000 rows and 2,000 tags", huge, rows, work)


if __name__ == "__main__":
    main()
