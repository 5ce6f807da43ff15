"""The local judge's current probabilities for a run, and the queue order that follows from them.

Judgements never change, but these do, as reviews come in. They are also the second opinion on an LLM run.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

from faithfulness.priority import priority
from faithfulness.project import Project
from faithfulness.runs import teaching
from faithfulness.store import Database, examples, judgements, queue, runs, settings

_CHUNK = 1_000
_LONGEST_REST = 30
_SMALL_RUN = 5_000
_REVIEWS_BETWEEN_FULL_PASSES = 500


class Ranking:
    def __init__(self, db: Database, run_id: int) -> None:
        self._run_id = run_id
        self._examples = {tag_id: sum(counts) for tag_id, counts in examples.coverage(db).items()}

    def update(
        self, db: Database, feedback_ids: Sequence[int], fresh: dict[tuple[int, int], float] | None = None
    ) -> None:
        """Order these cases by their stored probabilities, or by fresher ones that are not to be stored."""
        totals: defaultdict[int, float] = defaultdict(float)
        for id, tag_id, stored, llm_verdict in queue.undecided(db, self._run_id, feedback_ids):
            probability = fresh.get((id, tag_id), stored) if fresh else stored
            totals[id] += priority(probability, llm_verdict, self._examples.get(tag_id, 0))
        queue.set_priorities(db, self._run_id, ((total, id) for id, total in totals.items()))


def are_current(project: Project, run_id: int) -> bool:
    with project.reading() as db:
        return runs.existing(db, run_id).learned == settings.revision(db).total


def refresh(project: Project, run_id: int) -> None:
    """Score the whole run with every example learned."""
    with project.reading() as db:
        revision, ids = settings.revision(db), judgements.feedback_ids(db, run_id)
    _score(project, run_id, ids, keep=True)
    with project.writing() as db:
        runs.set_learned(db, run_id, revision.total)


def adapt_queue(project: Project, run_id: int) -> None:
    """Let the latest reviews reorder the queue: all of a small run, and mostly just the head of a large one."""
    with project.reading() as db:
        run, revision = runs.existing(db, run_id), settings.revision(db).total
    if run.learned == revision:
        teaching.local(project, run_id)
    elif (
        run.learned is None
        or run.rows <= _SMALL_RUN
        or revision - run.learned >= _REVIEWS_BETWEEN_FULL_PASSES
    ):
        refresh(project, run_id)
    else:
        with project.reading() as db:
            head = queue.find(db, queue.Filter(run_id), 2 * _CHUNK)
        # Not kept: an audit needs its rows scored like all others, and which rows are here depends on reviews.
        _score(project, run_id, head, keep=False)


def keep_up(project: Project, run_id: int, *, whole: bool = False) -> None:
    """Adapt the queue, or refresh the whole run, behind the page until no review is left unlearned."""

    key = ("opinions", run_id)

    def work() -> None:
        while True:
            began_at, clock = project.revision(), time.monotonic()
            (refresh if whole else adapt_queue)(project, run_id)
            project.cache.get(key, began_at, lambda: None)
            if project.revision() == began_at:
                return
            # Resting longer than it works, so that a busy team's key presses keep most of the processor.
            time.sleep(min(3 * (time.monotonic() - clock), _LONGEST_REST))

    caught_up, _nothing = project.cache.peek(key)
    behind = whole or caught_up != project.revision() or not teaching.local_if_ready(project, run_id)
    if behind and not project.jobs.failure(key, within=60):
        project.jobs.start(key, work)


def catching_up(project: Project, run_id: int) -> bool:
    return project.jobs.running(("opinions", run_id))


def _score(project: Project, run_id: int, ids: Sequence[int], *, keep: bool) -> None:
    judge, taught = teaching.local(project, run_id)
    with project.reading() as db:
        ranking = Ranking(db, run_id)
    for start in range(0, len(ids), _CHUNK):
        with project.reading() as db:
            cases = judgements.cases(db, run_id, ids[start : start + _CHUNK], taught.by_id)
        fresh = {
            (case.id, tag.id): probability
            for case, probabilities in zip(cases, judge.probabilities(cases), strict=True)
            for tag, probability in zip(case.tags, probabilities, strict=True)
        }
        with project.writing() as db:
            if keep:
                judgements.set_probabilities(db, run_id, ((value, *pair) for pair, value in fresh.items()))
            ranking.update(db, [case.id for case in cases], fresh)
