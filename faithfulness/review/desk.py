"""Dealing rows to a reviewer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from faithfulness.domain import Case, Tag
from faithfulness.files.dates import read_dates
from faithfulness.project import Project
from faithfulness.quality import audit, comparison
from faithfulness.review import cards
from faithfulness.review.cards import Card
from faithfulness.runs import opinions, results, teaching
from faithfulness.runs.results import TagResult
from faithfulness.store import Database, audits, claims, feedback, queue, runs
from faithfulness.store.queue import Filter
from faithfulness.store.runs import Run
from faithfulness.text import near_duplicates, shingles

HAND = 20
IDLE_SECONDS = 60
"""After this, a reviewer's rows of a sample go to whoever is at work."""
_AWAY_SECONDS = 600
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
    idle: float = 0
    """Seconds since the last key or click."""

    @property
    def away(self) -> bool:
        return self.idle > _AWAY_SECONDS

    @property
    def met(self) -> frozenset[int]:
        return frozenset([*self.confirmed, *self.skipped, *self.open])


@dataclass(frozen=True, slots=True)
class Hand:
    cards: Sequence[Card]
    done: int
    total: int
    looks_right: bool = False
    """Some rows remain, and the judges doubt none of them."""
    holders: Sequence[str] = ()
    """Other reviewers who have rows of this sample."""
    unsettled: Sequence[int] = ()
    """Rows of this sample that were confirmed and still wait, because another review differs."""
    seconds_a_row: float | None = None


def deal(project: Project, view: View, sitting: Sitting, reserved: Collection[int] = ()) -> Hand:
    """The next rows for this reviewer. For a while, nobody else is dealt these or the `reserved` ones."""
    ids, hand = (
        _from_sample(project, view, sitting)
        if view.blind
        else _from_queue(project, view.filter, sitting, reserved)
    )
    return replace(hand, cards=cards.of_feedback(project, view.filter.run_id, ids, view.against))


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
        taken = sitting.met | frozenset(claims.of_others(db, sitting.reviewer))
        view = Filter(run_id, tag_id=tag_id, without=taken, spares_audit=True)
        tagged = queue.find(db, view, _SIMILAR_AMONG)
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


def audited(project: Project, run_id: int) -> tuple[int, ...]:
    """The feedback that a run's estimate rests on."""
    with project.reading() as db:
        found = audit.progress(db, run_id)
        return tuple(row.feedback_id or 0 for row in runs.rows(db, run_id, {*found.usable, *found.complete}))


def column_values(project: Project, run: Run, position: int) -> tuple[list[str], dict[str, date] | None]:
    """An imported column's distinct values, and their dates if it holds dates."""

    def read() -> tuple[list[str], dict[str, date] | None]:
        values = project.read(runs.column_values, run.id, position)
        return values, read_dates(values)

    return project.cache.get(("column", run.id, position), project.revision().without_reviews, read)


def _from_queue(
    project: Project, view: Filter, sitting: Sitting, reserved: Collection[int]
) -> tuple[list[int], Hand]:
    """The next rows of a filtered queue, and how far along it is."""
    view = replace(view, spares_audit=view.state == "to review")
    while True:
        with project.reading() as db:
            taken = sitting.met | claims.of_others(db, sitting.reviewer).keys()
            found = queue.find(db, replace(view, without=frozenset(taken)), _SPREAD_AMONG)
            waiting = _spread(db, found, [*sitting.confirmed, *sitting.open][-_RECENT:])
            hand = _progress(db, view, sitting)
        with project.writing() as db:
            held = claims.of_others(db, sitting.reviewer)
            ids = [id for id in waiting if id not in held][:HAND]
            _hold(db, sitting, [*reserved, *ids])
        if len(ids) == len(waiting[:HAND]):  # Or else another reviewer has just taken some.
            return ids, hand


def _progress(db: Database, view: Filter, sitting: Sitting) -> Hand:
    if view.state == "to review":
        total = queue.count(db, replace(view, state="all"))
        done = total - queue.count(db, view)
        return Hand([], done, total, done < total and not queue.any_doubted(db, view, _SURE_FROM))
    left = queue.count(db, replace(view, without=frozenset(sitting.confirmed)))
    return Hand([], len(sitting.confirmed), len(sitting.confirmed) + left)


def _from_sample(project: Project, view: View, sitting: Sitting) -> tuple[list[int], Hand]:
    """The next rows of a random sample. It gives no figure until all are done, so nobody may sit on any."""
    run_id = view.filter.run_id
    if view.against:
        left = [d.feedback_id for d in comparison.unreviewed(project, view.against, run_id)]
        total = len(comparison.differences(project, view.against, run_id))
    else:
        drawn = project.read(audits.rows, run_id)
        left, total = [row.feedback_id for row in audit.waiting(drawn)], len(drawn)
    met = sitting.met
    unmet = [id for id in dict.fromkeys(left) if id not in met]
    with project.writing() as db:
        held = {id: by for id, by in claims.of_others(db, sitting.reviewer).items() if by.idle < IDLE_SECONDS}
        ids = [id for id in unmet if id not in held][:HAND]
        if sitting.idle < IDLE_SECONDS:
            ids = ids or _share([id for id in unmet if not held[id].shown], sitting)
            claims.release(db, ids)
        _hold(db, sitting, ids)
        pace = audit.seconds_a_row(db)
    return ids, Hand(
        [],
        total - len(left),
        total,
        holders=sorted({held[id].reviewer for id in unmet if id in held}),
        unsettled=sorted(set(left) & set(sitting.confirmed)),
        seconds_a_row=pace,
    )


def _share(in_other_hands: Sequence[int], sitting: Sitting) -> list[int]:
    """The later half, which their holders would reach last. An odd row goes only to someone with nothing to do."""
    return list(in_other_hands[(len(in_other_hands) + bool(sitting.open)) // 2 :][-HAND:])


def _hold(db: Database, sitting: Sitting, ids: Sequence[int]) -> None:
    if not sitting.away:
        claims.hold(db, sitting.reviewer, sitting.open, ids, sitting.idle)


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
