"""Precision over time: by a file's own dates, and from run to run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from faithfulness.files.dates import read_dates
from faithfulness.project import Project
from faithfulness.quality.precision import AuditSample
from faithfulness.stats.precision import MINIMUM_PART, Estimate, Population, estimate_precision
from faithfulness.store import Database, audits, runs, tallies
from faithfulness.store.runs import Run

Period = Literal["day", "week", "month", "quarter"]

_PERIODS: dict[Period, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "quarter": lambda day: day.replace(month=day.month - (day.month - 1) % 3, day=1),
}
_AUDITED_A_PERIOD = 15
_RUNS = 8


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    precision: Estimate | None
    run_id: int
    dates: tuple[date, date] | None = None


@dataclass(frozen=True, slots=True)
class Trend:
    by: Period | Literal["run"]
    points: Sequence[Point]
    column: str | None = None


def of_run(project: Project, run_id: int) -> list[Trend]:
    """Those that have at least two figures."""
    with project.reading() as db:
        run = runs.existing(db, run_id)
        found = [_by_date(db, run), _by_run(db, run)]
    return [t for t in found if t and sum(point.precision is not None for point in t.points) >= 2]


def _by_run(db: Database, last: Run) -> Trend | None:
    audited = [run for run in runs.newest_first(db) if run.id <= last.id and audits.drawn(db, run.id)][:_RUNS]
    if len(audited) < 2:
        return None
    return Trend(
        "run",
        [
            Point(r.name, AuditSample(db, r.id).precision(r, tallies.by_tag(db, r.id)), r.id)
            for r in reversed(audited)
        ],
    )


def _by_date(db: Database, run: Run) -> Trend | None:
    sample = AuditSample(db, run.id)
    for position, column in enumerate(run.columns):
        # The sample says cheaply which columns cannot be dates; only the whole column says how to read them.
        if all(sum(map(str.isdigit, row.columns[position])) < 3 for row in sample.rows):
            continue
        counts = tallies.by_column(db, run.id, position)
        if dates := read_dates(counts):
            for period, start_of in _PERIODS.items():
                starts = {value: start_of(day) for value, day in dates.items()}
                if len(set(starts.values())) * _AUDITED_A_PERIOD <= len(sample.rows):
                    return Trend(period, _points(run, sample, position, counts, dates, starts), column)
    return None


def _points(
    run: Run,
    sample: AuditSample,
    position: int,
    counts: Mapping[str, tuple[int, int]],
    dates: Mapping[str, date],
    starts: Mapping[str, date],
) -> list[Point]:
    values, audited = defaultdict(list), defaultdict(list)
    for value, start in starts.items():
        values[start].append(value)
    for row in sample.rows:
        audited[starts.get(row.columns[position])].append(sample.audited(row))
    points = []
    for start, held in sorted(values.items()):
        population = Population(
            sum(counts[value][0] for value in held), sum(counts[value][1] for value in held)
        )
        precision = estimate_precision(audited[start], population, MINIMUM_PART)
        points.append(
            Point(start.isoformat(), precision, run.id, (start, max(dates[value] for value in held)))
        )
    return points
