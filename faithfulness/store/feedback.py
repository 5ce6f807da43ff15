"""Each distinct feedback, stored once."""

from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from faithfulness.store.database import listed
from faithfulness.text import digest, fold

_BATCH = 900  # Under the smallest limit on parameters that SQLite is built with.


def add(db: Database, texts: Iterable[str]) -> dict[str, tuple[int, str]]:
    """Store what is new. Gives each text its feedback's id and first spelling."""
    keys = {text: digest(fold(text)) for text in dict.fromkeys(texts)}
    db.conn.executemany(
        "INSERT OR IGNORE INTO feedback (key, text) VALUES (?, ?)",
        ((key, text) for text, key in keys.items()),
    )
    stored = _by_key(db, sorted(set(keys.values())))
    return {text: stored[key] for text, key in keys.items()}


def ids(db: Database, texts: Iterable[str]) -> dict[str, int]:
    """Of those that are stored."""
    keys = {text: digest(fold(text)) for text in dict.fromkeys(texts)}
    stored = _by_key(db, sorted(set(keys.values())))
    return {text: stored[key][0] for text, key in keys.items() if key in stored}


def find(db: Database, text: str) -> int | None:
    return ids(db, [text]).get(text)


def texts(db: Database, ids: Iterable[int]) -> dict[int, str]:
    return dict(
        db.execute(
            "SELECT id, text FROM feedback WHERE id IN (SELECT value FROM json_each(?))", [listed(ids)]
        )
    )


def delete_unused(db: Database) -> list[str]:
    """Delete the feedback that no run and no review holds, and return its texts."""
    gone = db.execute(
        """DELETE FROM feedback
           WHERE NOT EXISTS (SELECT 1 FROM rows WHERE feedback_id = feedback.id)
             AND NOT EXISTS (SELECT 1 FROM reviews WHERE feedback_id = feedback.id)
             AND NOT EXISTS (SELECT 1 FROM complete_reviews WHERE feedback_id = feedback.id)
           RETURNING text"""
    )
    return [text for (text,) in gone]


def _by_key(db: Database, keys: Sequence[bytes]) -> dict[bytes, tuple[int, str]]:
    found = {}
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        rows = db.execute(
            f"SELECT key, id, text FROM feedback WHERE key IN ({','.join('?' * len(batch))})", batch
        )
        found.update({key: (id, text) for key, id, text in rows})
    return found
