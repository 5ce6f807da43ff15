"""Finding a user's rows, and taking them and their words out of every table."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sqlite_utils import Database

from faithfulness.store import judgements, originals, reviews, settings, tags, unlisted
from faithfulness.store.database import listed, one

RowKey = tuple[int, int]
"""A run's id, and a row's number in it."""

_IN_LIST = "IN (SELECT value FROM json_each(:ids))"
_OTHER_USERS_WORDS = {"feedback", "rows", "file_lines"}


class Holding(NamedTuple):
    """A row of a file. Without a key, a feedback that only a paste or a review holds."""

    key: RowKey | None
    run: str
    feedback: str
    id: str
    cells: dict[str, str]
    written: Sequence[tuple[str, str]] = ()
    """Every cell as the file had it, under its heading, on each line that was merged into the row."""


def holdings(db: Database) -> Iterator[Holding]:
    for run_id, run, columns in db.execute("SELECT id, name, columns FROM runs WHERE NOT pasted").fetchall():
        names, headings = json.loads(columns), originals.headings(db, run_id)
        for number, text, id, values in db.execute(
            """SELECT number, coalesce(text, ''), rows.id, columns
               FROM rows LEFT JOIN feedback ON feedback.id = feedback_id WHERE run_id = ?""",
            [run_id],
        ):
            cells = dict(zip(names, json.loads(values), strict=True))
            lines = originals.lines(db, run_id, number, "")
            written = [cell for line in lines for cell in zip(headings, line, strict=False)]
            yield Holding((run_id, number), run, text, id, cells, written)
    for (text,) in db.execute(
        """SELECT text FROM feedback WHERE NOT EXISTS (
               SELECT 1 FROM rows JOIN runs ON runs.id = run_id WHERE feedback_id = feedback.id AND NOT pasted)"""
    ):
        yield Holding(None, "", text, "", {})


def rows_of(db: Database, feedback_id: int) -> set[RowKey]:
    """Those of files. A paste is nobody's row."""
    sql = "SELECT run_id, number FROM rows JOIN runs ON runs.id = run_id WHERE feedback_id = ? AND NOT pasted"
    return set(db.execute(sql, [feedback_id]))


def reviews_of(db: Database, feedback_ids: Iterable[int]) -> int:
    sql = (
        "SELECT sum(json_array_length(current)) FROM json_each(?) CROSS JOIN decisions ON feedback_id = value"
    )
    return one(db, sql, listed(feedback_ids))


def remaining_words(db: Database) -> Iterator[str]:
    return (text for (text,) in db.execute("SELECT text FROM feedback UNION ALL SELECT name FROM tag_names"))


def delete_rows(db: Database, keys: Iterable[RowKey]) -> None:
    """Their feedback stays, counted on the rows that are left."""
    touched = set()
    for run_id, number in keys:
        sql = "DELETE FROM rows WHERE run_id = ? AND number = ? RETURNING feedback_id, tags"
        for feedback_id, tag_ids in db.execute(sql, [run_id, number]).fetchall():
            touched.add((run_id, feedback_id))
            db.execute(
                "UPDATE runs SET rows = rows - 1, no_feedback = no_feedback - ?, no_tags = no_tags - ? WHERE id = ?",
                [not feedback_id, bool(feedback_id) and tag_ids == "[]", run_id],
            )
    for run_id, feedback_id in touched:
        _recount(db, run_id, feedback_id)
    reviews.mark_reviewed(db, {feedback_id for _run, feedback_id in touched})


