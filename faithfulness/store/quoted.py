"""Feedback that a prompt for the team's tagger has quoted with its answer, so that it cannot test a tagger."""

from collections.abc import Iterable

from sqlite_utils import Database

from faithfulness.store.database import listed


def ids(db: Database) -> set[int]:
    return {id for (id,) in db.execute("SELECT feedback_id FROM quoted")}


def add(db: Database, feedback_ids: Iterable[int]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO quoted SELECT id FROM feedback WHERE id IN (SELECT value FROM json_each(?))",
        [listed(feedback_ids)],
    )
