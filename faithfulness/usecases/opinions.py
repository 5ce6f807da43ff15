"""The local judge's current probabilities for a run, and the queue order that follows from them.

Judgements never change, but these do, as reviews come in. They are also the second opinion on an LLM run.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

from faithfulness.priority import priority
from faithfulness.store import Database, Store, examples, judgements, queue, runs, settings
from faithfulness.store.runs import Run
from faithfulness.usecases import background, judges
from faithfulness.usecases.runs import existing

_CHUNK = 1_000
_LONGEST_REST = 30
_SMALL_RUN = 5_000
_REVIEWS_BETWEEN_FULL_PASSES = 500

_caught_up: dict[object, settings.Revision] = {}


class Ranking:
    def __init__(self, db: Database, run: Run) -> None:
        self._run = run
        self._examples = {tag_id: sum(counts) for tag_id, counts in examples.coverage(db).items()}

    def update(
        self, db: Database, feedback_ids: Sequence[int], fresh: dict[tuple[int, int], float] | None = None
    ) -> None:
        """Order these cases by their stored probabilities, or by fresher ones that are not to be stored."""
        totals: defaultdict[int, float] = defaultdict(float)
        for id, tag_id, stored, verdict in queue.undecided(db, self._run.id, feedback_ids):
            probability = fresh.get((id, tag_id), stored) if fresh else stored
            llm_verdict = verdict if self._run.judge == "llm" else None
            totals[id] += priority(probability, llm_verdict, self._examples.get(tag_id, 0))
        queue.set_priorities(db, self._run.id, ((total, id) for id, total in totals.items()))


def are_current(store: Store, run_id: int) -> bool:
    with store.reading() as db:
        return existing(db, run_id).learned == settings.revision(db).total


def refresh(store: Store, run_id: int) -> None:
    """Score the whole run with every example learned."""
    with store.reading() as db:
        revision, ids = settings.revision(db), judgements.feedback_ids(db, run_id)
    _score(store, run_id, ids, keep=True)
    with store.writing() as db:
        runs.set_learned(db, run_id, revision.total)


def adapt_queue(store: Store, run_id: int) -> None:
    """Let the latest reviews reorder the queue: all of a small run, and mostly just the head of a large one."""
    with store.reading() as db:
        run, revision = existing(db, run_id), settings.revision(db).total
    if run.learned == revision:
        judges.local(store, run_id)
    elif (
        run.learned is None
        or run.rows <= _SMALL_RUN
        or revision - run.learned >= _REVIEWS_BETWEEN_FULL_PASSES
    ):
        refresh(store, run_id)
    else:
        with store.reading() as db:
            head = queue.find(db, queue.Filter(run_id), 2 * _CHUNK)
        # Not kept: an audit needs its rows scored like all others, and which rows are here depends on reviews.
        _score(store, run_id, head, keep=False)


def keep_up(store: Store, run_id: int, *, whole: bool = False) -> None:
    """Adapt the queue, or refresh the whole run, behind the page until no review is left unlearned."""

    key = _key(store, run_id)

    def work() -> None:
        while True:
            began_at, clock = _revision(store), time.monotonic()
            (refresh if whole else adapt_queue)(store, run_id)
            _caught_up[key] = began_at
            if _revision(store) == began_at:
                return
            # Resting longer than it works, so that a busy team's key presses keep most of the processor.
            time.sleep(min(3 * (time.monotonic() - clock), _LONGEST_REST))

    behind = whole or _caught_up.get(key) != _revision(store) or not judges.local_if_ready(store, run_id)
    if behind and not background.failure(key, within=60):
        background.start(key, work)


def catching_up(store: Store, run_id: int) -> bool:
    return background.running(_key(store, run_id))


def _key(store: Store, run_id: int) -> object:
    return ("opinions", store.path, run_id)


def _revision(store: Store) -> settings.Revision:
    with store.reading() as db:
        return settings.revision(db)


def _score(store: Store, run_id: int, ids: Sequence[int], *, keep: bool) -> None:
    judge, tag_list = judges.local(store, run_id)
    with store.reading() as db:
        ranking = Ranking(db, existing(db, run_id))
    for start in range(0, len(ids), _CHUNK):
        with store.reading() as db:
            cases = judgements.cases(db, run_id, ids[start : start + _CHUNK], tag_list)
        fresh = {
            (case.id, tag.id): probability
            for case, probabilities in zip(cases, judge.probabilities(cases), strict=True)
            for tag, probability in zip(case.tags, probabilities, strict=True)
        }
        with store.writing() as db:
            if keep:
                judgements.set_probabilities(db, run_id, ((value, *pair) for pair, value in fresh.items()))
            ranking.update(db, [case.id for case in cases], fresh)
