"""Work that is done once and kept: statements, replies, what endpoints refuse, and embeddings."""

from collections.abc import Iterable, Mapping

from sqlite_utils import Database

from faithfulness.judges.base import StatementKey
from faithfulness.store import settings
from faithfulness.store.database import Store, listed
from faithfulness.text import digest


class StoredMemory:
    """The LLM judge's `Memory`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def statement(self, key: StatementKey) -> str | None:
        return self._text("SELECT text FROM statements WHERE key = ?", _digest_of(key))

    def keep_statement(self, key: StatementKey, statement: str, proposed_kind: str) -> None:
        with self._store.writing() as db:
            db.execute(
                "INSERT OR IGNORE INTO statements VALUES (?, (SELECT id FROM tags WHERE id = ?), ?, ?)",
                [_digest_of(key), key.tag.id, statement, proposed_kind],
            )

    def reply(self, key: str) -> str | None:
        return self._text("SELECT reply FROM exchanges WHERE key = ?", key)

    def refusals(self, base_url: str, model: str) -> frozenset[str]:
        with self._store.reading() as db:
            return frozenset(settings.get(db, f"refusals {base_url} {model}") or ())

    def keep_refusals(self, base_url: str, model: str, refusals: frozenset[str]) -> None:
        with self._store.writing() as db:
            settings.put(db, f"refusals {base_url} {model}", sorted(refusals))

    def _text(self, sql: str, key: str | bytes) -> str | None:
        with self._store.connected() as db:
            row = db.execute(sql, [key]).fetchone()
        return str(row[0]) if row else None


def _digest_of(key: StatementKey) -> bytes:
    tag = key.tag
    return digest(
        listed([tag.name, tag.kind, tag.definition, tag.one_a_row, key.question, key.language, key.writer])
    )


def seen_by(db: Database, model: str, feedback_ids: Iterable[int]) -> set[int]:
    """Those of the feedback that the model has judged."""
    sql = "SELECT feedback_id FROM judgements WHERE feedback_id IN (SELECT value FROM json_each(?)) AND model = ?"
    return {id for (id,) in db.execute(sql, [listed(feedback_ids), model])}


def vectors(db: Database, encoder: str, texts: Iterable[str]) -> dict[str, bytes]:
    sql = "SELECT vector FROM embeddings WHERE key = ? AND encoder = ?"
    return {
        text: row[0] for text in texts if (row := db.conn.execute(sql, [digest(text), encoder]).fetchone())
    }


def keep_vectors(db: Database, encoder: str, new: Mapping[str, bytes]) -> None:
    db.conn.executemany(
        "INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?)",
        ((digest(text), encoder, vector) for text, vector in new.items()),
    )


def delete_vectors(db: Database, texts: Iterable[str]) -> None:
    db.conn.executemany("DELETE FROM embeddings WHERE key = ?", ([digest(text)] for text in texts))
