"""Saving reviews, and a feedback's history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews
from faithfulness.domain import Replaces, Review, RightTags, Verdict
from faithfulness.project import Project
from faithfulness.runs.results import TagResult
from faithfulness.store import complete_reviews, judgements, reviews, tags
from faithfulness.store.reviews import NewReview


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


def save(
    project: Project, new: Sequence[NewReview], run_id: int | None = None, action: str | None = None
) -> str:
    """Save reviews as one action, and return what `reviews.undo` takes. Saving the same action twice is harmless."""
    action = action or uuid4().hex
    with project.writing() as db:
        reviews.append(db, action, new, run_id)
    return action


def own_review(result: TagResult, reviewer: str) -> SavedReview | None:
    return (
        next((r for r in reversed(result.decision.reviews) if r.reviewer == reviewer), None)
        if result.decision
        else None
    )


def history(project: Project, feedback_id: int) -> list[Event]:
    """Newest first."""
    with project.reading() as db:
        names, live = tags.names(db), tags.by_id(db)
        judged, reviewed = judgements.history(db, feedback_id), reviews.history(db, [feedback_id])
    latest = {j.tag_id: j for j in judged}
    events = [
        Event(j.time, names[j.tag_id], True, j.model, j.verdict, j.reason or j.error, latest[j.tag_id] is j)
        for j in judged
    ]
    for (_feedback, tag_id), saved in reviewed.items():
        current = current_reviews(saved) if tag_id in live else []
        events += [
            Event(r.time, names[tag_id], False, r.reviewer, r.verdict, r.reason, r in current, r.undone)
            for r in saved
        ]
    return sorted(events, key=lambda event: event.time, reverse=True)


def exported(project: Project, *, examples_only: bool = False) -> Iterator[Review | RightTags]:
    """One at a time, from one view of the store."""
    with project.reading() as db:
        yield from reviews.current(db, examples_only=examples_only)
        yield from complete_reviews.current(db, tags.by_id(db))
