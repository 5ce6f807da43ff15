"""Append-only reviews, and the decisions that are derived from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.decisions import SavedReview, current_reviews, decide
from faithfulness.domain import ExampleState, Replaces, Review, Verdict
from faithfulness.store import settings, tags
from faithfulness.store.database import listed, now, one

Pair = tuple[int, int]
"""A feedback's id and a tag's."""

_COLUMNS = """reviews.id, action, reviews.feedback_id, reviews.tag_id, reviews.tag_revision, reviewer,
              reviews.verdict, reason, statement, added, override, replaces, reviews.created_at,
              action IN (SELECT action FROM undos)"""
_INSERT = """INSERT INTO reviews (action, feedback_id, tag_id, tag_revision, reviewer, verdict, reason, statement,
                                  added, override, replaces, created_at)"""


class NewReview(NamedTuple):
    feedback_id: int
    tag_id: int
    reviewer: str
    verdict: Verdict
    reason: str = ""
    statement: str = ""
    added: bool = False
    override: bool | None = None
    replaces: Replaces = "own"
    time: str = ""


def append(db: Database, action: str, new: Sequence[NewReview], run_id: int | None = None) -> bool:
    """Save reviews as one action. False if this action was saved before.

    A review overrides if it differs from the judge of this run, or of the latest. With no judgement, it says so itself.
    """
    if not db.execute("INSERT OR IGNORE INTO actions VALUES (?)", [action]).rowcount:
        return False
    shared = {"action": action, "run_id": run_id, "now": now()}
    db.conn.executemany(
        f"""{_INSERT}
            SELECT :action, :feedback_id, id, revision, :reviewer, :verdict, :reason, :statement, :added,
                   coalesce((SELECT verdict != :verdict FROM judgements JOIN tags AS judged ON judged.id = tag_id
                             WHERE feedback_id = :feedback_id AND tags.id IN (tag_id, judged.merged_into)
                               AND verdict NOTNULL
                             ORDER BY run_id IS :run_id DESC, judgements.id DESC), :override, 0),
                   :replaces, iif(:time = '', :now, min(:time, :now))
            FROM tags
            WHERE id = (SELECT coalesce(merged_into, id) FROM tags WHERE id = :tag_id)
              AND EXISTS (SELECT 1 FROM feedback WHERE id = :feedback_id)""",
        (review._asdict() | shared for review in new),
    )
    _derive(db, _pairs_of(db, action))
    return True


def undo(db: Database, action: str) -> None:
    added = db.execute(
        "INSERT OR IGNORE INTO undos SELECT token, ? FROM actions WHERE token = ?", [now(), action]
    )
    if added.rowcount:
        _derive(db, _pairs_of(db, action))


def history(db: Database, feedback_ids: Iterable[int]) -> dict[Pair, list[SavedReview]]:
    """Every review of these feedback, replaced and undone ones too, in the order they were saved."""
    found = defaultdict(list)
    for row in db.execute(
        f"SELECT {_COLUMNS} FROM reviews WHERE feedback_id IN (SELECT value FROM json_each(?)) ORDER BY id",
        [listed(feedback_ids)],
    ):
        review = SavedReview(*row)
        found[review.feedback_id, review.tag_id].append(review)
    return dict(found)


def current(db: Database, *, examples_only: bool = False) -> Iterable[Review]:
    """The current reviews, both sides of a dispute included; or only the one that speaks for each example."""
    for *said, added, override, time, state, replaces in db.execute(
        """SELECT text, name, reviews.verdict, reason, reviewer, statement, added, override, created_at,
                  state, replaces
           FROM decisions, json_each(current)
           JOIN reviews ON reviews.id = value
           JOIN feedback ON feedback.id = decisions.feedback_id
           JOIN tags ON tags.id = decisions.tag_id
           WHERE NOT ? OR (decisions.verdict NOTNULL AND review_id = reviews.id)
           ORDER BY decisions.feedback_id, decisions.tag_id, reviews.id""",
        [examples_only],
    ):
        text, tag, verdict, reason, reviewer, statement = said
        yield Review(
            text,
            tag,
            verdict,
            reason,
            reviewer,
            statement,
            bool(added),
            bool(override),
            time,
            state,
            replaces,
        )


def set_states(db: Database, states: Iterable[tuple[Pair, ExampleState]]) -> None:
    changed = db.conn.executemany(
        "UPDATE decisions SET state = ?1 WHERE feedback_id = ?2 AND tag_id = ?3 AND state != ?1",
        ((state, *pair) for pair, state in states),
    )
    settings.advance(db, "reviews", max(changed.rowcount, 0))


def merge_tag(db: Database, source_id: int, target_id: int) -> None:
    """Carry the source's current reviews over to the target, where they stand beside its own."""
    db.execute(
        f"""{_INSERT}
            SELECT action, feedback_id, :target, {tags.REVISION_AFTER_MERGE}, reviewer, verdict, reason, statement,
                   added, override, 'none', created_at
            FROM reviews WHERE id IN (SELECT value FROM decisions, json_each(current) WHERE tag_id = :source)
            ORDER BY id""",
        {"source": source_id, "target": target_id},
    )
    moved = db.execute(
        "DELETE FROM decisions WHERE tag_id = ? RETURNING feedback_id, state", [source_id]
    ).fetchall()
    _derive(db, [(feedback_id, target_id) for feedback_id, _state in moved])
    set_states(db, (((feedback_id, target_id), state) for feedback_id, state in moved if state != "active"))


