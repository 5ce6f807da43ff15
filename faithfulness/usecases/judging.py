"""Judging a run: in the foreground or behind the page, pausing, and resuming after anything."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from faithfulness.domain import Case, Endpoint, Tag
from faithfulness.errors import JudgeError, UserError
from faithfulness.i18n import _
from faithfulness.judges.base import Judge, Usage
from faithfulness.store import Database, Store, judgements, runs, settings, tags
from faithfulness.store.runs import Run
from faithfulness.usecases import background, judges, opinions
from faithfulness.usecases.choice import Choice, TypedKeys
from faithfulness.usecases.runs import exclusively, existing, is_running

OnProgress = Callable[[float, float | None], object]
"""Takes the share done and the seconds left."""

_PAGE = 500


class _Progress:
    """Counts the cases dealt with, and learns from the store whether someone has paused the run."""

    def __init__(self, run_id: int, total: int, due: Iterable[int], listener: OnProgress | None) -> None:
        self.going = True
        self._run_id, self._total, self._listener = run_id, total, listener
        self._left = set(due)
        self._at_start, self._began = len(self._left), time.monotonic()

    def advance(self, db: Database, cases: Iterable[Case]) -> None:
        self._left.difference_update(case.id for case in cases)
        share, done = 1 - len(self._left) / self._total, self._at_start - len(self._left)
        seconds = (time.monotonic() - self._began) / done * len(self._left) if done else None
        self.going = runs.set_progress(db, self._run_id, share, seconds)
        if self._listener:
            self._listener(share, seconds)


def endpoint_for(run: Run, chosen: Choice, typed: TypedKeys) -> Endpoint | None:
    """A run keeps its model. It follows the chosen address while that model is still the chosen one."""
    if run.judge == "local":
        return None
    if chosen.model != run.model:
        chosen = replace(chosen, base_url=run.base_url, model=run.model)
    endpoint = chosen.endpoint(typed)
    if run.needs_key and not endpoint.api_key and endpoint.base_url == run.base_url:
        raise JudgeError(_("This run needs its key again. Enter it, or set OPENAI_API_KEY, then resume."))
    return endpoint


def judge(
    store: Store,
    run_id: int,
    endpoint: Endpoint | None,
    *,
    again: judgements.Again | None = None,
    limit: int | None = None,
    on_progress: OnProgress | None = None,
) -> None:
    """Judge what is due, or the first `limit` cases of it. Each result is saved before another is begun."""
    if_killed = _("Trying the first rows was cut short. Resume to judge them all.") if limit else ""
    with exclusively(store, run_id), _marked_going(store, run_id, if_killed):
        with store.writing() as db:
            if again:
                judgements.make_due(db, run_id, again)
            if endpoint:
                runs.set_endpoint(db, run_id, endpoint)
            run, revision = existing(db, run_id), settings.revision(db)
            total, due = len(judgements.feedback_ids(db, run_id)), judgements.feedback_ids(db, run_id, "due")
            if not due:
                return
            progress = _Progress(run_id, total, due, on_progress)
            progress.advance(db, [])
        if not endpoint:
            _encode_background(store, run, progress)
        while progress.going and not _judge_cases(store, run, endpoint, due[:limit], progress):
            pass
        if not endpoint and progress.going and (len(due) == total or run.learned is None):
            with store.writing() as db:
                runs.set_learned(db, run_id, revision.total)


def _judge_cases(
    store: Store, run: Run, endpoint: Endpoint | None, ids: Sequence[int], progress: _Progress
) -> bool:
    """False if the tag list was edited or feedback erased meanwhile, which calls for a new judge."""
    with store.reading() as db:
        edition, tag_list, tag_revisions = settings.revision(db).tags, tags.by_id(db), tags.revisions(db)
        ranking = opinions.Ranking(db, run)
    chosen: Judge
    if endpoint:
        chosen = judges.llm(store, endpoint, run.question)
    else:
        chosen, tag_list = judges.local(store, None if run.pasted else run.id)
    for batch in chosen.judge(_due_cases(store, run.id, ids, tag_list, progress)):
        with store.writing() as db:
            runs.add_usage(db, run.id, sum((result.usage for result in batch), Usage()))
            if settings.revision(db).tags != edition:
                return False
            judgements.save(db, run.id, batch, tag_revisions)
            ranking.update(db, [result.case.id for result in batch])
            progress.advance(db, (result.case for result in batch))
    return True


def start(
    store: Store,
    run_id: int,
    endpoint: Endpoint | None,
    again: judgements.Again | None = None,
    limit: int | None = None,
) -> None:
    """Judge behind the page. Why it stopped, if it fails, is saved with the run."""
    background.start(_key(store, run_id), lambda: judge(store, run_id, endpoint, again=again, limit=limit))


def is_going(store: Store, run_id: int) -> bool:
    """Also true in the moment before a started run has taken its lock."""
    return background.running(_key(store, run_id)) or is_running(store, run_id)


def pause(store: Store, run_id: int) -> None:
    """Whichever process is judging the run finishes what is in flight, and stops."""
    with store.writing() as db:
        runs.set_going(db, run_id, False)


def resume_interrupted(store: Store, chosen: Choice) -> None:
    """Carry on with the runs whose process died, each at the address that it was sent to.

    Not with one that left a message: only a few of its rows were meant to be sent.
    """
    with store.reading() as db:
        interrupted = [
            run
            for run in runs.newest_first(db)
            if run.going and not run.message and not is_running(store, run.id)
        ]
    for run in interrupted:
        try:
            start(store, run.id, endpoint_for(run, replace(chosen, base_url=run.base_url), {}))
        except UserError as error:
            with store.writing() as db:
                runs.set_going(db, run.id, False, str(error))


def _key(store: Store, run_id: int) -> object:
    return ("judging", store.path, run_id)


@contextmanager
def _marked_going(store: Store, run_id: int, if_killed: str) -> Iterator[None]:
    with store.writing() as db:
        runs.set_going(db, run_id, True, if_killed)
    message = ""
    try:
        yield
    except Exception as error:
        message = str(error) if isinstance(error, UserError) else background.unexpected()
        raise
    finally:
        with store.writing() as db:
            runs.set_going(db, run_id, False, message)


def _encode_background(store: Store, run: Run, progress: _Progress) -> None:
    """This is most of a new run's time, so it is done in steps that can be shown and paused."""
    from faithfulness.judges.local import encoded_texts
    from faithfulness.usecases.encoding import embedder

    if run.pasted or run.learned is not None:
        return
    with store.reading() as db:
        studied = judges.background_of(db, run.id)
    for start in range(0, len(studied), _PAGE):
        if progress.going:
            cases = studied[start : start + _PAGE]
            embedder(store)([text for case in cases for text in encoded_texts(case.feedback)])
            with store.writing() as db:
                progress.advance(db, cases)


def _due_cases(
    store: Store, run_id: int, due: Sequence[int], tag_list: Mapping[int, Tag], progress: _Progress
) -> Iterator[Case]:
    for start in range(0, len(due), _PAGE):
        with store.reading() as db:
            page = judgements.cases(db, run_id, due[start : start + _PAGE], tag_list, due_only=True)
        for case in page:
            if not progress.going:
                return
            yield case
