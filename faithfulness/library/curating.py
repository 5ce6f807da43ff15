"""Curating the examples."""

from collections import defaultdict
from uuid import uuid4

from faithfulness.domain import Case, Endpoint, Example, ExampleState, Verdict
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.judges import factory
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.runs import check, teaching
from faithfulness.stats.agreement import seems_to_hurt
from faithfulness.store import examples, feedback, reviews, runs, tags
from faithfulness.store.examples import Aftermath
from faithfulness.store.reviews import NewReview


def edit(
    project: Project, example: Example, reviewer: str, verdict: Verdict, reason: str, statement: str
) -> None:
    """An edit is a new review. A changed verdict replaces everyone's, or the example would end up disputed."""
    same = verdict == example.verdict
    review = NewReview(
        example.feedback_id,
        example.tag.id,
        reviewer,
        verdict,
        reason.strip(),
        statement.strip(),
        example.added,
        override=example.override if same else None,
        replaces="own" if same and reason.strip() else "all",
    )
    with project.writing() as db:
        reviews.append(db, action := uuid4().hex, [review])
        if same and (example.pinned or example.retired):  # New words for the same example.
            state: ExampleState = "pinned" if example.pinned else "retired"
            saved = reviews.history(db, [example.feedback_id]).get((example.feedback_id, example.tag.id), [])
            reviews.curate(db, ((each.id, state) for each in saved if each.action == action))


def write(project: Project, text: str, tag: str, verdict: Verdict, reason: str, reviewer: str) -> None:
    row = check.typed_row(project, text, tag)
    with project.writing() as db:
        feedback_id, _text = feedback.add(db, [row.feedback])[row.feedback]
        tag_ids = tags.add(db, row.tags).values()
    reviewing.save(project, [NewReview(feedback_id, id, reviewer, verdict, reason.strip()) for id in tag_ids])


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
    with project.reading() as db:
        sides = defaultdict(list)
        for example in examples.in_use(db, tags.by_id(db)):
            sides[example.tag.id, example.verdict].append(example)
        pairs = []
        for tag_id in {tag_id for tag_id, _verdict in sides}:
            yes, no = sides[tag_id, "yes"], sides[tag_id, "no"]
            near = near_duplicate_pairs([e.feedback for e in yes], [e.feedback for e in no])
            pairs += [(yes[i].id, no[j].id) for i, j in near]
        return [(first, second) for first, second in (examples.by_ids(db, pair) for pair in pairs[:limit])]


def settle(project: Project, side: Example, reviewer: str) -> None:
    review = NewReview(
        side.feedback_id, side.tag.id, reviewer, side.verdict, side.reason, side.statement, side.added
    )
    reviewing.save(project, [review._replace(replaces="all")])


def preview_prompt(project: Project, text: str, tag_names: str, judge: JudgeSettings) -> str:
    """What the LLM judge would be sent now. Nothing is sent."""
    row = check.typed_row(project, text, tag_names)
    with project.reading() as db:
        case = Case(row.feedback, tags.resolver(db)(row.tags))
        taught = teaching.stored(project, db, runs.latest_question(db))
    endpoint = Endpoint(judge.base_url, judge.model or "any")
    return factory.llm(endpoint, taught, teaching.supplies(project)).preview(case)
