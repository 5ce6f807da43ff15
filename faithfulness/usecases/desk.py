"""Dealing rows to a reviewer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sqlite_utils import Database

from faithfulness.domain import Case, Tag
from faithfulness.files.dates import read_dates
from faithfulness.priority import doubt
from faithfulness.store import Store, audits, feedback, queue, runs, tags
from faithfulness.store.queue import Filter
from faithfulness.store.runs import Run
from faithfulness.text import near_duplicates, shingles
from faithfulness.usecases import audit, comparison, judges, results
from faithfulness.usecases.results import CaseResult, TagResult
from faithfulness.usecases.runs import existing

HAND = 20
_LOOKS_RIGHT = 0.2
_SIMILAR = 0.7
_SIMILAR_AMONG = 3_000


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
class Card:
    case: CaseResult
    rows: int
    columns: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Hand:
    cards: Sequence[Card]
    done: int
    total: int
    held_by_others: bool
    looks_right: bool
    """The judges doubt none of these rows, and these are the most doubted that remain."""


def deal(
    store: Store, view: View, reviewer: str, passed: Collection[int] = (), on_screen: int | None = None
) -> Hand:
    """The next rows for this reviewer, which nobody else is dealt for a while."""
    differences = comparison.unreviewed(store, view.against, view.filter.run_id) if view.against else []
    with store.reading() as db:
        run = existing(db, view.filter.run_id)
        if view.audit:
            waiting = [id for _number, id in audits.unfinished(db, run.id)]
            total = len(audits.drawn(db, run.id))
            done = total - len(waiting)
        elif view.against:
            waiting = [d.feedback_id for d in differences]
            total = len(comparison.differences(store, view.against, run.id))
            done = total - len(waiting)
        else:
            crowd = len(passed) + len(queue.held_by_others(db, reviewer))
            waiting = queue.find(db, view.filter, 3 * HAND + crowd)
            done, total = _progress(db, view.filter, len(passed))
        waiting = [id for id in dict.fromkeys(waiting) if id not in passed]
        if not view.blind:
            waiting = _spread(db, waiting, on_screen)

    with store.writing() as db:
        held = queue.held_by_others(db, reviewer)
        ids = [id for id in waiting if id not in held][:HAND]
        queue.claim(db, reviewer, [*ids, on_screen] if on_screen else ids)
    with store.reading() as db:
        cards = _cards(db, run, ids, {d.feedback_id: d.first for d in differences if d.feedback_id in ids})
    looks_right = (
        bool(cards)
        and not view.blind
        and view.filter.state == "to review"
        and all(_trusted(run, card) for card in cards)
    )
    return Hand(cards, done, total, len(waiting) > len(ids) == 0, looks_right)


def page_of(store: Store, view: Filter, size: int, number: int) -> list[CaseResult]:
    with store.reading() as db:
        return list(
            results.of_cases(db, view.run_id, queue.find(db, view, size, (number - 1) * size)).values()
        )


def count(store: Store, view: Filter) -> int:
    with store.reading() as db:
        return queue.count(db, view)


def audited(store: Store, run_id: int) -> tuple[int, ...]:
    """The feedback that a run's estimate rests on."""
    with store.reading() as db:
        return tuple(row.feedback_id or 0 for row in runs.rows(db, run_id, audit.progress(db, run_id).usable))


def column_values(store: Store, run_id: int, position: int) -> tuple[list[str], dict[str, date] | None]:
    """An imported column's distinct values, and their dates if it holds dates."""
    with store.reading() as db:
        values = runs.column_values(db, run_id, position)
    return values, read_dates(values)


def suggestions(store: Store, run_id: int, cards: Sequence[Card]) -> list[list[tuple[Tag, float]]] | None:
    """The likeliest other tags for each card. None until the local judge is ready, since a reviewer cannot wait."""
    judge = judges.local_if_ready(store, run_id)
    cases = [Case(c.case.feedback, tuple(result.tag for result in c.case.tags), c.case.id) for c in cards]
    return judge.suggest(cases) if judge else None


def similar(
    store: Store, run_id: int, feedback_id: int, tag_id: int, reviewer: str, limit: int = 5
) -> dict[int, str]:
    """Feedback like this one on which the same tag is unreviewed."""
    from faithfulness.usecases.encoding import embedder

    with store.reading() as db:
        found = queue.undecided(db, run_id, queue.find(db, Filter(run_id, tag_id=tag_id), _SIMILAR_AMONG))
        # Only what has a probability has been encoded, and so costs no waiting.
        ids = {id for id, tag, probability, _verdict in found if tag == tag_id and probability is not None}
        texts = feedback.texts(db, ids - queue.held_by_others(db, reviewer) | {feedback_id})
    own = texts.pop(feedback_id, None)
    if not own or not texts:
        return {}
    vectors = embedder(store)([own, *texts.values()])
    ranked = sorted(zip((vectors[1:] @ vectors[0]).tolist(), texts, strict=True), reverse=True)
    return {id: texts[id] for closeness, id in ranked[:limit] if closeness >= _SIMILAR}


def _progress(db: Database, view: Filter, passed: int) -> tuple[int, int]:
    if view.state != "to review":
        total = queue.count(db, view)
        stays = view.state not in ("disputed", "outdated")
        return (min(passed, total), total) if stays else (passed, passed + total)
    done = queue.count(db, replace(view, state="reviewed"))
    return done, done + queue.count(db, view)


def _spread(db: Database, ids: Sequence[int], on_screen: int | None) -> list[int]:
    """Move each near-duplicate of an earlier row to the back."""
    texts = feedback.texts(db, [*ids, on_screen or 0])
    kept = {on_screen: shingles(texts[on_screen])} if on_screen in texts and on_screen else {}
    first, later = [], []
    for id in ids:
        wording = shingles(texts[id])
        if any(other != id and near_duplicates(wording, earlier) for other, earlier in kept.items()):
            later.append(id)
        else:
            first.append(id)
            kept[id] = wording
    return first + later


def _cards(
    db: Database, run: Run, ids: Sequence[int], other_tags: Mapping[int, frozenset[int]]
) -> list[Card]:
    places = queue.rows_of(db, run.id, ids)
    rows = {
        row.feedback_id: row for row in runs.rows(db, run.id, (number for number, _count in places.values()))
    }
    cards = []
    for id, case in results.of_cases(db, run.id, ids).items():
        if id in other_tags:
            case = _with_tags_of_both(db, case, other_tags[id])
        columns = {
            name: value for name, value in zip(run.columns, rows[id].columns, strict=True) if value.strip()
        }
        cards.append(Card(case, places[id][1], columns))
    return cards


def _with_tags_of_both(db: Database, case: CaseResult, others: frozenset[int]) -> CaseResult:
    """In the tag list's order, which does not give away which tagger chose which."""
    tag_list, decided = tags.by_id(db), results.decisions_of(db, [case.id])[case.id]
    ids = sorted(others | {result.tag.id for result in case.tags})
    both = [TagResult(tag_list[id], case.feedback, None, decided.get(id)) for id in ids]
    return replace(case, tags=both, added=[result for result in case.added if result.tag.id not in ids])


def _trusted(run: Run, card: Card) -> bool:
    return all(
        result.people_verdict
        or doubt(result.second_opinion, result.judge_verdict if run.judge == "llm" else None) <= _LOOKS_RIGHT
        for result in card.case.tags
    )
