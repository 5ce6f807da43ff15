"""A run's random sample, in the order it was drawn."""

from collections.abc import Sequence

from sqlite_utils import Database

from faithfulness.store.database import one


def drawn(db: Database, run_id: int) -> list[int]:
    """The rows' numbers."""
    return [
        n for (n,) in db.execute("SELECT number FROM audit_rows WHERE run_id = ? ORDER BY position", [run_id])
    ]


def extend(db: Database, run_id: int, numbers: Sequence[int]) -> None:
    last = one(db, "SELECT max(position) FROM audit_rows WHERE run_id = ?", run_id)
    db.conn.executemany(
        "INSERT INTO audit_rows VALUES (?, ?, ?)",
        ((run_id, position, number) for position, number in enumerate(numbers, last + 1)),
    )


def unfinished(db: Database, run_id: int) -> list[tuple[int, int]]:
    """The number and feedback id of each drawn row that has a tag unreviewed or disputed."""
    return db.execute(
        """SELECT number, feedback_id FROM audit_rows CROSS JOIN rows USING (run_id, number)
           WHERE run_id = ? AND EXISTS (
               SELECT 1 FROM json_each(tags)
               LEFT JOIN decisions AS d ON d.feedback_id = rows.feedback_id AND d.tag_id = value
               WHERE d.verdict IS NULL)
           ORDER BY position""",
        [run_id],
    ).fetchall()


def doubtful(db: Database, run_id: int) -> tuple[int, int]:
    """How many drawn rows have a disputed tag, and how many have one reviewed under an earlier definition."""
    disputed, outdated = db.execute(
        """SELECT count(DISTINCT iif(d.verdict IS NULL, number, NULL)),
                  count(DISTINCT iif(tag_revision < revision, number, NULL))
           FROM audit_rows CROSS JOIN rows USING (run_id, number) CROSS JOIN json_each(rows.tags)
           CROSS JOIN decisions AS d ON d.feedback_id = rows.feedback_id AND d.tag_id = value
           JOIN tags ON tags.id = d.tag_id
           WHERE run_id = ?""",
        [run_id],
    ).fetchone()
    return disputed, outdated
