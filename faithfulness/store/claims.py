"""Who holds which feedback, so that two reviewers are dealt different rows."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.store.database import listed

SECONDS = 300
_HANDOVER_SECONDS = 15


class Holder(NamedTuple):
    reviewer: str
    shown: bool
    idle: float
    """Seconds since its reviewer last did anything."""


def of_others(db: Database, reviewer: str) -> dict[int, Holder]:
    found = db.execute(
        "SELECT feedback_id, reviewer, shown, ?2 - active_at FROM claims WHERE reviewer != ?1 AND expires > ?2",
        [reviewer, time.time()],
    )
    return {id: Holder(*holder) for id, *holder in found}


def hold(db: Database, reviewer: str, shown: Collection[int], others: Iterable[int], idle: float) -> None:
    """Hold those that nobody else does, for a while.

    What the reviewer held before lapses soon, but not at once: they go on with it until the new hand reaches them.
    """
    now = time.time()
    db.execute("DELETE FROM claims WHERE expires <= ?", [now])
    db.execute(
        "UPDATE claims SET expires = min(expires, ?) WHERE reviewer = ?", [now + _HANDOVER_SECONDS, reviewer]
    )
    db.execute(
        """INSERT INTO claims SELECT id, ?1, ?2, id IN (SELECT value FROM json_each(?4)), ?3
           FROM feedback WHERE id IN (SELECT value FROM json_each(?5))
           ON CONFLICT DO UPDATE SET expires = ?2, shown = excluded.shown, active_at = ?3 WHERE reviewer = ?1""",
        [reviewer, now + SECONDS, now - idle, listed(shown), listed([*shown, *others])],
    )


def release(db: Database, feedback_ids: Iterable[int]) -> None:
    db.execute(
        "DELETE FROM claims WHERE feedback_id IN (SELECT value FROM json_each(?))", [listed(feedback_ids)]
    )


def release_all_of(db: Database, reviewer: str) -> None:
    db.execute("DELETE FROM claims WHERE reviewer = ?", [reviewer])
