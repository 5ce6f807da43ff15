"""Curating the examples."""

from collections import defaultdict
from collections.abc import Sequence

from faithfulness.domain import Case, Endpoint, ExampleState, Tag, Verdict
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.stats.agreement import seems_to_hurt
from faithfulness.store import Store, caches, examples, feedback, reviews, settings, tags
from faithfulness.store.examples import Listed, Outcome, Shelf
from faithfulness.store.reviews import NewReview
from faithfulness.usecases import check, judges, reviewing
from faithfulness.usecases.choice import Choice


def search(
    store: Store,
    shelf: Shelf,
    text: str = "",
    tag_id: int | None = None,
    verdict: Verdict | None = None,
    limit: int = 500,
) -> tuple[list[Listed], int]:
    with store.reading() as db:
        return examples.search(db, shelf, text.strip(), tag_id, verdict, limit)


def current(store: Store, feedback_id: int, tag_id: int) -> Listed | None:
    with store.reading() as db:
        return next(iter(examples.by_ids(db, [examples.id_of(db, feedback_id, tag_id)])), None)


def edit(store: Store, example: Listed, reviewer: str, verdict: Verdict, reason: str, statement: str) -> None:
    """An edit is a new review. A changed verdict replaces everyone's, or the example would end up disputed."""
    same = verdict == example.verdict
    review = NewReview(
        example.feedback_id,
        example.tag_id,
        reviewer,
        verdict,
        reason.strip(),
        statement.strip(),
        example.added,
        override=example.override if same else None,
        replaces="own" if same and reason.strip() else "all",
    )
    reviewing.save(store, [review])


def write(store: Store, text: str, tag: str, verdict: Verdict, reason: str, reviewer: str) -> None:
    row = check.typed_row(store, text, tag)
    with store.writing() as db:
        feedback_id, _text = feedback.add(db, [row.feedback])[row.feedback]
        tag_ids = tags.add(db, row.tags).values()
    reviewing.save(store, [NewReview(feedback_id, id, reviewer, verdict, reason.strip()) for id in tag_ids])


def set_state(store: Store, chosen: Sequence[Listed], state: ExampleState) -> None:
    with store.writing() as db:
        reviews.set_states(db, (((example.feedback_id, example.tag_id), state) for example in chosen))


def erase(store: Store, feedback_id: int) -> None:
    """Delete a feedback for good: from runs, reviews, prompts, reasons and caches, and from the file's free pages."""
    from faithfulness.judges.local import encoded_texts

    with store.writing() as db:
        for text in feedback.texts(db, [feedback_id]).values():
            caches.delete_vectors(db, [text, *encoded_texts(text)])
        feedback.erase(db, feedback_id)
        settings.advance(db, "tags")
    if not store.compact():
        raise UserError(
            _(
                "It is deleted, but stays on the disk until a running export or another reader of the database ends."
            )
        )


def find_feedback(store: Store, text: str, limit: int = 20) -> dict[int, str]:
    """Stored feedback that holds this text, reviewed or not."""
    if not text.strip():
        raise UserError(_("Enter some words of the feedback."))
    with store.reading() as db:
        return feedback.containing(db, text.strip(), limit)


def shown_to(store: Store, example: Listed) -> list[tuple[str, Verdict, Verdict | None]]:
    with store.reading() as db:
        return examples.shown_to(db, example.feedback_id, example.tag_id)


def outcomes(store: Store) -> dict[int, Outcome]:
    with store.reading() as db:
        return examples.outcomes(db)


def hurting(store: Store) -> list[tuple[Listed, Outcome]]:
    """Examples after which people overrode the judge unusually often."""
    found = outcomes(store)
    usual = sum(o.overrode for o in found.values()) / max(1, sum(map(sum, found.values())))
    with store.reading() as db:
        suspects = examples.by_ids(
            db, (id for id, outcome in found.items() if seems_to_hurt(*outcome, usual))
        )
    return [(example, found[example.id]) for example in suspects if example.state != "retired"]


def contradictions(store: Store, limit: int = 50) -> list[tuple[Listed, Listed]]:
    """Near-identical examples on one tag, a yes with a no."""
    with store.reading() as db:
        sides = defaultdict(list)
        for example in examples.in_use(db, tags.by_id(db)):
            sides[example.tag.id, example.verdict].append(example)
        pairs = []
        for tag_id in {tag_id for tag_id, _verdict in sides}:
            yes, no = sides[tag_id, "yes"], sides[tag_id, "no"]
            near = near_duplicate_pairs([e.feedback for e in yes], [e.feedback for e in no])
            pairs += [(yes[i].id, no[j].id) for i, j in near]
        return [(first, second) for first, second in (examples.by_ids(db, pair) for pair in pairs[:limit])]


def disputes(store: Store, limit: int = 50) -> list[list[Listed]]:
    """The current reviews of each disputed tag."""
    with store.reading() as db:
        return [examples.by_ids(db, ids) for ids in examples.disputed_reviews(db, limit)]


def settle(store: Store, side: Listed, reviewer: str) -> None:
    review = NewReview(
        side.feedback_id, side.tag_id, reviewer, side.verdict, side.reason, side.statement, side.added
    )
    reviewing.save(store, [review._replace(replaces="all")])


def preview_prompt(store: Store, text: str, tag_names: str, choice: Choice) -> str:
    """What the LLM judge would be sent now. Nothing is sent."""
    row = check.typed_row(store, text, tag_names)
    with store.reading() as db:
        tag_list = tags.by_id(db)
        predicted = tuple(tag_list.get(tags.owner_of(db, name)) or Tag(name) for name in row.tags)
    return judges.llm(store, Endpoint(choice.base_url, choice.model or "any")).preview(
        Case(row.feedback, predicted)
    )
