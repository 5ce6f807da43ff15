"""A run's random sample. Only blind reviews fill it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import ceil
from statistics import median

from faithfulness.domain import Row
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.store import Database, audits, runs, tags
from faithfulness.store.audits import DrawnRow

_USUAL_SECONDS = 12.0
_LONGEST_SECONDS = 120  # A longer pause was a break.
_TIMED_ROWS = range(5, 50)


@dataclass(frozen=True, slots=True)
class Audit:
    """Estimates rest on the rows before the first unfinished one.

    Later rows that happen to be reviewed are mostly the suspicious ones, and would bias them.
    """

    drawn: int
    reviewed: int
    disputed: int
    outdated: int
    usable: list[int]
    """Row numbers, for precision: a sample of the tagged rows."""
    complete: list[int]
    """Row numbers, for recall and counts: a sample of all rows with feedback, completely reviewed."""
    incomplete: int
    """How many drawn rows lack a complete review. Verdicts on the predicted tags alone leave a row so."""

    @property
    def left(self) -> int:
        return self.drawn - self.reviewed


def draw(project: Project, run_id: int, size: int, seed: int | None = None) -> list[Row]:
    """Extend the audit to this many rows, or to all that have feedback, and return it whole."""
    with project.writing() as db:
        runs.existing(db, run_id)
        drawn, others = audits.drawn(db, run_id), audits.undrawn(db, run_id)
        more = random.Random(seed).sample(others, max(0, min(size - len(drawn), len(others))))
        audits.extend(db, run_id, more)
        tag_list, rows = tags.by_id(db), runs.rows(db, run_id, drawn + more)
    return [Row(row.id, row.feedback, tuple(tag_list[id].name for id in row.tag_ids)) for row in rows]


def progress(db: Database, run_id: int) -> Audit:
    rows = audits.rows(db, run_id)
    return Audit(
        drawn=len(rows),
        reviewed=sum(row.reviewed for row in rows),
        disputed=sum(row.disputed for row in rows),
        outdated=sum(row.outdated for row in rows),
        usable=[row.number for row in takewhile(lambda row: row.decided, rows) if row.tagged],
        complete=[row.number for row in takewhile(lambda row: row.complete, rows)],
        incomplete=sum(not row.complete for row in rows),
    )


def waiting(rows: Sequence[DrawnRow]) -> list[DrawnRow]:
    """In the order of the draw, but those that lack only their missed tags come last."""
    return sorted((row for row in rows if not row.complete), key=lambda row: row.reviewed)


def seconds_a_row(db: Database) -> float:
    """The team's recent pace."""
    pauses = [seconds for seconds in audits.pauses(db, _TIMED_ROWS.stop) if 0.2 < seconds < _LONGEST_SECONDS]
    return median(pauses) if len(pauses) >= _TIMED_ROWS.start else _USUAL_SECONDS


def duration(rows: int, seconds_a_row: float) -> str:
    return ngettext("about {n} minute", "about {n} minutes", ceil(rows * seconds_a_row / 60))


def remainder(rows: int, seconds_a_row: float) -> str:
    left = ngettext("{n} row left", "{n} rows left", rows)
    return _("{rows}, {time}", rows=left, time=duration(rows, seconds_a_row))
