"""People's word that a feedback has no other tags. `reviews.append` saves it with the reviews of its right tags."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.domain import Case, CompleteReview, RightTags, Tag
from faithfulness.store.database import listed, now


class NewCompleteReview(NamedTuple):
    feedback_id: int
    reviewer: str
    blind: bool = False
    time: str = ""
    last_tag_id: int | None = None
    """By default, it covers the whole list as it is now."""


class SavedCompleteReview(NamedTuple):
    reviewer: str
    time: str
    action: str


def add(db: Database, action: str, new: Iterable[NewCompleteReview]) -> None:
    db.conn.executemany(
        """INSERT INTO complete_reviews (action, feedback_id, reviewer, last_tag_id, blind, created_at)
           SELECT :action, id, :reviewer, coalesce(:last_tag_id, (SELECT max(id) FROM tags), 0), :blind,
                  iif(:time = '', :now, min(:time, :now))
           FROM feedback WHERE id = :feedback_id""",
        (review._asdict() | {"action": action, "now": now()} for review in new),
    )


def spell_out(db: Database, feedback_ids: Iterable[int]) -> list[tuple[int, int]]:
    """Write down each "no" that a complete review implies, once a tagger or a person has raised that tag.

    From then on it is a review like any other: it wins, teaches, can be disputed, and is undone with its action.
    Returns the feedback id and tag id of each.
    """
    return db.execute(
        """INSERT INTO reviews (action, feedback_id, tag_id, tag_revision, reviewer, verdict, reason, statement,
                                added, override, replaces, blind, created_at)
           SELECT action, c.feedback_id, tags.id, revision - (c.id <= redefined_after), reviewer, 'no', '', '', 0,
                  coalesce((SELECT verdict = 'yes' FROM judgements
                            WHERE feedback_id = c.feedback_id AND tag_id = tags.id AND verdict NOTNULL
                            ORDER BY id DESC), 0),
                  'own', blind, created_at
           FROM standing_complete_reviews AS c JOIN tags ON tags.id IN (
               SELECT tag_id FROM cases CROSS JOIN predictions USING (run_id, feedback_id)
               WHERE cases.feedback_id = c.feedback_id
               UNION SELECT tag_id FROM (
                   SELECT tag_id, withdraws, max(id) FROM reviews
                   WHERE feedback_id = c.feedback_id AND action NOT IN (SELECT action FROM undos)
                   GROUP BY tag_id, reviewer)
               WHERE NOT withdraws)
           WHERE c.feedback_id IN (SELECT value FROM json_each(?)) AND tags.id <= last_tag_id AND merged_into IS NULL
             AND NOT EXISTS (SELECT 1 FROM reviews INDEXED BY reviews_by_case
                             WHERE feedback_id = c.feedback_id AND tag_id = tags.id AND action = c.action)
           ORDER BY c.id, tags.id RETURNING feedback_id, tag_id""",
        [listed(feedback_ids)],
    ).fetchall()


def of_feedback(db: Database, feedback_ids: Iterable[int]) -> dict[int, list[SavedCompleteReview]]:
    """Those not undone."""
    found = defaultdict(list)
    for id, *saved in db.execute(
        """SELECT feedback_id, reviewer, created_at, action FROM standing_complete_reviews
           WHERE feedback_id IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [listed(feedback_ids)],
    ):
        found[id].append(SavedCompleteReview(*saved))
    return dict(found)


def current(db: Database, tags: Mapping[int, Tag]) -> Iterator[RightTags]:
    """Each reviewer's latest, with the tags now agreed on and their own side of any dispute."""
    for text, right, reviewer, time, blind, last_tag_id in db.execute(
        """SELECT text, (SELECT json_group_array(tag_id) FROM decisions
                         WHERE feedback_id = c.feedback_id AND (verdict = 'yes' OR EXISTS (
                             SELECT 1 FROM json_each(current) JOIN reviews ON reviews.id = value
                             WHERE reviews.verdict = 'yes' AND reviews.reviewer = c.reviewer))),
                  reviewer, max(created_at), max(blind), max(last_tag_id)
           FROM standing_complete_reviews AS c JOIN feedback ON feedback.id = c.feedback_id
           GROUP BY c.feedback_id, reviewer"""
    ):
        later = tuple(tag.name for id, tag in tags.items() if id > last_tag_id)
        names = tuple(tags[id].name for id in json.loads(right))
        yield RightTags(text, names, reviewer, time, bool(blind), later)


def covered(db: Database, *, blind: bool = False) -> dict[int, int]:
    """The last tag id that each completely reviewed feedback was reviewed against. A dispute suspends that."""
    return dict(
        db.execute(
            """SELECT feedback_id, max(last_tag_id) FROM standing_complete_reviews AS c
               WHERE blind >= ? AND NOT EXISTS (
                   SELECT 1 FROM decisions WHERE feedback_id = c.feedback_id AND verdict IS NULL)
               GROUP BY feedback_id""",
            [blind],
        )
    )


def version(db: Database) -> tuple[int, int | None]:
    """Changes when a run that holds such feedback comes or goes, and so what its tagger last predicted."""
    count, last_run_id = db.execute(
        "SELECT count(*), max(run_id) FROM complete_reviews CROSS JOIN cases USING (feedback_id)"
    ).fetchone()
    return count, last_run_id


def in_use(db: Database, tags: Mapping[int, Tag]) -> list[CompleteReview]:
    """Those that a judge may learn from: not one with a retired example."""
    last_tag = covered(db)
    wanted = [listed(last_tag)]
    right, predicted, retired = defaultdict(list), defaultdict(list), set()
    for id, tag_id, verdict, state in db.execute(
        "SELECT feedback_id, tag_id, verdict, state FROM json_each(?) CROSS JOIN decisions ON feedback_id = value",
        wanted,
    ):
        if state == "retired":
            retired.add(id)
        elif verdict == "yes":
            right[id].append(tags[tag_id])
    confidence: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for id, tag_id, sure in db.execute(
        """SELECT feedback_id, tag_id, confidence FROM json_each(?) CROSS JOIN predictions
           ON feedback_id = value AND run_id = (SELECT max(run_id) FROM cases WHERE feedback_id = value)
           ORDER BY position""",
        wanted,
    ):
        predicted[id].append(tags[tag_id])
        if sure is not None:
            confidence[id][tags[tag_id].name] = sure
    return [
        CompleteReview(Case(text, tuple(predicted[id]), id, confidence[id]), tuple(right[id]), last_tag[id])
        for id, text in db.execute(
            "SELECT feedback.id, text FROM json_each(?) CROSS JOIN feedback ON feedback.id = value", wanted
        )
        if id not in retired
    ]
