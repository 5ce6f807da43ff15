"""Building each judge from what is stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from faithfulness.domain import DEFAULT_QUESTION, Case, Endpoint, Example, Tag, Verdict
from faithfulness.store import Database, Store, examples, feedback, judgements, runs, settings, tags
from faithfulness.store.caches import StoredMemory
from faithfulness.usecases import results

if TYPE_CHECKING:
    from faithfulness.judges.llm import TagFaithfulness
    from faithfulness.judges.local import LocalJudge

_KEPT = 3  # Each holds a background's vectors.
_TOPPED_UP_TO = 2_000


@dataclass
class _Kept:
    """A run's local judge. Studying the background is slow, and learning from examples is quick."""

    lock: Lock = field(default_factory=Lock)
    judge: "LocalJudge | None" = None
    studied: tuple[settings.Revision, list[int], list[int]] | None = None
    from_runs: Sequence[Case] = ()
    from_reviews: Sequence[Case] = ()
    learned: int = -1


_kept: defaultdict[tuple[Path, int | None], _Kept] = defaultdict(_Kept)
_kept_lock = Lock()


def local(store: Store, run_id: int | None = None) -> tuple["LocalJudge", dict[int, Tag]]:
    """The local judge of a run, or without one of pastes, with every example learned.

    Its cases must be made from the tag list that comes with it, since the stored one may be edited meanwhile.
    """
    from faithfulness.judges.local import LocalJudge
    from faithfulness.usecases.encoding import embedder

    with _kept_lock:
        kept = _kept[store.path, run_id]
        _kept[store.path, run_id] = _kept.pop((store.path, run_id))  # Now the most recently used.
        for key in list(_kept)[:-_KEPT]:
            del _kept[key]
    with kept.lock, store.reading() as db:
        revision, tag_list = settings.revision(db), tags.by_id(db)
        earlier = [run.id for run in _earlier_runs(db, run_id)]
        studied = (revision.without_reviews, list(tag_list), earlier)
        from_runs = kept.from_runs if kept.studied == studied else _from_runs(db, run_id)
        from_reviews = _reviewed_elsewhere(db, tag_list, from_runs)
        if kept.judge is None or (kept.studied, kept.from_reviews) != (studied, from_reviews):
            kept.judge = LocalJudge(embedder(store), list(tag_list.values()), [*from_runs, *from_reviews])
            kept.studied, kept.from_runs, kept.from_reviews, kept.learned = (
                studied,
                from_runs,
                from_reviews,
                -1,
            )
        if kept.learned != revision.reviews:
            kept.judge, kept.learned = kept.judge.learn(examples.in_use(db, tag_list)), revision.reviews
        return kept.judge, tag_list


def local_if_ready(store: Store, run_id: int) -> "LocalJudge | None":
    """For a page that cannot wait. It may be a few reviews behind."""
    kept = _kept.get((store.path, run_id))
    with store.reading() as db:
        same_tags = kept and kept.studied and kept.studied[0] == settings.revision(db).without_reviews
    return kept.judge if kept and same_tags else None


def background_of(db: Database, run_id: int | None) -> list[Case]:
    from_runs = _from_runs(db, run_id)
    return [*from_runs, *_reviewed_elsewhere(db, tags.by_id(db), from_runs)]


def _from_runs(db: Database, run_id: int | None) -> list[Case]:
    """A run's own cases, evenly sampled. A small run or a paste borrows from earlier runs."""
    from faithfulness.judges.local import BACKGROUND_SIZE

    tag_list = tags.by_id(db)
    chosen: dict[int, Case] = {}

    def take(source_id: int, ids: Sequence[int], room: int) -> None:
        spread = ids if len(ids) <= room else [ids[i * len(ids) // room] for i in range(room)]
        chosen.update((case.id, case) for case in judgements.cases(db, source_id, spread, tag_list))

    if run_id:
        take(run_id, judgements.feedback_ids(db, run_id), BACKGROUND_SIZE)
    for run in _earlier_runs(db, run_id):
        if len(chosen) < _TOPPED_UP_TO:
            ids = [id for id in judgements.feedback_ids(db, run.id, "encoded") if id not in chosen]
            take(run.id, ids, _TOPPED_UP_TO - len(chosen))
    return list(chosen.values())


def _reviewed_elsewhere(db: Database, tag_list: Mapping[int, Tag], topping_up: Sequence[Case]) -> list[Case]:
    """Imported reviews show what the tagger does, unless they are a collection of its mistakes.

    Feedback that is in a run is left out, so that reviewing it never changes the background it is judged by.
    """
    if (room := _TOPPED_UP_TO - len(topping_up)) <= 0:
        return []
    cases, confirmed = examples.outside_runs(db, tag_list)
    return cases[:room] if confirmed >= 0.5 else []


def _earlier_runs(db: Database, run_id: int | None) -> list[runs.Run]:
    return [
        run for run in runs.newest_first(db) if run.learned is not None and (not run_id or run.id < run_id)
    ]


def llm(
    store: Store, endpoint: Endpoint, question: str = DEFAULT_QUESTION, shown: Sequence[Example] | None = None
) -> "TagFaithfulness":
    """The LLM judge, with the saved examples unless it is to be shown others."""
    from faithfulness.judges.llm import TagFaithfulness
    from faithfulness.usecases.encoding import embedder

    def reviewed(text: str) -> dict[str, Verdict]:
        with store.reading() as db:
            id = feedback.find(db, text) or 0
            decided, names = results.decisions_of(db, [id])[id], tags.by_id(db)
        return {names[tag].name: d.verdict for tag, d in decided.items() if d.verdict and tag in names}

    with store.reading() as db:
        tag_list = tags.by_id(db)
        shown = examples.in_use(db, tag_list) if shown is None else shown
    return TagFaithfulness(
        endpoint,
        tags=list(tag_list.values()),
        examples=shown,
        question=question,
        memory=StoredMemory(store),
        embed=embedder(store),
        reviewed=reviewed,
    )
