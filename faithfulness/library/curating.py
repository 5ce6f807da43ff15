"""Curating the examples."""

from collections import defaultdict
from collections.abc import Sequence

from faithfulness.decisions import current_reviews
from faithfulness.domain import Example, ExampleState, Verdict
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.runs import check, teaching
from faithfulness.stats.agreement import seems_to_hurt
from faithfulness.store import examples, feedback, reviews, tags
from faithfulness.store.examples import Aftermath
from faithfulness.store.reviews import NewReview, Pair


def revise(project: Project, edits: Sequence[tuple[Example, Example]], reviewer: str) -> None:
    """Each is an example as it was shown and as it should be, and becomes a new review. Raises `reviewing.Stale`."""
    # A changed verdict replaces everyone's, or the example would end up disputed.
    new = [
        _review(wanted, reviewer, [shown])._replace(
            override=shown.override if wanted.verdict == shown.verdict else None,
            replaces="own" if wanted.verdict == shown.verdict and wanted.reason else "all",
        )
        for shown, wanted in edits
    ]
    with project.writing() as db:
        # New words for the same verdict keep its pin or its retirement, as that stands now.
        kept = examples.by_ids(db, (shown.id for shown, wanted in edits if wanted.verdict == shown.verdict))
        states: dict[Pair, ExampleState] = {
            (e.feedback_id, e.tag.id): "pinned" if e.pinned else "retired"
            for e in kept
            if e.pinned or e.retired
        }
        reviewing.record(db, new)
        saved = reviews.history(db, (feedback_id for feedback_id, _tag in states))
        reviews.curate(db, ((saved[pair][-1].id, state) for pair, state in states.items()))


def write(project: Project, text: str, tag: str, verdict: Verdict, reason: str, reviewer: str) -> None:
    """Refused if it would be disputed, and so no example."""
    row = check.typed_row(project, text, tag)
    with project.writing() as db:
        feedback_id, _text = feedback.add(db, [row.feedback])[row.feedback]
        tag_ids = tags.add(db, row.tags).values()
        reviewing.record(
            db, [NewReview(feedback_id, id, reviewer, verdict, reason.strip()) for id in tag_ids]
        )
        if {(feedback_id, id) for id in tag_ids}.intersection(examples.disputed(db)):
            raise UserError(
                _("Nothing was saved: someone has reviewed this the other way. Edit that example instead.")
            )


def set_state(project: Project, chosen: Sequence[Example], state: ExampleState) -> int:
    """Returns how many it changed. One that has been reviewed again since is left alone."""
    return project.write(reviews.curate, [(example.id, state) for example in chosen])


def hurting(project: Project) -> list[tuple[Example, Aftermath]]:
    """Examples after which people overrode the judge unusually often."""
    found = project.read(examples.aftermaths)
    usual = sum(o.overrode for o in found.values()) / max(1, sum(map(sum, found.values())))
    with project.reading() as db:
        suspects = examples.by_ids(
            db, (id for id, outcome in found.items() if seems_to_hurt(*outcome, usual))
        )
    return [(example, found[example.id]) for example in suspects if not example.retired]


def contradictions(project: Project, limit: int = 50) -> list[tuple[Example, Example]]:
    """Near-identical examples on one tag, a yes with a no."""
    sides = defaultdict(list)
    for example in teaching.current(project).examples:
        sides[example.tag.id, example.verdict].append(example)
    pairs = []
    for tag_id in {tag_id for tag_id, _verdict in sides}:
        yes, no = sides[tag_id, "yes"], sides[tag_id, "no"]
        near = near_duplicate_pairs([e.feedback for e in yes], [e.feedback for e in no])
        pairs += [(yes[i], no[j]) for i, j in near]
    return pairs[:limit]


def settle(project: Project, side: Example, sides: Sequence[Example], reviewer: str) -> None:
    """Choosing between blind reviews shows no judge, so it takes nothing from an audit."""
    with project.writing() as db:
        saved = reviews.history(db, [side.feedback_id]).get((side.feedback_id, side.tag.id), [])
        blind = all(review.blind for review in current_reviews(saved))
        reviewing.record(db, [_review(side, reviewer, sides)._replace(blind=blind)])


def _review(said: Example, reviewer: str, shown: Sequence[Example]) -> NewReview:
    return NewReview(
        said.feedback_id, said.tag.id, reviewer, said.verdict, said.reason, said.statement, said.added,
        seen=[example.id for example in shown],
    )  # fmt: skip
