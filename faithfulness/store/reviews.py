"""Append-only reviews, and the decisions that are derived from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from faithfulness.decisions import SavedReview, current_reviews, decide
from faithfulness.domain import ExampleState, Replaces, Review, Verdict
from faithfulness.store import complete_reviews, settings, tags
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.database import listed, now, one

Pair = tuple[int, int]
"""A feedback's id and a tag's."""

_STATE = "coalesce((SELECT state FROM curations WHERE review_id = reviews.id ORDER BY id DESC), 'active')"
_COLUMNS = f"""reviews.id, action, reviews.feedback_id, reviews.tag_id, reviews.tag_revision, reviewer,
              reviews.verdict, reason, statement, added, override, replaces, reviews.created_at,
              action IN (SELECT action FROM undos), reviews.blind, {_STATE}, lineage, withdraws, stated_at"""
_INSERT = """INSERT INTO reviews (action, feedback_id, tag_id, tag_revision, reviewer, verdict, reason, statement,
                                  added, override, replaces, created_at, blind, lineage, withdraws, stated_at)"""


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
    blind: bool = False
    seen: Collection[int] | None = None
    """The ids of the reviews of this tag that were on screen, if a page showed it. `reviewing.save` reads this."""
    withdraws: bool = False
    outdated: bool = False
    stated_at: str = ""


def append(
    db: Database,
    action: str,
    new: Sequence[NewReview],
    run_id: int | None = None,
    complete: Sequence[NewCompleteReview] = (),
) -> bool:
    """Save reviews as one action, with the word that some feedback has no other tags.

    False if this action was saved before.
    A review overrides if it differs from the judge of this run, or of the latest. With no judgement, it says so itself.
    One that repeats a blind verdict is blind too, so that confirming a row takes nothing from an audit.
    """
    if not db.execute("INSERT OR IGNORE INTO actions VALUES (?)", [action]).rowcount:
        return False
    shared = {"action": action, "run_id": run_id, "now": now()}
    db.conn.executemany(
        f"""{_INSERT}
            SELECT :action, :feedback_id, id, iif(:outdated, -1, revision),
                   :reviewer, :verdict, :reason, :statement, :added,
                   coalesce((SELECT verdict != :verdict FROM judgements JOIN tags AS judged ON judged.id = tag_id
                             WHERE feedback_id = :feedback_id AND tags.id IN (tag_id, judged.merged_into)
                               AND verdict NOTNULL
                             ORDER BY run_id IS :run_id DESC, judgements.id DESC), :override, 0),
                   :replaces, iif(:time = '', :now, min(:time, :now)),
                   :blind OR EXISTS (SELECT 1 FROM decisions WHERE feedback_id = :feedback_id AND tag_id = tags.id
                                                               AND verdict = :verdict AND blind),
                   '', :withdraws, :stated_at
            FROM tags
            WHERE id = (SELECT coalesce(merged_into, id) FROM tags WHERE id = :tag_id)
              AND EXISTS (SELECT 1 FROM feedback WHERE id = :feedback_id)""",
        (review._asdict() | shared for review in new),
    )
    complete_reviews.add(db, action, complete)
    settings.advance(db, "reviews", len(complete))
    touched = _feedback_of(db, action)
    _derive(db, {*complete_reviews.spell_out(db, touched), *_pairs_of(db, action)}, touched)
    return True


def undo(db: Database, action: str) -> None:
    added = db.execute(
        "INSERT OR IGNORE INTO undos SELECT token, ? FROM actions WHERE token = ?", [now(), action]
    )
    if added.rowcount:
        settings.advance(db, "reviews")
        _derive(db, _pairs_of(db, action), _feedback_of(db, action))


def apply_to_run(db: Database, run_id: int) -> None:
    """Let earlier reviews decide what they can of a new run."""
    known = db.execute(
        """SELECT feedback_id FROM (SELECT feedback_id FROM decisions UNION SELECT feedback_id FROM complete_reviews)
           CROSS JOIN cases USING (feedback_id) WHERE run_id = ?""",
        [run_id],
    )
    apply_to(db, [id for (id,) in known])


def apply_to(db: Database, feedback_ids: Collection[int]) -> None:
    """Let earlier reviews decide what they can of these feedback, which have new predicted tags."""
    _derive(db, complete_reviews.spell_out(db, feedback_ids), feedback_ids)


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
    for *said, added, override, time, state, replaces, blind, outdated in db.execute(
        f"""SELECT text, name, reviews.verdict, reason, reviewer, statement, added, override, created_at,
                  {_STATE}, iif(lineage = '', replaces, 'none'), reviews.blind, reviews.tag_revision < revision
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
            bool(blind),
            bool(outdated),
        )


def curate(db: Database, states: Iterable[tuple[int, ExampleState]]) -> int:
    """Pin, retire or restore the example that each review id stands for, unless that review has been replaced.

    Returns how many that changed.
    """
    time, pairs = now(), set()
    for review_id, state in states:
        for *pair, standing in db.execute(
            """SELECT feedback_id, tag_id, current FROM reviews JOIN decisions USING (feedback_id, tag_id)
               WHERE id = ?1 AND state != ?2 AND ?1 IN (SELECT value FROM json_each(current))""",
            [review_id, state],
        ).fetchall():
            db.execute(
                "INSERT INTO curations SELECT NULL, value, ?, ? FROM json_each(?)", [state, time, standing]
            )
            pairs.add((pair[0], pair[1]))
    _derive(db, pairs)
    return len(pairs)


