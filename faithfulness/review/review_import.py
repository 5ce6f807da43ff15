"""Reviews from a file. Importing one twice changes nothing."""

from collections.abc import Sequence
from uuid import uuid4

from faithfulness.decisions import SavedReview, current_reviews
from faithfulness.domain import Review
from faithfulness.project import Project
from faithfulness.store import Database, feedback, reviews, tags
from faithfulness.store.reviews import NewReview, Pair

_IMPORT = "import "


def import_reviews(project: Project, given: Sequence[Review]) -> int:
    """Returns how many were new."""
    with project.writing() as db:
        tag_ids = tags.add(db, (review.tag for review in given))
        stored = feedback.add(db, (review.feedback for review in given))
        paired = [((stored[review.feedback][0], tag_ids[review.tag]), review) for review in given]
        saved = reviews.history(db, {pair[0] for pair, _review in paired})
        # Only a reviewer's last word says whether the file has news. Their earlier ones go into the history with it.
        last_words = {(pair, r.reviewer, r.time): r for pair, r in paired}
        news = {key for key, review in last_words.items() if not _known(review, saved.get(key[0], []))}
        new = [(pair, r) for pair, r in paired if (pair, r.reviewer, r.time) in news]
        reviews.append(db, _IMPORT + uuid4().hex, [_to_save(pair, review) for pair, review in new])
        # An old export must not restore what has been retired since.
        _set_states(db, new + [(pair, review) for pair, review in paired if review.state != "active"])
    return len(new)


def _to_save(pair: Pair, r: Review) -> NewReview:
    return NewReview(
        *pair, r.reviewer, r.verdict, r.reason, r.statement, r.added, r.override, r.replaces, r.time, r.blind
    )


def _known(review: Review, history: Sequence[SavedReview]) -> bool:
    """One without a time counts as made now, so it may repeat an earlier file's, but not over a later correction."""
    own = [other for other in current_reviews(history) if other.reviewer == review.reviewer]
    last_said_by_a_file = bool(own) and all(other.action.startswith(_IMPORT) for other in own)
    return _among(review, own if last_said_by_a_file and not review.time else history)


def _among(review: Review, saved: Sequence[SavedReview]) -> bool:
    return any(
        (other.reviewer, other.verdict, other.reason) == (review.reviewer, review.verdict, review.reason)
        and review.time in ("", other.time)
        and not other.undone
        for other in saved
    )


def _set_states(db: Database, paired: Sequence[tuple[Pair, Review]]) -> None:
    """A state comes only with a review that now counts."""
    stated = [(pair, review, review.state) for pair, review in paired if review.state]
    saved = reviews.history(db, {pair[0] for pair, _review, _state in stated})
    reviews.curate(
        db,
        (
            (each.id, state)
            for pair, r, state in stated
            for each in current_reviews(saved[pair])
            if _among(r, [each])
        ),
    )
