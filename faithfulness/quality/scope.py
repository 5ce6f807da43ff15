"""The rows that are being counted: a run, or the part of it in one week or with certain values in a column."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from faithfulness.cache import Cache
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.files.dates import read_dates
from faithfulness.i18n import _
from faithfulness.project import Project, encoder_name
from faithfulness.stats.samples import Flags, Numbers, Tally
from faithfulness.store import Database, caches, feedback, runs, tallies
from faithfulness.store.runs import Run
from faithfulness.text import shorten

T = TypeVar("T")
Ids = NDArray[np.int64]

_KEPT = 200
_PROBED = 20
_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")


@dataclass(frozen=True, slots=True)
class Scope:
    run_id: int
    column: str = ""
    values: tuple[str, ...] = ()
    week: date | None = None
    """Its Monday, by the file's own dates."""

    @property
    def is_whole(self) -> bool:
        return not self.values and not self.week


@dataclass(frozen=True, slots=True)
class TaggedRows:
    """Rows with feedback, in a fixed order that is as good as random. Any start of them is a fair sample."""

    feedback_ids: Ids
    answers: Ids
    """Each row's place in `distinct`."""
    distinct: Sequence[tuple[int, ...]]
    """The sets of tag ids that the tagger gave."""

    def __len__(self) -> int:
        return len(self.feedback_ids)

    def __getitem__(self, chosen: Flags | Ids | slice) -> "TaggedRows":
        return TaggedRows(self.feedback_ids[chosen], self.answers[chosen], self.distinct)

    def among(self, feedback_ids: Iterable[int]) -> Flags:
        return np.isin(self.feedback_ids, np.fromiter(feedback_ids, np.int64))

    def pairs(self) -> list[tuple[int, tuple[int, ...]]]:
        """Each row's feedback id and tag ids."""
        return list(zip(self.feedback_ids.tolist(), (self.distinct[a] for a in self.answers), strict=True))

    def by_answer(self) -> dict[tuple[int, ...], int]:
        answers, rows = np.unique(self.answers, return_counts=True)
        return {self.distinct[a]: count for a, count in zip(answers.tolist(), rows.tolist(), strict=True)}

    def having(self, tag_ids: Iterable[int]) -> Ids:
        """The feedback ids of the rows that were given any of these tags."""
        wanted = set(tag_ids)
        answers = [place for place, given in enumerate(self.distinct) if not wanted.isdisjoint(given)]
        return self.feedback_ids[np.isin(self.answers, answers)]

    def tag_ids(self) -> set[int]:
        return set(chain.from_iterable(self.by_answer()))


@dataclass(frozen=True, slots=True)
class Calendar:
    """A run's first column of dates."""

    column: str
    days: Mapping[str, date]
    weeks: dict[date, list[str]]
    """The column's values by their Monday, oldest first."""


class Families:
    """What is counted. Each column stands for a family of tags, and a row that has any of them counts once."""

    def __init__(self, families: Iterable[tuple[int, ...]]) -> None:
        self.families = tuple(families)
        self._places = defaultdict(list)
        for place, family in enumerate(self.families):
            for id in family:
                self._places[id].append(place)

    def __len__(self) -> int:
        return len(self.families)

    def flags(self, tag_ids_by_row: Sequence[Iterable[int]]) -> Flags:
        found = np.zeros((len(tag_ids_by_row), len(self)), bool)
        for row, tag_ids in enumerate(tag_ids_by_row):
            found[row, list(self._of(tag_ids))] = True
        return found

    def totals(self, tag_ids_by_row: Iterable[tuple[int, ...]]) -> Numbers:
        return self._added(Counter(tag_ids_by_row))

    def tally(self, rows: TaggedRows) -> Tally:
        return Tally(len(rows), self._added(rows.by_answer()))

    def _added(self, rows_by_answer: Mapping[tuple[int, ...], int]) -> Numbers:
        found = [0] * len(self)
        for tag_ids, rows in rows_by_answer.items():
            for place in self._of(tag_ids):
                found[place] += rows
        return np.array(found, float)

    def _of(self, tag_ids: Iterable[int]) -> set[int]:
        return {place for id in tag_ids for place in self._places.get(id, ())}