def merge_tag(db: Database, source_id: int, target_id: int) -> None:
    """Carry the source's history over to the target, where it stands beside the target's own."""
    carried = db.execute(
        f"""SELECT id, feedback_id, {_STATE} FROM reviews
            WHERE tag_id = ? AND action NOT IN (SELECT action FROM undos) ORDER BY id""",
        [source_id],
    ).fetchall()
    for id, _feedback, state in carried:
        [(copy_id,)] = db.execute(
            f"""{_INSERT}
                SELECT action, feedback_id, :target, {tags.REVISION_AFTER_MERGE}, reviewer, verdict, reason, statement,
                       added, override, replaces, created_at, blind, :source || '/' || lineage, withdraws, stated_at
                FROM reviews WHERE id = :id RETURNING id""",
            {"source": source_id, "target": target_id, "id": id},
        )
        if state != "active":
            db.execute("INSERT INTO curations VALUES (NULL, ?, ?, ?)", [copy_id, state, now()])
    db.execute("DELETE FROM decisions WHERE tag_id = ?", [source_id])
    touched = {feedback_id for _id, feedback_id, _state in carried}
    _derive(db, {*complete_reviews.spell_out(db, touched), *((id, target_id) for id in touched)})


def mark_reviewed(db: Database, feedback_ids: Iterable[int]) -> None:
    """Bring `cases.reviewed` up to date, in every run that holds these feedback.

    An untagged case is reviewed once people have given it a tag, or have said that it has none.
    """
    db.execute(
        """UPDATE cases SET reviewed = NOT EXISTS (
               SELECT 1 FROM predictions LEFT JOIN decisions USING (feedback_id, tag_id)
               WHERE run_id = cases.run_id AND predictions.feedback_id = cases.feedback_id AND review_id IS NULL)
               AND (EXISTS (SELECT 1 FROM predictions WHERE run_id = cases.run_id AND feedback_id = cases.feedback_id)
                    OR EXISTS (SELECT 1 FROM decisions WHERE feedback_id = cases.feedback_id AND verdict = 'yes')
                    OR EXISTS (SELECT 1 FROM standing_complete_reviews WHERE feedback_id = cases.feedback_id))
           WHERE feedback_id IN (SELECT value FROM json_each(?))""",
        [listed(feedback_ids)],
    )


def predicted(db: Database, feedback_ids: Iterable[int]) -> set[Pair]:
    """What any run's tagger has predicted for these feedback."""
    sql = """SELECT feedback_id, tag_id FROM cases CROSS JOIN predictions USING (run_id, feedback_id)
             WHERE cases.feedback_id IN (SELECT value FROM json_each(?))"""
    return set(db.execute(sql, [listed(feedback_ids)]))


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


def count_by(db: Database, reviewer: str) -> int:
    return one(
        db,
        """SELECT count(*) FROM (SELECT action, feedback_id FROM reviews WHERE reviewer = ?1
                                 UNION SELECT action, feedback_id FROM complete_reviews WHERE reviewer = ?1)
           WHERE action NOT IN (SELECT action FROM undos)""",
        reviewer,
    )


def size_of(db: Database, action: str) -> int:
    """How many reviews undoing it would take back, without the copies that merges made."""
    return one(
        db, "SELECT count(*) FROM reviews WHERE action = ? AND replaces != 'none' AND lineage = ''", action
    )


def rename_reviewer(db: Database, old: str, new: str) -> None:
    db.execute("UPDATE complete_reviews SET reviewer = ? WHERE reviewer = ?", [new, old])
    moved = db.execute(
        "UPDATE reviews SET reviewer = ? WHERE reviewer = ? RETURNING feedback_id, tag_id", [new, old]
    ).fetchall()
    live = tags.by_id(db)
    _derive(db, {(feedback_id, tag_id) for feedback_id, tag_id in moved if tag_id in live})


def _pairs_of(db: Database, action: str) -> list[Pair]:
    return db.execute(
        """SELECT DISTINCT feedback_id, tag_id FROM reviews JOIN tags ON tags.id = tag_id
           WHERE action = ? AND merged_into IS NULL""",
        [action],
    ).fetchall()


def _feedback_of(db: Database, action: str) -> list[int]:
    sql = """SELECT feedback_id FROM reviews WHERE action = ?1
             UNION SELECT feedback_id FROM complete_reviews WHERE action = ?1"""
    return [id for (id,) in db.execute(sql, [action])]


def _derive(db: Database, pairs: Collection[Pair], touched: Collection[int] = ()) -> None:
    """`touched` is other feedback whose cases may have become reviewed, or ceased to be."""
    feedback_ids = {feedback_id for feedback_id, _tag in pairs}
    saved = history(db, feedback_ids)
    for pair in pairs:
        decision = decide(current_reviews(saved[pair]))
        if decision is None:
            db.conn.execute("DELETE FROM decisions WHERE feedback_id = ? AND tag_id = ?", pair)
            continue
        db.conn.execute(
            "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *pair,
                decision.verdict,
                decision.lead.id,
                listed(review.id for review in decision.reviews),
                max(review.tag_revision for review in decision.reviews),
                decision.state,
                decision.blind,
            ],
        )
    mark_reviewed(db, {*feedback_ids, *touched})
    settings.advance(db, "reviews", len(pairs))
