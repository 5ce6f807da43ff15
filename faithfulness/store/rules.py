"""Rules. Each wording is a row of its own, so that a verdict can show the words that it saw."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness import limits
from faithfulness.domain import Rule
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store import tags
from faithfulness.store.database import listed, now, one
from faithfulness.text import fold


class Wording(NamedTuple):
    rule: Rule
    author: str
    time: str
    ended_by: str
    ended_at: str | None
    flagged: bool
    """It quoted feedback that has been erased. The quotation is cut out, and no judge sees it."""
    reworded: bool
    """A later wording took its place."""
    rests_on: Sequence[int]
    """The feedback that a model drafted it from."""


def in_use(db: Database) -> list[Rule]:
    """The oldest first."""
    found = db.execute(
        "SELECT text, tag_id, id FROM rules WHERE ended_at IS NULL AND NOT flagged ORDER BY id"
    )
    return [Rule(*row) for row in found]


def by_ids(db: Database, ids: Iterable[int]) -> list[Rule]:
    """As they were worded when a judge saw them, in the order asked for."""
    found = db.execute(
        "SELECT text, tag_id, rules.id FROM json_each(?) AS wanted JOIN rules ON rules.id = value ORDER BY wanted.key",
        [listed(ids)],
    )
    return [Rule(*row) for row in found]


def history(db: Database) -> list[Wording]:
    """Every wording, the oldest first."""
    found = db.execute(
        """SELECT text, tag_id, id, author, created_at, ended_by, ended_at, flagged, id IN (SELECT follows FROM rules),
                  rests_on
           FROM rules ORDER BY id"""
    )
    return [
        Wording(
            Rule(*rule), author, time, ended_by, ended_at, bool(flagged), bool(reworded), json.loads(rests_on)
        )
        for *rule, author, time, ended_by, ended_at, flagged, reworded, rests_on in found
    ]


def add(
    db: Database,
    text: str,
    tag_id: int | None,
    author: str,
    rests_on: Iterable[int] = (),
    follows: int | None = None,
) -> int:
    """Returns its id, or 0 if the tag has this rule already."""
    text = " ".join(text.split())
    if not 0 < len(text) <= limits.RULE_CHARACTERS:
        raise UserError(
            _("Write a rule as one sentence of up to {limit} characters.", limit=limits.RULE_CHARACTERS)
        )
    if tag_id is not None and not (tag_id := tags.successor(db, tag_id)):
        raise UserError(_("That tag has been deleted."))
    standing = db.execute("SELECT text FROM rules WHERE tag_id IS ? AND ended_at IS NULL", [tag_id])
    if fold(text) in {fold(other) for (other,) in standing}:
        return 0
    sql = """INSERT INTO rules (tag_id, text, author, created_at, rests_on, follows)
             VALUES (?, ?, ?, ?, ?, ?) RETURNING id"""
    return one(db, sql, tag_id, text, author, now(), listed(rests_on), follows)


def reword(db: Database, rule: Rule, text: str, author: str) -> None:
    remove(db, rule.id, author)
    [(rests_on,)] = db.execute("SELECT rests_on FROM rules WHERE id = ?", [rule.id])
    add(db, text, rule.tag_id, author, json.loads(rests_on), follows=rule.id)


def remove(db: Database, rule_id: int, author: str) -> None:
    sql = "UPDATE rules SET ended_at = ?, ended_by = ? WHERE id = ? AND ended_at IS NULL"
    if not db.execute(sql, [now(), author, rule_id]).rowcount:
        raise UserError(_("This rule was changed or removed meanwhile, so nothing was saved."))


def rename_author(db: Database, old: str, new: str) -> None:
    for column in ("author", "ended_by"):
        db.execute(f"UPDATE rules SET {column} = ? WHERE {column} = ?", [new, old])


def merge_tag(db: Database, source_id: int, target_id: int) -> None:
    """A rule that both tags have is kept once."""
    db.execute(
        """UPDATE rules SET ended_at = ?3 WHERE tag_id = ?1 AND ended_at IS NULL
           AND text IN (SELECT text FROM rules WHERE tag_id = ?2 AND ended_at IS NULL)""",
        [source_id, target_id, now()],
    )
    db.execute("UPDATE rules SET tag_id = ? WHERE tag_id = ?", [target_id, source_id])
