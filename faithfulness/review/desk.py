"""Dealing rows to a reviewer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from faithfulness.domain import Case, Tag
from faithfulness.files.dates import read_dates
from faithfulness.project import Project
from faithfulness.quality import audit, comparison
from faithfulness.runs import opinions, results, teaching
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import Database, audits, feedback, queue, runs, tags
from faithfulness.store.queue import Filter
from faithfulness.store.runs import Run
from faithfulness.text import near_duplicates, shingles

HAND = 20
_SPREAD_AMONG = 200
_RECENT = 10
_SURE_FROM = 0.7
_SIMILAR = 0.7
_SIMILAR_AMONG = 2_000
_SIMILAR_SHOWN = 5


@dataclass(frozen=True, slots=True)
class View:
    """A filtered queue, or one of the random samples, which are reviewed in their own order with the judge hidden."""

    filter: Filter
    audit: bool = False
    against: int | None = None

    @property
    def blind(self) -> bool:
        return self.audit or self.against is not None


@dataclass(frozen=True, slots=True)
class Sitting:
    """The feedback that a reviewer has met in a view so far. None of it is dealt to them again."""

    reviewer: str
    confirmed: Sequence[int] = ()
    """Oldest first."""
    skipped: Sequence[int] = ()
    open: Sequence[int] = ()
    """Shown and not yet decided, and so kept from other reviewers."""

    @property
    def met(self) -> frozenset[int]:
        return frozenset([*self.confirmed, *self.skipped, *self.open])


@dataclass(frozen=True, slots=True)
class Card:
    case: CaseResult
    rows: int
    columns: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Hand:
    cards: Sequence[Card]
    done: int
    total: int
    looks_right: bool = False
    """Some rows remain, and the judges doubt none of them."""


def deal(project: Project, view: View, sitting: Sitting, reserved: Collection[int] = ()) -> Hand:
    """The next rows for this reviewer. For a while, nobody else is dealt these or the `reserved` ones."""
    while True:
        waiting, hand = (
            _sample(project, view, sitting) if view.blind else _queue(project, view.filter, sitting)
        )
        with project.writing() as db:
            held = queue.held_by_others(db, sitting.reviewer)
            ids = [id for id in waiting if id not in held][:HAND]
            queue.claim(db, sitting.reviewer, [*sitting.open, *reserved, *ids])
        if len(ids) == len(waiting[:HAND]):  # Or else another reviewer has just taken some.
            return replace(hand, cards=cards(project, view, ids))


def cards(project: Project, view: View, ids: Sequence[int]) -> list[Card]:
    differences = comparison.differences(project, view.against, view.filter.run_id) if view.against else []
    other_tags = {d.feedback_id: frozenset(d.first) for d in differences if d.feedback_id in ids}
    with project.reading() as db:
        run = runs.existing(db, view.filter.run_id)
        places = queue.rows_of(db, run.id, ids)
        rows = {
            row.feedback_id: row for row in runs.rows(db, run.id, (first for first, _ in places.values()))
        }
        return [
            Card(
                _with_tags_of_both(db, case, other_tags[id]) if id in other_tags else case,
                places[id][1],
                {
                    name: value
                    for name, value in zip(run.columns, rows[id].columns, strict=True)
                    if value.strip()
                },
            )
            for id, case in results.of_cases(db, run.id, ids).items()
        ]


def keep_up(project: Project, run: Run) -> None:
    """Let reviews reorder the queue, unless the local judge is still at work on these very rows."""
    if run.judge.asks_a_model or not run.goal:
        opinions.keep_up(project, run.id)


def suggestions(project: Project, run_id: int, dealt: Sequence[Card]) -> dict[int, list[tuple[Tag, float]]]:
    """The likeliest other tags of each feedback. Empty until the local judge is ready, since a reviewer cannot wait."""
    judge = teaching.local_if_ready(project, run_id)
    cases = [Case(c.case.feedback, tuple(result.tag for result in c.case.tags), c.case.id) for c in dealt]
    return dict(zip((case.id for case in cases), judge.suggest(cases), strict=True)) if judge else {}


def similar(
    project: Project, run_id: int, feedback_id: int, tag_id: int, sitting: Sitting
) -> dict[int, TagResult]:
    """Feedback like this one on which the same tag is unreviewed, the most alike first."""
    with project.reading() as db:
        taken = sitting.met | queue.held_by_others(db, sitting.reviewer)
        tagged = queue.find(db, Filter(run_id, tag_id=tag_id, without=taken), _SIMILAR_AMONG)
        # Only what has a probability has been encoded, and so costs no waiting.
        ids = [
            id
            for id, tag, probability, _verdict in queue.undecided(db, run_id, tagged)
            if tag == tag_id and probability is not None
        ]
        texts = feedback.texts(db, [feedback_id, *ids])
    own = texts.pop(feedback_id, None)
    if not own or not texts:
        return {}
    vectors = project.embed([own, *texts.values()])
    ranked = sorted(zip((vectors[1:] @ vectors[0]).tolist(), texts, strict=True), reverse=True)
    nearest = [id for closeness, id in ranked[:_SIMILAR_SHOWN] if closeness >= _SIMILAR]
    with project.reading() as db:
        cases = results.of_cases(db, run_id, nearest).values()
    return {case.id: result for case in cases for result in case.tags if result.tag.id == tag_id}


def page_of(project: Project, view: Filter, size: int, number: int) -> list[tuple[CaseResult, TagResult]]:
    """The tags that match on a page of feedback, and no others: what is done to all of them must spare the rest."""
    with project.reading() as db:
        ids = queue.find(db, view, size, (number - 1) * size)
        matching, cases = queue.matching_tags(db, view, ids), results.of_cases(db, view.run_id, ids)
    return [(case, r) for case in cases.values() for r in case.tags if (case.id, r.tag.id) in matching]


def audited(project: Project, run_id: int) -> tuple[int, ...]:
    """The feedback that a run's estimate rests on."""
    with project.reading() as db:
        return tuple(row.feedback_id or 0 for row in runs.rows(db, run_id, audit.progress(db, run_id).usable))