def mark_reviewed(db: Database, feedback_ids: Iterable[int]) -> None:
    """Bring `cases.reviewed` up to date, in every run that holds these feedback."""
    db.execute(
        """UPDATE cases SET reviewed = NOT EXISTS (
               SELECT 1 FROM predictions LEFT JOIN decisions USING (feedback_id, tag_id)
               WHERE run_id = cases.run_id AND predictions.feedback_id = cases.feedback_id AND review_id IS NULL)
           WHERE feedback_id IN (SELECT value FROM json_each(?))""",
        [listed(feedback_ids)],
    )


def outdated_count(db: Database) -> int:
    """How many decisions were made under an earlier definition of their tag."""
    return one(
        db, "SELECT count(*) FROM decisions JOIN tags ON tags.id = tag_id WHERE tag_revision < revision"
    )


def reviewers_of(db: Database, feedback_ids: Iterable[int | None]) -> list[str]:
    found = db.execute(
        """SELECT DISTINCT reviewer FROM decisions JOIN reviews ON reviews.id = review_id
           WHERE decisions.feedback_id IN (SELECT value FROM json_each(?)) ORDER BY reviewer""",
        [listed(feedback_ids)],
    )
    return [reviewer for (reviewer,) in found]


def _pairs_of(db: Database, action: str) -> list[Pair]:
    return db.execute(
        """SELECT DISTINCT feedback_id, tag_id FROM reviews JOIN tags ON tags.id = tag_id
           WHERE action = ? AND merged_into IS NULL""",
        [action],
    ).fetchall()


def _derive(db: Database, pairs: Sequence[Pair]) -> None:
    feedback_ids = {feedback_id for feedback_id, _tag in pairs}
    saved = history(db, feedback_ids)
    for pair in pairs:
        decision = decide(current_reviews(saved[pair]))
        if decision is None:
            db.conn.execute("DELETE FROM decisions WHERE feedback_id = ? AND tag_id = ?", pair)
            continue
        db.conn.execute(
            """INSERT INTO decisions (feedback_id, tag_id, verdict, review_id, current, tag_revision)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT DO UPDATE SET verdict = ?3, review_id = ?4, current = ?5, tag_revision = ?6""",
            [
                *pair,
                decision.verdict,
                decision.lead.id,
                listed(review.id for review in decision.reviews),
                max(review.tag_revision for review in decision.reviews),
            ],
        )
    mark_reviewed(db, feedback_ids)
    settings.advance(db, "reviews", len(pairs))


def size_of(db: Database, action: str) -> int:
    return one(db, "SELECT count(*) FROM reviews WHERE action = ? AND replaces != 'none'", action)
