"""Each distinct feedback, stored once."""

from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from faithfulness.store import settings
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


def find(db: Database, text: str) -> int | None:
    return next((id for id, _text in _by_key(db, [digest(fold(text))]).values()), None)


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


def erase(db: Database, feedback_id: int) -> None:
    """Delete a feedback with all that was said of it, and every prompt and reason that may quote it."""
    quoting = """EXISTS (SELECT 1 FROM json_each(judgements.examples)
                         WHERE value IN (SELECT id FROM reviews WHERE feedback_id = :id))"""
    for sql in (
        f"DELETE FROM exchanges WHERE id IN (SELECT exchange_id FROM judgements WHERE feedback_id = :id OR {quoting})",
        f"UPDATE judgements SET reason = '' WHERE {quoting}",
        "DELETE FROM audit_rows WHERE (run_id, number) IN (SELECT run_id, number FROM rows WHERE feedback_id = :id)",
        """UPDATE runs SET rows = rows - gone.count, no_tags = no_tags - gone.untagged
           FROM (SELECT run_id, count(*) AS count, sum(tags = '[]') AS untagged
                 FROM rows WHERE feedback_id = :id GROUP BY run_id) AS gone
           WHERE runs.id = gone.run_id""",
        "DELETE FROM rows WHERE feedback_id = :id",
        "DELETE FROM feedback WHERE id = :id",
    ):
        db.execute(sql, {"id": feedback_id})
    settings.advance(db, "erasures")


def _by_key(db: Database, keys: Sequence[bytes]) -> dict[bytes, tuple[int, str]]:
    found = {}
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        rows = db.execute(
            f"SELECT key, id, text FROM feedback WHERE key IN ({','.join('?' * len(batch))})", batch
        )
        found.update({key: (id, text) for key, id, text in rows})
    return found


def containing(db: Database, text: str, limit: int) -> dict[int, str]:
    return dict(
        db.execute("SELECT id, text FROM feedback WHERE instr(lower(text), lower(?)) LIMIT ?", [text, limit])
    )
