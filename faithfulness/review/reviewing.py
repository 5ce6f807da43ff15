"""Saving reviews, and a feedback's history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews, surprises
from faithfulness.domain import Review, RightTags, Verdict
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs.results import TagResult
from faithfulness.store import Database, complete_reviews, feedback, judgements, reviews, tags
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.reviews import NewReview


@dataclass(frozen=True, slots=True)
class Event:
    """A judgement or a review in a feedback's history."""

    time: str
    tag_id: int
    tag: str
    who: str
    """The reviewer, or the model. Empty for the local judge."""
    verdict: Verdict | None
    reason: str
    current: bool
    undone: bool = False
    withdraws: bool = False


class Stale(UserError):
    """What a page showed has changed since, so nothing was saved."""


def review_of(
    result: TagResult, feedback_id: int, reviewer: str, verdict: Verdict, reason: str = ""
) -> NewReview:
    """A verdict on a tag as a page showed it."""
    return NewReview(
        feedback_id, result.tag.id, reviewer, verdict, reason.strip(), result.statement, seen=shown(result)
    )


def shown(result: TagResult) -> list[int]:
    return [review.id for review in _current(result)]


def reviewers(result: TagResult) -> set[str]:
    return {review.reviewer for review in _current(result)}


def own_review(result: TagResult, reviewer: str) -> SavedReview | None:
    return next((review for review in reversed(_current(result)) if review.reviewer == reviewer), None)


def _current(result: TagResult) -> Sequence[SavedReview]:
    return result.decision.reviews if result.decision else ()


def save(project: Project, new: Sequence[NewReview], run_id: int | None = None) -> str:
    """Save reviews as one action, and return what `reviews.undo` takes."""
    with project.writing() as db:
        return record(db, new, run_id)


def record(
    db: Database,
    new: Sequence[NewReview],
    run_id: int | None = None,
    complete: Sequence[NewCompleteReview] = (),
    late_action: str = "",
) -> str:
    """Whoever decides a tag that was shown to them as disputed settles it. Raises `Stale` if that view is past.

    The desk sends its steps late, and names them so that repeating one is harmless. Its reviewer has moved on and
    cannot be asked again, so there a stale review is kept, and replaces only their own.
    """
    ids = {review.feedback_id for review in new}
    saved, stored, live = reviews.history(db, ids), feedback.texts(db, ids), tags.by_id(db)

    def placed(review: NewReview) -> NewReview:
        if review.seen is None:
            return review
        current = current_reviews(saved.get((review.feedback_id, review.tag_id), []))
        gone = review.feedback_id not in stored or review.tag_id not in live
        if not gone and not surprises(current, review.seen, review.reviewer, review.verdict):
            disputed = len({other.verdict for other in current if other.id in review.seen}) > 1
            return review._replace(replaces="all") if disputed else review
        if late_action:
            return review._replace(replaces="own")
        if gone:
            raise Stale(_("Nothing was saved: that feedback or tag has been deleted or merged."))
        raise Stale(_("Nothing was saved: this has been reviewed again since it was shown. Look once more."))

    action = late_action or uuid4().hex
    reviews.append(db, action, list(map(placed, new)), run_id, complete)
    return action


def history(project: Project, feedback_id: int) -> list[Event]:
    """Newest first."""
    with project.reading() as db:
        names, live = tags.names(db), tags.by_id(db)
        judged, reviewed = judgements.history(db, feedback_id), reviews.history(db, [feedback_id])
    latest = {j.tag_id: j for j in judged}
    events = [
        Event(
            j.time, j.tag_id, names[j.tag_id], j.model, j.verdict, j.reason or j.error, latest[j.tag_id] is j
        )
        for j in judged
    ]
    for (_feedback, tag_id), saved in reviewed.items():
        current = current_reviews(saved) if tag_id in live else []
        for r in saved:
            said = (r.reviewer, r.verdict, r.reason)
            events.append(Event(r.time, tag_id, names[tag_id], *said, r in current, r.undone, r.withdraws))
    return sorted(events, key=lambda event: event.time, reverse=True)


def exported(project: Project, *, examples_only: bool = False) -> Iterator[Review | RightTags]:
    """One at a time, from one view of the store."""
    with project.reading() as db:
        yield from reviews.current(db, examples_only=examples_only)
        yield from complete_reviews.current(db, tags.by_id(db))
