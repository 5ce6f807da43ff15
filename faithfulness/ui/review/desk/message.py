"""What the desk in the browser sends."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from faithfulness.review.desk import Sitting
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.reviews import NewReview


class Step(NamedTuple):
    """Reviews to save as one action, or the token of an action to undo."""

    token: str
    run_id: int | None
    reviews: Sequence[NewReview]
    complete: Sequence[NewCompleteReview]
    undoes: str | None


class Override(NamedTuple):
    """What the reviewer has just overridden, and so may want to settle on similar rows."""

    token: str
    feedback: int
    tag: int


class Message(NamedTuple):
    sitting: Sitting
    sent_at: float = 0
    steps: Sequence[Step] = ()
    on_screen: int | None = None
    override: Override | None = None

    @classmethod
    def read(cls, sent: Mapping[str, Any] | None, reviewer: str) -> Self:
        if not sent:
            return cls(Sitting(reviewer))
        override = sent["override"]
        return cls(
            Sitting(reviewer, sent["confirmed"], sent["skipped"], sent["open"], sent["idle"] / 1000),
            sent["sentAt"],
            [_step(step, reviewer) for step in sent["steps"]],
            sent["onScreen"],
            override and Override(override["token"], override["feedback"], override["tag"]),
        )


def _step(sent: Mapping[str, Any], reviewer: str) -> Step:
    # Dated when it was made, so that one which arrives late cannot replace a newer review.
    made = datetime.fromtimestamp(sent["time"] / 1000, UTC).isoformat(timespec="microseconds")
    blind = sent.get("blind", False)
    reviews = [
        NewReview(
            review["feedback"],
            review["tag"],
            reviewer,
            review["verdict"],
            review.get("reason", "").strip(),
            review.get("statement", ""),
            review.get("added", False),
            time=made,
            blind=blind,
            seen=review.get("seen"),
            withdraws=review.get("withdraws", False),
        )
        for review in sent.get("reviews", ())
    ]
    complete = [
        NewCompleteReview(id, reviewer, blind, made, sent["lastTag"]) for id in sent.get("complete", ())
    ]
    return Step(sent["token"], sent.get("run"), reviews, complete, sent.get("undoes"))
