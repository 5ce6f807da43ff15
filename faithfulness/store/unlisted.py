"""Tags that a tagger made up: those that joined the list on sight, and words that mean no tag."""

from collections import Counter
from collections.abc import Iterable

from sqlite_utils import Database

from faithfulness.domain import Row
from faithfulness.store import settings
from faithfulness.store.database import listed, one
from faithfulness.text import tag_key


def has_list(db: Database) -> bool:
    """Whether people have said what the tags are. Until then, no tag counts as made up."""
    described = "SELECT EXISTS (SELECT 1 FROM tags WHERE kind != '' OR definition != '')"
    return bool(settings.get(db, "has_tag_list") or one(db, described))


def accepted_keys(db: Database) -> set[str]:
    """The `tag_key` of every name and alias, but for those of made-up tags."""
    found = db.execute("SELECT key FROM tag_names JOIN tags ON id = tag_id WHERE NOT invented")
    return {key for (key,) in found}


def counts(db: Database, rows: Iterable[Row]) -> Counter[str]:
    """How many rows have each tag that is not on the list, under its first spelling."""
    if not has_list(db):
        return Counter()
    accepted = accepted_keys(db)
    spellings: dict[str, str] = {}
    found: Counter[str] = Counter()
    for name, count in Counter(tag for row in rows for tag in row.tags).items():
        if (key := tag_key(name)) not in accepted:
            found[spellings.setdefault(key, name)] += count
    return found


def mark(db: Database, tag_ids: Iterable[int]) -> None:
    db.execute("UPDATE tags SET invented = 1 WHERE id IN (SELECT value FROM json_each(?))", [listed(tag_ids)])


def made_up(db: Database) -> set[int]:
    return {id for (id,) in db.execute("SELECT id FROM tags WHERE invented AND merged_into IS NULL")}


def accept(db: Database, tag_ids: Iterable[int]) -> None:
    sql = "UPDATE tags SET invented = 0 WHERE invented AND id IN (SELECT value FROM json_each(?))"
    db.execute(sql, [listed(tag_ids)])
    settings.put(db, "has_tag_list", True)


def no_tag_keys(db: Database) -> set[str]:
    """A word that people have since put on the list is a tag again."""
    return set(settings.get(db, "no_tag_words") or ()) - accepted_keys(db)


def add_no_tag_word(db: Database, word: str) -> None:
    settings.put(db, "no_tag_words", sorted({*no_tag_keys(db), tag_key(word)}))