def delete_feedback(db: Database, ids: Collection[int], mark: str) -> None:
    """With all that was said of them. What a judge said after seeing one as an example may retell it, and goes too."""
    values = {"ids": listed(ids), "mark": mark}
    # A server's complaint may quote any prompt of the run, and so any example.
    db.execute(
        f"""UPDATE runs SET stopped_because = :mark WHERE stopped_because != '' AND base_url != '' AND (
                id IN (SELECT run_id FROM cases WHERE feedback_id {_IN_LIST})
                OR EXISTS (SELECT 1 FROM reviews WHERE feedback_id {_IN_LIST}))""",
        values,
    )
    delete_rows(
        db, db.execute(f"SELECT run_id, number FROM rows WHERE feedback_id {_IN_LIST}", values).fetchall()
    )
    saw_one = f"""EXISTS (SELECT 1 FROM json_each(judgements.examples)
                          WHERE value IN (SELECT id FROM reviews WHERE feedback_id {_IN_LIST}))"""
    db.execute(
        f"DELETE FROM exchanges WHERE id IN (SELECT exchange_id FROM judgements WHERE {saw_one})", values
    )
    with _history_unlocked(db):
        db.execute(
            f"""UPDATE judgements SET reason = iif(reason = '', '', :mark), error = iif(error = '', '', :mark)
                WHERE {saw_one}""",
            values,
        )
    db.execute(f"DELETE FROM feedback WHERE id {_IN_LIST}", values)


def cut_everywhere(db: Database, cut: Callable[[str], str]) -> int:
    """Pass each stored text through `cut`, and return the number of current rules that this flags.

    The schema lists the columns, so that a new one cannot be forgotten.
    """
    db.conn.create_function("cut", 1, lru_cache(1024)(partial(_cut_value, cut=cut)), deterministic=True)
    db.execute("DELETE FROM exchanges WHERE cut(prompt) != prompt OR cut(reply) != reply")
    flagged = db.execute("UPDATE rules SET flagged = 1 WHERE cut(text) != text RETURNING ended_at").fetchall()
    with _history_unlocked(db):
        for table in set(db.table_names()) - _OTHER_USERS_WORDS - {"exchanges"}:
            for column in (column.name for column in db.table(table).columns if column.type == "TEXT"):
                db.execute(
                    f"""UPDATE "{table}" SET "{column}" = cut("{column}")
                        WHERE length("{column}") > 4 AND cut("{column}") != "{column}" """
                )
    return flagged.count((None,))


def stray_tags(db: Database) -> set[int]:
    return unlisted.made_up(db) & tags.unused(db)


def finish(db: Database) -> None:
    """Drop what is left empty, and tell judges and pages to let go of what they hold."""
    if not db.conn.total_changes:
        return
    db.execute("DELETE FROM runs WHERE rows = 0")
    judgements.delete_unused_exchanges(db)
    settings.advance(db, "erasures")


def _recount(db: Database, run_id: int, feedback_id: int | None) -> None:
    case, where = {"run": run_id, "id": feedback_id}, "WHERE run_id = :run AND feedback_id = :id"
    left = [
        json.loads(ids)
        for (ids,) in db.execute(f"SELECT tags FROM rows INDEXED BY rows_by_feedback {where}", case)
    ]
    uses = Counter(str(tag_id) for tag_ids in left for tag_id in tag_ids)
    db.execute(
        f"UPDATE predictions SET rows = coalesce((SELECT value FROM json_each(:uses) WHERE key = tag_id), 0) {where}",
        case | {"uses": json.dumps(uses)},
    )
    db.execute(f"UPDATE cases SET rows = :rows {where}", case | {"rows": len(left)})
    db.execute(
        f"DELETE FROM judgements {where} AND tag_id IN (SELECT tag_id FROM predictions {where} AND rows = 0)",
        case,
    )
    db.execute(f"DELETE FROM tagger_reasons {where}", case)  # They may have come from the row that went.
    for table in ("predictions", "cases"):
        db.execute(f"DELETE FROM {table} {where} AND rows = 0", case)


def _cut_value(value: Any, cut: Callable[[str], str]) -> Any:
    """JSON stays JSON: only the strings in it are cut."""
    if not isinstance(value, str) or (shorter := cut(value)) == value:
        return value

    def within(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: within(each) for key, each in part.items()}
        return list(map(within, part)) if isinstance(part, list) else _cut_value(part, cut)

    try:
        return json.dumps(within(json.loads(value)), ensure_ascii=False)
    except ValueError:
        return shorter


@contextmanager
def _history_unlocked(db: Database) -> Iterator[None]:
    """Triggers keep judgements and reviews from being edited. No other connection sees them lifted."""
    guards = [trigger for trigger in db.triggers if "RAISE(" in trigger.sql]
    for guard in guards:
        db.execute(f"DROP TRIGGER {guard.name}")
    yield
    for guard in guards:
        db.execute(guard.sql)
