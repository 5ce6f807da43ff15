"""Saving, undoing, importing and exporting reviews."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews
from faithfulness.domain import Replaces, Review, Verdict
from faithfulness.store import Store, judgements, reviews, settings, tags
from faithfulness.store.reviews import NewReview
from faithfulness.usecases.results import TagResult


@dataclass(frozen=True, slots=True)
class Event:
    """A judgement or a review in a feedback's history."""

    time: str
    tag: str
    by_judge: bool
    who: str
    """The reviewer, or the model. Empty for the local judge."""
    verdict: Verdict | None
    reason: str
    current: bool
    undone: bool = False


def review_of(
    result: TagResult, feedback_id: int, reviewer: str, verdict: Verdict, reason: str = ""
) -> NewReview:
    """Whoever decides a tag that was shown to them as disputed settles it."""
    replaces: Replaces = "all" if result.disputed else "own"
    return NewReview(
        feedback_id, result.tag.id, reviewer, verdict, reason.strip(), result.statement, replaces=replaces
    )


def save(store: Store, new: Sequence[NewReview], run_id: int | None = None, action: str | None = None) -> str:
    """Save reviews as one action, and return what `undo` takes. Saving the same action twice is harmless."""
    action = action or uuid4().hex
    with store.writing() as db:
        reviews.append(db, action, new, run_id)
    return action


def undo(store: Store, action: str) -> None:
    with store.writing() as db:
        reviews.undo(db, action)


def own_review(result: TagResult, reviewer: str) -> SavedReview | None:
    return (
        next((r for r in reversed(result.decision.reviews) if r.reviewer == reviewer), None)
        if result.decision
        else None
    )


def history(store: Store, feedback_id: int) -> list[Event]:
    """Newest first."""
    with store.reading() as db:
        names, live = tags.names(db), tags.by_id(db)
        judged, reviewed = judgements.history(db, feedback_id), reviews.history(db, [feedback_id])
    latest = {j.tag_id: j for _model, j in judged}
    events = [
        Event(j.time, names[j.tag_id], True, model, j.verdict, j.reason or j.error, latest[j.tag_id] is j)
        for model, j in judged
    ]
    for (_feedback, tag_id), saved in reviewed.items():
        current = current_reviews(saved) if tag_id in live else []
        events += [
            Event(r.time, names[tag_id], False, r.reviewer, r.verdict, r.reason, r in current, r.undone)
            for r in saved
        ]
    return sorted(events, key=lambda event: event.time, reverse=True)


def current(store: Store, *, examples_only: bool = False) -> Iterator[Review]:
    with store.reading() as db:
        yield from reviews.current(db, examples_only=examples_only)


def identity(store: Store) -> str:
    """Tells one database from another, so that a browser's unsent reviews can only reach their own."""
    with store.reading() as db:
        return settings.revision(db).identity


def stands_alone(store: Store, review: SavedReview) -> bool:
    """Whether undoing this review would undo no other, as it would for one out of an import or a whole row."""
    with store.reading() as db:
        return reviews.size_of(db, review.action) == 1