def column_values(project: Project, run: Run, position: int) -> tuple[list[str], dict[str, date] | None]:
    """An imported column's distinct values, and their dates if it holds dates."""

    def read() -> tuple[list[str], dict[str, date] | None]:
        values = project.read(runs.column_values, run.id, position)
        return values, read_dates(values)

    return project.cache.get(("column", run.id, position), project.revision().without_reviews, read)


def _queue(project: Project, view: Filter, sitting: Sitting) -> tuple[list[int], Hand]:
    """What waits in a filtered queue, and how far along it is."""
    with project.reading() as db:
        taken = sitting.met | queue.held_by_others(db, sitting.reviewer)
        found = queue.find(db, replace(view, without=taken), _SPREAD_AMONG)
        waiting = _spread(db, found, [*sitting.confirmed, *sitting.open][-_RECENT:])
        if view.state == "to review":
            total = queue.count(db, replace(view, state="all"))
            done = total - queue.count(db, view)
            looks_right = done < total and not queue.any_doubted(db, view, _SURE_FROM)
            return waiting, Hand([], done, total, looks_right)
        left = queue.count(db, replace(view, without=frozenset(sitting.confirmed)))
    return waiting, Hand([], len(sitting.confirmed), len(sitting.confirmed) + left)


def _sample(project: Project, view: View, sitting: Sitting) -> tuple[list[int], Hand]:
    """What waits in a random sample, in the order of the draw, and how far along it is."""
    run_id = view.filter.run_id
    with project.reading() as db:
        taken = sitting.met | queue.held_by_others(db, sitting.reviewer)
        if view.against:
            left = [d.feedback_id for d in comparison.unreviewed(project, view.against, run_id)]
            total = len(comparison.differences(project, view.against, run_id))
        else:
            left = [row.feedback_id for row in audit.waiting(audits.rows(db, run_id))]
            total = len(audits.drawn(db, run_id))
    return [id for id in dict.fromkeys(left) if id not in taken], Hand([], total - len(left), total)


def _spread(db: Database, ids: Sequence[int], recent: Sequence[int]) -> list[int]:
    """A hand in which the near-duplicates of earlier and of recent rows come last."""
    texts = feedback.texts(db, [*ids, *recent])
    earlier = [shingles(texts[id]) for id in recent if id in texts]
    first: list[int] = []
    later = []
    for id in ids:
        if len(first) == HAND:
            break
        wording = shingles(texts[id])
        if any(near_duplicates(wording, other) for other in earlier):
            later.append(id)
        else:
            first.append(id)
            earlier.append(wording)
    return first + later


def _with_tags_of_both(db: Database, case: CaseResult, others: frozenset[int]) -> CaseResult:
    """In the tag list's order, which does not give away which tagger chose which."""
    tag_list, decided = tags.by_id(db), results.decisions_of(db, [case.id])[case.id]
    ids = sorted(others | {result.tag.id for result in case.tags})
    both = [TagResult(tag_list[id], case.feedback, None, decided.get(id)) for id in ids]
    return replace(case, tags=both, added=[result for result in case.added if result.tag.id not in ids])
