"""Precision over time: by a file's own dates, and from run to run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import Literal

from faithfulness.project import Project
from faithfulness.quality import evidence, precision, succession
from faithfulness.quality.precision import AuditSample
from faithfulness.quality.scope import calendar, remembered
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import MINIMUM_PART, Population, estimate_precision
from faithfulness.store import runs, tallies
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
    run = project.read(runs.existing, run_id)
    found = [_by_date(project, run), _by_run(project, run)]
    return [t for t in found if t and sum(point.precision is not None for point in t.points) >= 2]


def _by_run(project: Project, last: Run) -> Trend:
    sampled = evidence.sampled_runs(project)
    earlier = (run for run in succession.before(project, last) if run.id in sampled)
    shown = [last, *islice(earlier, _RUNS - 1)]
    return Trend("run", [Point(run.name, precision.overall(project, run), run.id) for run in reversed(shown)])


def _by_date(project: Project, run: Run) -> Trend | None:
    if not (dated := calendar(project, run)):
        return None
    sample, position = project.read(AuditSample, run.id), run.columns.index(dated.column)
    for period, start_of in _PERIODS.items():
        by_day = {day: start_of(day) for day in set(dated.days.values())}
        if len(set(by_day.values())) * _AUDITED_A_PERIOD <= len(sample.rows):
            counts = remembered(
                project, ("by date", run.id), None, partial(project.read, tallies.by_column, run.id, position)
            )
            starts = {value: by_day[day] for value, day in dated.days.items() if value in counts}
            return Trend(period, _points(run, sample, position, counts, dated.days, starts), dated.column)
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
        found = estimate_precision(audited[start], population, MINIMUM_PART)
        points.append(Point(start.isoformat(), found, run.id, (start, max(dates[value] for value in held))))
    return points
