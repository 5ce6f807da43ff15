"""A run's random sample, in the order it was drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.store.database import one


class DrawnRow(NamedTuple):
    number: int
    feedback_id: int
    tagged: bool
    decided: bool
    """Each of its predicted tags has a blind verdict."""
    complete: bool
    """So has every other tag, by a complete review."""
    disputed: bool
    outdated: bool
    """A tag was reviewed under an earlier definition."""

    @property
    def reviewed(self) -> bool:
        return self.decided if self.tagged else self.complete


def drawn(db: Database, run_id: int) -> list[int]:
    """The rows' numbers."""
    return [
        n for (n,) in db.execute("SELECT number FROM audit_rows WHERE run_id = ? ORDER BY position", [run_id])
    ]


def undrawn(db: Database, run_id: int) -> list[int]:
    """The numbers of the other rows with feedback, tagged or not."""
    found = db.execute(
        """SELECT number FROM rows WHERE run_id = ?1 AND feedback_id NOTNULL
           AND number NOT IN (SELECT number FROM audit_rows WHERE run_id = ?1) ORDER BY number""",
        [run_id],
    )
    return [number for (number,) in found]


def extend(db: Database, run_id: int, numbers: Sequence[int]) -> None:
    last = one(db, "SELECT max(position) FROM audit_rows WHERE run_id = ?", run_id)
    db.conn.executemany(
        "INSERT INTO audit_rows VALUES (?, ?, ?)",
        ((run_id, position, number) for position, number in enumerate(numbers, last + 1)),
    )


def rows(db: Database, run_id: int) -> list[DrawnRow]:
    found = db.execute(
        """SELECT number, feedback_id, tags != '[]',
               NOT EXISTS (SELECT 1 FROM json_each(rows.tags)
                           LEFT JOIN decisions AS d ON d.feedback_id = rows.feedback_id AND d.tag_id = value
                           WHERE d.verdict IS NULL OR NOT d.blind),
               EXISTS (SELECT 1 FROM standing_complete_reviews AS c
                       WHERE c.feedback_id = rows.feedback_id AND c.blind AND NOT EXISTS (
                           SELECT 1 FROM decisions AS d
                           WHERE d.feedback_id = c.feedback_id AND tag_id <= last_tag_id AND NOT d.blind)),
               EXISTS (SELECT 1 FROM decisions WHERE feedback_id = rows.feedback_id AND verdict IS NULL),
               EXISTS (SELECT 1 FROM decisions JOIN tags ON tags.id = tag_id
                       WHERE feedback_id = rows.feedback_id AND tag_revision < revision
                         AND (verdict = 'yes' OR tag_id IN (SELECT value FROM json_each(rows.tags))))
           FROM audit_rows CROSS JOIN rows USING (run_id, number) WHERE run_id = ? ORDER BY position""",
        [run_id],
    )
    return [
        DrawnRow(number, id, tagged, decided, decided and complete and not disputed, disputed, outdated)
        for number, id, tagged, decided, complete, disputed, outdated in found
    ]


def pauses(db: Database, limit: int) -> list[float]:
    """The seconds between one person's blind complete reviews, the latest first. A file's come all at once."""
    found = db.execute(
        """SELECT 86400 * (julianday(created_at) - julianday(lag(created_at) OVER (PARTITION BY reviewer ORDER BY id)))
           FROM (SELECT * FROM complete_reviews WHERE blind ORDER BY id DESC LIMIT ?)""",
        [limit],
    )
    return [seconds for (seconds,) in found if seconds]
