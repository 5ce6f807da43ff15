"""The tag list."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable

from sqlite_utils import Database

from faithfulness import limits
from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store.database import listed, one
from faithfulness.text import tag_key


def by_id(db: Database) -> dict[int, Tag]:
    """The tags in use, which leaves out those merged away."""
    aliases = defaultdict(list)
    for tag_id, name in db.execute("SELECT tag_id, name FROM tag_names ORDER BY rowid"):
        aliases[tag_id].append(name)
    rows = db.execute(
        """SELECT id, name, kind, definition, kind IN (SELECT kind FROM one_a_row_kinds), reworded,
                  coalesce((SELECT name FROM tags AS above WHERE above.id = tags.parent_id), '')
           FROM tags WHERE merged_into IS NULL ORDER BY id"""
    )
    return {
        id: Tag(
            name,
            kind,
            definition,
            aliases=tuple(alias for alias in aliases[id] if alias != name),
            one_a_row=bool(one_a_row),
            reworded=json.loads(reworded),
            id=id,
            parent=parent,
        )
        for id, name, kind, definition, one_a_row, reworded, parent in rows
    }


def ids_by_key(db: Database) -> dict[str, int]:
    """Every name and alias, as its `tag_key`."""
    return dict(db.execute("SELECT key, tag_id FROM tag_names"))


def by_key(db: Database) -> dict[str, Tag]:
    """The tags by the `tag_key` of every name and alias."""
    known = by_id(db)
    return {key: known[id] for key, id in ids_by_key(db).items()}


def resolver(db: Database) -> Callable[[Iterable[str]], tuple[Tag, ...]]:
    """From names to tags, adding none to the list."""
    known, ids = by_id(db), ids_by_key(db)
    return lambda names: tuple(known.get(ids.get(tag_key(name), 0)) or Tag(name) for name in names)


def revisions(db: Database) -> dict[int, int]:
    return dict(db.execute("SELECT id, revision FROM tags"))


def add(db: Database, names: Iterable[str]) -> dict[str, int]:
    """Give each name its tag's id. An unknown tag is added on first sight."""
    return {name: owner_of(db, name) or _insert(db, name) for name in dict.fromkeys(names)}


def _insert(db: Database, name: str) -> int:
    if one(db, "SELECT count(*) FROM tags WHERE merged_into IS NULL") >= limits.DISTINCT_TAGS:
        raise UserError(
            _(
                "That would give the project more than {limit:,} different tags. Check that the tags column "
                "holds tags, or delete those that nothing uses on the Tags page.",
                limit=limits.DISTINCT_TAGS,
            )
        )
    id = one(db, "INSERT INTO tags (name) VALUES (?) RETURNING id", name)
    db.execute("INSERT INTO tag_names VALUES (?, ?, ?)", [tag_key(name), id, name])
    return id


def update(db: Database, tag: Tag) -> None:
    """Save a tag under its id. None of its names may belong to another tag."""
    db.execute(
        """UPDATE tags SET name = ?, kind = ?, reworded = ?, revision = revision + (definition != ?4), definition = ?4,
                           invented = 0, redefined_after = iif(
                               definition = ?4, redefined_after, (SELECT coalesce(max(id), 0) FROM complete_reviews))
           WHERE id = ?5""",
        [tag.name, tag.kind, json.dumps(dict(tag.reworded), ensure_ascii=False), tag.definition, tag.id],
    )
    db.execute("DELETE FROM tag_names WHERE tag_id = ?", [tag.id])
    db.conn.executemany(
        "INSERT OR IGNORE INTO tag_names VALUES (?, ?, ?)",
        [(tag_key(name), tag.id, name) for name in (tag.name, *tag.aliases)],
    )


def set_parent(db: Database, tag_id: int, parent_id: int | None) -> None:
    if _is_within(db, parent_id, tag_id):
        raise UserError(_("“{tag}” would lie under itself. Give it another parent.", tag=names(db)[tag_id]))
    db.execute("UPDATE tags SET parent_id = ?1 WHERE id = ?2 AND parent_id IS NOT ?1", [parent_id, tag_id])


def _is_within(db: Database, tag_id: int | None, other_id: int) -> bool:
    """Whether it is the other tag, or lies under it at any depth."""
    sql = """WITH RECURSIVE above(id) AS (VALUES (?) UNION SELECT parent_id FROM tags JOIN above USING (id))
             SELECT count(*) FROM above WHERE id = ?"""
    return bool(one(db, sql, tag_id, other_id))


