"""Which of the reviews of one tag of one feedback still count, and what they come to."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from faithfulness.domain import ExampleState, Replaces, Verdict


class SavedReview(NamedTuple):
    id: int
    action: str
    feedback_id: int
    tag_id: int
    tag_revision: int
    reviewer: str
    verdict: Verdict
    reason: str
    statement: str
    added: bool
    override: bool
    replaces: Replaces
    time: str
    undone: bool
    blind: bool
    state: ExampleState
    lineage: str
    """For a copy that a merge carried over, the tags that it came through."""
    withdraws: bool
    """It replaces as any other does, but gives no verdict of its own."""
    stated_at: str

    def concerns(self, other: "SavedReview") -> bool:
        """Reviews made on two tags stand side by side after those are merged."""
        return other.lineage.startswith(self.lineage)

    def covers(self, other: "SavedReview") -> bool:
        own = self.replaces == "own" and self.reviewer == other.reviewer
        return self.concerns(other) and (own or self.replaces == "all")


class Decision(NamedTuple):
    verdict: Verdict | None
    """None while the reviews disagree."""
    lead: SavedReview
    """The review that speaks for the others."""
    reviews: Sequence[SavedReview]

    @property
    def state(self) -> ExampleState:
        """Retired only while every review is, so that a later one teaches again."""
        return "pinned" if any(review.state == "pinned" for review in self.reviews) else self.lead.state

    @property
    def blind(self) -> bool:
        return any(review.blind for review in self.reviews)


def current_reviews(history: Iterable[SavedReview]) -> list[SavedReview]:
    """Replay reviews in the order they were saved. An older review never replaces a newer one."""
    standing: list[SavedReview] = []
    for review in history:
        if review.undone:
            continue
        newer = [other for other in standing if other.time > review.time]
        outdone = any(
            review.concerns(other) and (other.replaces == "all" or other.reviewer == review.reviewer)
            for other in newer
        )
        if review.replaces == "none" or not outdone:
            standing = [other for other in standing if other in newer or not review.covers(other)]
            standing.append(review)
    return [review for review in standing if not review.withdraws]


def surprises(current: Sequence[SavedReview], seen: Collection[int], reviewer: str, verdict: Verdict) -> bool:
    """Whether someone who was shown the reviews `seen` would overwrite or dispute one that they know nothing of."""
    shown = [review for review in current if review.id in seen]
    expected = {verdict, *(review.verdict for review in shown)}
    return len(shown) < len(seen) or any(
        review.verdict not in expected
        or (review.reviewer == reviewer and bool(review.reason) and review.id > max(seen, default=0))
        for review in current
    )


def decide(reviews: Sequence[SavedReview]) -> Decision | None:
    if not reviews:
        return None
    lead = max(reviews, key=lambda r: (r.state != "retired", bool(r.reason), r.time, r.id))
    agreed = all(review.verdict == lead.verdict for review in reviews)
    return Decision(lead.verdict if agreed else None, lead, reviews)