def remembered(project: Project, key: Hashable, version: object, make: Callable[[], T]) -> T:
    """In a cache of their own, since a year of runs would push the judge out of the project's."""
    with project.store.reading_often():
        kept = project.cache.get("counts", project.revision().without_reviews, lambda: Cache(_KEPT))
        return kept.get(key, version, make)


def where(project: Project, run: Run, conditions: Sequence[str]) -> Scope:
    """From conditions written as `column=value`."""
    pairs = [storable(condition).partition("=") for condition in conditions]
    if not pairs:
        return Scope(run.id)
    column = pairs[0][0]
    if column not in run.columns or any(name != column or not sign for name, sign, _value in pairs):
        raise UserError(
            _(
                "Write COLUMN=VALUE, with one of this run's columns: {columns}",
                columns=", ".join(run.columns) or "–",
            )
        )
    scope = Scope(run.id, column, tuple(value for _name, _sign, value in pairs))
    if not len(rows_of(project, run, scope)):
        values = shorten(", ".join(values_of(project, run, column)), 200)
        raise UserError(_("No row has that value. {column} holds: {values}", column=column, values=values))
    return scope


def rows_of(project: Project, run: Run, scope: Scope | None = None) -> TaggedRows:
    """A run that lacks the scope's column has no rows in it."""

    def load() -> TaggedRows:
        ids, answers, distinct = project.read(tallies.answers, run.id)
        return TaggedRows(np.array(ids, np.int64), np.array(answers, np.int64), distinct)

    rows = remembered(project, ("rows", run.id), None, load)
    if scope is None or scope.is_whole:
        return rows
    chosen = np.ones(len(rows), bool)
    if scope.values:
        chosen &= _having(project, run, scope.column, scope.values)
    if scope.week:
        dated = calendar(project, run)
        chosen &= _having(project, run, dated.column, dated.weeks.get(scope.week, ())) if dated else False
    return rows[chosen]


def values_of(project: Project, run: Run, column: str) -> list[str]:
    """The commonest first."""
    codes, by_value = _coded(project, run, column)
    rows = np.bincount(codes).tolist()
    return sorted(by_value, key=lambda value: (-rows[by_value[value]], value))


def calendar(project: Project, run: Run) -> Calendar | None:
    def find() -> Calendar | None:
        first = project.read(runs.rows, run.id, range(1, _PROBED + 1))
        for position, column in enumerate(run.columns):
            # A few rows say cheaply which columns cannot be dates. Only all of them say how to read one.
            if _days(row.columns[position] for row in first) and (
                days := _days(_coded(project, run, column)[1])
            ):
                weeks = defaultdict(list)
                for value, day in days.items():
                    weeks[day - timedelta(day.weekday())].append(value)
                return Calendar(column, days, dict(sorted(weeks.items())))
        return None

    return remembered(project, ("calendar", run.id), None, find)


def vectors(db: Database, feedback_ids: Sequence[int]) -> Numbers | None:
    """Those that judging has stored. Counting encodes nothing, so that it is quick and needs no encoder."""
    texts = feedback.texts(db, feedback_ids)
    stored = caches.vectors(db, encoder_name(), texts.values())
    found = [stored.get(texts.get(id, "")) for id in feedback_ids]
    if not stored or found.count(None) > len(found) / 10:
        return None
    blank = bytes(len(next(iter(stored.values()))))
    packed = np.frombuffer(b"".join(vector or blank for vector in found), np.float16)
    return packed.reshape(len(found), -1).astype(np.float32)


def _days(values: Iterable[str]) -> dict[str, date] | None:
    """Times are cut off first, which leaves few values to read."""
    cut = {value: _TIME_OF_DAY.sub("", value).rstrip(",") for value in values}
    days = read_dates(set(cut.values()))
    return {value: days[day] for value, day in cut.items() if day in days} if days else None


def _having(project: Project, run: Run, column: str, values: Iterable[str]) -> Flags | bool:
    if column not in run.columns:
        return False
    codes, by_value = _coded(project, run, column)
    return np.isin(codes, [by_value[value] for value in values if value in by_value])


def _coded(project: Project, run: Run, column: str) -> tuple[Ids, dict[str, int]]:
    def load() -> tuple[Ids, dict[str, int]]:
        by_value: dict[str, int] = {}
        values = project.read(tallies.column, run.id, run.columns.index(column))
        return np.array([by_value.setdefault(value, len(by_value)) for value in values], np.int64), by_value

    return remembered(project, ("column", run.id, column), None, load)
