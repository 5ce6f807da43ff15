"""Decisions seen as the judge's examples."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Case, Example, Tag, Verdict
from faithfulness.store.database import containing, listed
from faithfulness.store.tags import by_id as tags_by_id

Shelf = Literal["in use", "pinned", "overrides", "outdated", "retired"]

_SHELVES: dict[Shelf, str] = {
    "in use": "state != 'retired'",
    "pinned": "state = 'pinned'",
    "overrides": "state != 'retired' AND override",
    "outdated": "state != 'retired' AND d.tag_revision < revision",
    "retired": "state = 'retired'",
}


class Aftermath(NamedTuple):
    """How people later decided the verdicts that an example was shown to."""

    agreed: int
    overrode: int


class GivenReason(NamedTuple):
    text: str
    tag_id: int
    feedback_id: int


_COLUMNS = """SELECT r.id, text, coalesce(merged_into, tags.id), r.verdict, reason, statement, added, override,
                     state, r.feedback_id, reviewer, created_at"""
_JOINS = "JOIN feedback ON feedback.id = r.feedback_id JOIN tags ON tags.id = r.tag_id"
_DECIDED = f"FROM decisions AS d JOIN reviews AS r ON r.id = review_id {_JOINS}"


def _examples(found: Iterable[Any], tags: Mapping[int, Tag]) -> list[Example]:
    """A review of a tag that is no longer decided has no state, and reads as retired."""
    return [
        Example(id, text, tags[tag_id], verdict, reason, statement, bool(added), bool(override), state == "pinned",
                state in ("retired", None), *origin)
        for id, text, tag_id, verdict, reason, statement, added, override, state, *origin in found
    ]  # fmt: skip


def in_use(db: Database, tags: Mapping[int, Tag]) -> list[Example]:
    return _examples(
        db.execute(f"{_COLUMNS} {_DECIDED} WHERE d.verdict NOTNULL AND state != 'retired'"), tags
    )


def of_tags(db: Database, tag_ids: Iterable[int], tags: Mapping[int, Tag]) -> list[Example]:
    """The newest first, retired ones included."""
    sql = f"""{_COLUMNS} {_DECIDED} WHERE d.verdict NOTNULL AND d.tag_id IN (SELECT value FROM json_each(?))
              ORDER BY r.id DESC"""
    return _examples(db.execute(sql, [listed(tag_ids)]), tags)


def against_the_tagger(db: Database) -> Iterable[tuple[int, int, Verdict, bool]]:
    """Each decision's feedback id, tag id and verdict, and whether the feedback's latest run predicted that tag.

    Without a run, the reviews say what was predicted. If they name nothing, no tagger has seen the feedback.
    """
    return db.execute(
        """WITH decided AS (
               SELECT d.feedback_id, d.tag_id, d.verdict, added,
                      (SELECT max(run_id) FROM cases WHERE feedback_id = d.feedback_id) AS run
               FROM decisions AS d JOIN reviews ON reviews.id = review_id WHERE d.verdict NOTNULL)
           SELECT feedback_id, tag_id, verdict, iif(run IS NULL, NOT added, EXISTS (
               SELECT 1 FROM predictions WHERE run_id = run AND feedback_id = d.feedback_id AND tag_id = d.tag_id))
           FROM decided AS d
           WHERE run NOTNULL OR EXISTS (SELECT 1 FROM reviews WHERE feedback_id = d.feedback_id AND NOT added)"""
    )


def reasons(db: Database, tag_id: int | None = None) -> list[GivenReason]:
    """Those of the current, undisputed reviews, the newest first."""
    found = db.execute(
        """SELECT reason, d.tag_id, d.feedback_id FROM decisions AS d, json_each(current)
           CROSS JOIN reviews ON reviews.id = value
           WHERE d.tag_id = coalesce(?, d.tag_id) AND d.verdict NOTNULL AND reason != '' ORDER BY reviews.id DESC""",
        [tag_id],
    )
    return [GivenReason(*row) for row in found]


def outside_runs(db: Database, tags: Mapping[int, Tag]) -> tuple[list[Case], float]:
    """Reviewed feedback that is in no run, newest first, with its predicted or right tags. Then the share confirmed."""
    found: dict[tuple[int, str], list[Tag]] = defaultdict(list)
    right = []
    for feedback_id, text, tag_id, verdict in db.execute(
        """SELECT d.feedback_id, text, d.tag_id, d.verdict
           FROM decisions AS d JOIN reviews AS r ON r.id = review_id JOIN feedback ON feedback.id = d.feedback_id
           WHERE d.verdict NOTNULL AND state != 'retired'
             AND (NOT added OR d.feedback_id IN (SELECT feedback_id FROM standing_complete_reviews))
             AND NOT EXISTS (SELECT 1 FROM rows WHERE feedback_id = d.feedback_id)
           ORDER BY d.feedback_id DESC, d.tag_id"""
    ):
        if tag_id in tags:
            found[feedback_id, text].append(tags[tag_id])
            right.append(verdict == "yes")
    cases = [Case(text, tuple(predicted), id) for (id, text), predicted in found.items()]
    return cases, sum(right) / max(len(right), 1)


def search(
    db: Database,
    shelf: Shelf,
    text: str = "",
    tag_id: int | None = None,
    verdict: Verdict | None = None,
    limit: int = 500,
) -> tuple[list[Example], int]:
    """The newest matches, and how many there are in all."""
    source = f"""{_DECIDED}
                 WHERE d.verdict = coalesce(:verdict, d.verdict) AND d.tag_id = coalesce(:tag, d.tag_id)
                   AND {_SHELVES[shelf]} AND text || ' ' || reason GLOB :text"""
    values = {"text": containing(text), "tag": tag_id, "verdict": verdict, "limit": limit}
    found = _examples(
        db.execute(f"{_COLUMNS} {source} ORDER BY r.id DESC LIMIT :limit", values), tags_by_id(db)
    )
    return found, db.execute(f"SELECT count(*) {source}", values).fetchone()[0]


def by_ids(db: Database, review_ids: Iterable[int]) -> list[Example]:
    """Examples as they were when a judge saw them, in the order asked for. Erased ones are left out."""
    found = db.execute(
        f"""{_COLUMNS} FROM json_each(?) AS wanted CROSS JOIN reviews AS r ON r.id = wanted.value {_JOINS}
            LEFT JOIN decisions AS d ON d.feedback_id = r.feedback_id AND d.tag_id = r.tag_id ORDER BY wanted.key""",
        [listed(review_ids)],
    )
    return _examples(found, tags_by_id(db))


def coverage(db: Database) -> dict[int, tuple[int, int]]:
    """The number of yes and of no examples in use, by tag."""
    found = db.execute(
        """SELECT tag_id, sum(verdict = 'yes'), sum(verdict = 'no') FROM decisions
           WHERE verdict NOTNULL AND state != 'retired' GROUP BY tag_id"""
    )
    return {tag_id: (yes, no) for tag_id, yes, no in found}


def disputed(db: Database) -> list[tuple[int, int]]:
    return db.execute("SELECT feedback_id, tag_id FROM decisions WHERE verdict IS NULL").fetchall()


def aftermaths(db: Database) -> dict[int, Aftermath]:
    """By example. An example keeps its record through edits, and a verdict counts once however often it is judged."""
    found = db.execute(
        """SELECT example, sum(agreed), sum(NOT agreed) FROM (
               SELECT source.review_id AS example, max(j.id), j.verdict = d.verdict AS agreed
               FROM decisions AS d
               CROSS JOIN judgements AS j ON j.feedback_id = d.feedback_id AND j.tag_id = d.tag_id
               CROSS JOIN json_each(j.examples) AS seen
               CROSS JOIN reviews AS r ON r.id = seen.value AND r.tag_id = j.tag_id
               CROSS JOIN decisions AS source ON source.feedback_id = r.feedback_id AND source.tag_id = r.tag_id
               WHERE d.verdict NOTNULL AND j.verdict NOTNULL AND source.verdict = r.verdict
               GROUP BY source.review_id, d.feedback_id)
           GROUP BY example"""
    )
    return {example: Aftermath(agreed, overrode) for example, agreed, overrode in found}


def shown_to(db: Database, feedback_id: int, tag_id: int) -> list[tuple[str, Verdict, Verdict | None]]:
    """The verdicts on its tag that saw this example: the feedback, the judge's verdict and the people's."""
    found = db.execute(
        """SELECT text, j.verdict, d.verdict, max(j.id) FROM judgements AS j
           JOIN feedback ON feedback.id = j.feedback_id
           LEFT JOIN decisions AS d ON d.feedback_id = j.feedback_id AND d.tag_id = j.tag_id
           WHERE j.tag_id = ?2 AND j.verdict NOTNULL AND EXISTS (
               SELECT 1 FROM json_each(j.examples)
               WHERE value IN (SELECT id FROM reviews WHERE feedback_id = ?1 AND tag_id = ?2))
           GROUP BY j.feedback_id ORDER BY d.verdict IS NULL, 4 DESC""",
        [feedback_id, tag_id],
    )
    return [(text, judge, person) for text, judge, person, _id in found]


def disputes(db: Database, limit: int = 50) -> list[list[Example]]:
    """The current reviews of each disputed tag."""
    found = db.execute("SELECT current FROM decisions WHERE verdict IS NULL LIMIT ?", [limit]).fetchall()
    sides = by_ids(db, (id for (ids,) in found for id in json.loads(ids)))
    return [list(each) for _pair, each in groupby(sides, lambda side: (side.feedback_id, side.tag.id))]