def limit_kind(db: Database, kind: str, one_a_row: bool) -> None:
    db.execute("DELETE FROM one_a_row_kinds WHERE kind = ?", [kind])
    if one_a_row:
        db.execute("INSERT INTO one_a_row_kinds VALUES (?)", [kind])


def merge(db: Database, source_id: int, target_id: int) -> None:
    """The target takes the source's names and children. If it lay under the source, it takes its place too."""
    if _is_within(db, target_id, source_id):
        set_parent(db, target_id, one(db, "SELECT parent_id FROM tags WHERE id = ?", source_id) or None)
    db.execute("UPDATE tag_names SET tag_id = ? WHERE tag_id = ?", [target_id, source_id])
    db.execute("UPDATE tags SET merged_into = ?1 WHERE id = ?2 OR merged_into = ?2", [target_id, source_id])
    db.execute("UPDATE tags SET parent_id = ? WHERE parent_id = ?", [target_id, source_id])


def unused(db: Database) -> set[int]:
    """The tags that no run or review holds, now or before a merge."""
    found = db.execute(
        """SELECT id FROM tags WHERE merged_into IS NULL
           EXCEPT SELECT tag_id FROM predictions EXCEPT SELECT tag_id FROM reviews EXCEPT SELECT merged_into FROM tags
           EXCEPT SELECT value FROM rows, json_each(rows.tags) WHERE feedback_id IS NULL"""
    )
    return {id for (id,) in found}


def delete_if_unused(db: Database, *tag_ids: int) -> None:
    """With their rules."""
    if tag_ids:  # Finding the unused ones reads every run.
        doomed = unused(db).intersection(tag_ids)
        db.execute("DELETE FROM tags WHERE id IN (SELECT value FROM json_each(?))", [listed(doomed)])


def last_rows(db: Database, tag_id: int, most: int) -> tuple[int, list[int]]:
    """The latest run that predicts the tag, and the ids of some feedback that it gives it to."""
    run_id = one(
        db,
        """SELECT id FROM runs WHERE EXISTS (SELECT 1 FROM predictions WHERE run_id = runs.id AND tag_id = ?)
           ORDER BY pasted, id DESC LIMIT 1""",
        tag_id,
    )
    found = db.execute(
        "SELECT feedback_id FROM predictions WHERE run_id = ? AND tag_id = ? LIMIT ?", [run_id, tag_id, most]
    )
    return run_id, [id for (id,) in found]


def uses(db: Database) -> dict[int, int]:
    """The number of rows that each tag was predicted for, over all runs."""
    return dict(db.execute("SELECT tag_id, sum(rows) FROM predictions GROUP BY tag_id"))


def proposed_kinds(db: Database) -> dict[int, str]:
    return dict(
        db.execute("SELECT tag_id, proposed_kind FROM statements WHERE proposed_kind != '' ORDER BY rowid")
    )


def names(db: Database) -> dict[int, str]:
    """Of merged tags too."""
    return dict(db.execute("SELECT id, name FROM tags"))


def successor(db: Database, tag_id: int) -> int:
    """The id of the tag that it was merged into, or else its own. 0 if it has been deleted."""
    return one(db, "SELECT coalesce(merged_into, id) FROM tags WHERE id = ?", tag_id)


def owner_of(db: Database, name: str) -> int:
    """The id of the tag with this name or alias, or 0."""
    return one(db, "SELECT tag_id FROM tag_names WHERE key = ?", tag_key(name))


def spelled_kind(db: Database, kind: str, *, but_for: int) -> str:
    """Kinds that differ only in case are one kind, spelled as it first was."""
    sql = "SELECT kind FROM tags WHERE kind = ? COLLATE NOCASE AND id != ? LIMIT 1"
    row = db.execute(sql, [kind, but_for]).fetchone()
    return str(row[0]) if row else kind


REVISION_AFTER_MERGE = """iif(
    tag_revision = (SELECT revision FROM tags WHERE id = :source)
        AND (SELECT definition FROM tags WHERE id = :source) IN ('', (SELECT definition FROM tags WHERE id = :target)),
    (SELECT revision FROM tags WHERE id = :target), -1)"""
"""SQL for what a merge carries over: out of date if it was so already, or was made under another definition."""
