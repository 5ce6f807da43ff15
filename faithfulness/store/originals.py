"""What a run's file said, beyond its feedback and tags: its own cells, and the tagger's confidence and reasons."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.domain import PredictedTag, Row
from faithfulness.files.cells import from_types, with_types
from faithfulness.store.database import listed


class Invented(NamedTuple):
    """Of the tags that a tagger gave, how many were not on the list when its file came in."""

    tags: int
    of: int


def save(
    db: Database, run_id: int, headings: Sequence[str], rows: Sequence[Row], invented: Invented | None
) -> None:
    db.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?)", [run_id, listed(headings), *(invented or (None, None))]
    )

    def cells(row: Row) -> str:
        # The feedback is most of a file, and is stored already.
        return listed(
            [[None if cell == row.feedback else cell for cell in with_types(line)] for line in row.lines]
        )

    if headings:
        records = ((run_id, number, cells(row)) for number, row in enumerate(rows, 1))
        db.conn.executemany("INSERT INTO file_lines VALUES (?, ?, ?)", records)


def save_reasons(db: Database, run_id: int, said: Mapping[tuple[int, int], PredictedTag]) -> None:
    """`said` is by feedback id and tag id."""
    records = ((run_id, *ids, one.reason) for ids, one in said.items() if one.reason)
    db.conn.executemany("INSERT INTO tagger_reasons VALUES (?, ?, ?, ?)", records)


def headings(db: Database, run_id: int) -> list[str]:
    """Empty for a run whose cells were not kept."""
    row = db.execute("SELECT headings FROM files WHERE run_id = ?", [run_id]).fetchone()
    return list(json.loads(row[0])) if row else []


def invented(db: Database, run_id: int) -> Invented | None:
    """None if there was no tag list then."""
    sql = "SELECT invented, predicted FROM files WHERE run_id = ? AND predicted"
    return Invented(*row) if (row := db.execute(sql, [run_id]).fetchone()) else None


def lines(db: Database, run_id: int, number: int, feedback: str) -> Iterator[list[str]]:
    """A row's cells, with their types."""
    for (cells,) in db.execute(
        "SELECT cells FROM file_lines WHERE run_id = ? AND number = ?", [run_id, number]
    ):
        for line in json.loads(cells):
            yield from_types(feedback if cell is None else cell for cell in line)


def said(
    db: Database, run_id: int, feedback_ids: Iterable[int]
) -> dict[tuple[int, int], tuple[float | None, str]]:
    """The tagger's confidence and reason, by feedback id and tag id, where it gave either."""
    found = db.execute(
        """SELECT feedback_id, tag_id, confidence, coalesce(reason, '')
           FROM predictions LEFT JOIN tagger_reasons USING (run_id, feedback_id, tag_id)
           WHERE run_id = ? AND feedback_id IN (SELECT value FROM json_each(?))
             AND (confidence NOTNULL OR reason NOTNULL)""",
        [run_id, listed(feedback_ids)],
    )
    return {(feedback_id, tag_id): (confidence, reason) for feedback_id, tag_id, confidence, reason in found}
