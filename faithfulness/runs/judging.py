"""Judging a run: in the foreground or behind the page, pausing, and resuming after anything."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from faithfulness.domain import Case
from faithfulness.errors import JudgeError, UserError, explain
from faithfulness.i18n import _
from faithfulness.judges import factory
from faithfulness.judges.base import Teaching
from faithfulness.judges.providers import price_of
from faithfulness.judges.settings import JudgeSettings
from faithfulness.judges.spending import Halted, Spending
from faithfulness.project import Project
from faithfulness.runs import choosing, opinions, status, teaching
from faithfulness.store import Database, judgements, runs, settings, tags

OnProgress = Callable[[float, float | None], object]
"""Takes the share done and the seconds left."""

_PAGE = 500
PAUSE_SECONDS = 10
"""How long a pause waits for the replies that are already paid for."""


@dataclass(frozen=True, slots=True)
class Order:
    """What a judge is to do with a run: whatever is due, after making some due `again`."""

    judge: JudgeSettings
    again: judgements.Again | None = None
    limit: int | None = None
    """Only the first so many cases, to try the judge."""
    on_progress: OnProgress | None = None
    max_cost: float | None = None
    """Dollars, for the whole run and from now on. None keeps the run's limit, and infinity lifts it."""

    def __post_init__(self) -> None:
        if self.max_cost is not None and not self.max_cost >= 0:  # Also NaN.
            raise UserError(_("The spending limit must be a number of dollars, such as 2.50."))


class _Paused(Exception):
    pass


class Judging:
    """Holds a run from the moment that it is made until `finish` returns, which any thread may call."""

    def __init__(self, project: Project, run_id: int, order: Order) -> None:
        self._project, self._order = project, replace(order, judge=order.judge.checked())
        with ExitStack() as stack:
            stack.enter_context(status.exclusively(project, run_id))
            with project.writing() as db:
                if order.max_cost is not None:
                    runs.set_max_cost(db, run_id, order.max_cost if order.max_cost < math.inf else None)
                if order.again:
                    judgements.make_due(db, run_id, order.again)
                runs.set_judge(db, run_id, self._order.judge)
                runs.set_goal(db, run_id, "some" if order.limit else "all")
                self._run = runs.existing(db, run_id)
                self._total = len(judgements.feedback_ids(db, run_id))
                failed = set(judgements.feedback_ids(db, run_id, "unjudged"))
                self._due = sorted(judgements.feedback_ids(db, run_id, "due"), key=failed.__contains__)
                self._left, self._began = set(self._due), time.monotonic()
                self._advance(db, [])
            self._held = stack.pop_all()
        self._scored = False
        self._spending = Spending(self._run.usage)

    def finish(self) -> None:
        """Each result is saved before another is begun. Why it stopped, if it fails, is saved with the run."""
        cause = ""
        with self._held:
            try:
                with suppress(_Paused):
                    self._judge_all()
            except Halted as halt:
                cause = str(halt) if self._going else ""
            except Exception as error:
                cause = explain(error)
                raise
            finally:
                with self._project.writing() as db:
                    runs.set_usage(db, self._run.id, self._spending.used)
                    runs.set_goal(db, self._run.id, None, cause)

    def _judge_all(self) -> None:
        if self._run.max_cost is not None and self._run.judge.asks_a_model:
            self._spending = _limited(self._run, self._run.max_cost)
        revision = self._project.revision()
        while self._due and not self._judge_until_changed():
            pass
        if self._scored and (len(self._due) == self._total or self._run.learned is None):
            self._project.write(runs.set_learned, self._run.id, revision.total)

    def _judge_until_changed(self) -> bool:
        """False if the tag list was edited or feedback erased meanwhile, which calls for a new judge."""
        with self._project.reading() as db:
            taught, tag_revisions = teaching.stored(self._project, db, self._run.question), tags.revisions(db)
            ranking = opinions.Ranking(db, self._run.id)
            taught_at = self._revision = settings.revision(db)
        supplies = teaching.supplies(self._project, None if self._run.pasted else self._run.id, self._encode)
        judge = factory.build(self._order.judge, taught, replace(supplies, spending=self._spending))
        give_up_at = math.inf
        for batch in judge.judge(self._due_cases(taught, taught_at)):
            with self._project.writing() as db:
                runs.set_usage(db, self._run.id, self._spending.used)
                if settings.revision(db).erasures != taught_at.erasures:
                    return False  # What is in flight may quote the erased feedback.
                if batch:
                    judgements.save(db, self._run.id, batch, tag_revisions)
                    ranking.update(db, [result.case.id for result in batch])
                if finished := [result for result in batch if not result.provisional]:
                    self._scored = all(j.probability is not None for one in finished for j in one.judgements)
                self._advance(db, (result.case for result in finished))
            self._report()
            if not self._going:
                self._spending.halt()
                give_up_at = min(give_up_at, time.monotonic() + (0 if self._run.pasted else PAUSE_SECONDS))
                if time.monotonic() >= give_up_at:
                    break
        self._stop_if_paused()
        return self._revision.tags == taught_at.tags

    def _due_cases(self, taught: Teaching, taught_at: settings.Revision) -> Iterator[Case]:
        """Ends early for a pause or a new judge, so that what is in flight is still finished and saved."""
        due = self._due[: self._order.limit]
        for start in range(0, len(due), _PAGE):
            ids = due[start : start + _PAGE]
            for case in self._project.read(judgements.cases, self._run.id, ids, taught.by_id, due_only=True):
                if not self._going or self._revision.tags != taught_at.tags:
                    return
                yield case

    def _encode(self, cases: Sequence[Case]) -> None:
        """This is most of a new run's time, so it is done in steps that can be shown and paused."""
        from faithfulness.judges.local import encoded_texts

        if self._run.pasted or self._run.learned is not None:
            return
        for start in range(0, len(cases), _PAGE):
            self._stop_if_paused()
            page = cases[start : start + _PAGE]
            self._project.embed([text for case in page for text in encoded_texts(case.feedback)])
            # Where a model is asked next, encoding is the lesser part, and would show the run as done.
            self._project.write(self._advance, [] if self._order.judge.asks_a_model else page)
            self._report()

    def _advance(self, db: Database, cases: Iterable[Case]) -> None:
        """Count these cases as dealt with, and learn from the store what others have done meanwhile."""
        self._left.difference_update(case.id for case in cases)
        done = len(self._due) - len(self._left)
        self._share = 1 - len(self._left) / max(self._total, 1)
        self._seconds = (time.monotonic() - self._began) / done * len(self._left) if done else None
        self._going = runs.set_progress(db, self._run.id, self._share, self._seconds)
        self._revision = settings.revision(db)

    def _report(self) -> None:
        if self._order.on_progress:
            self._order.on_progress(self._share, self._seconds)

    def _stop_if_paused(self) -> None:
        if not self._going:
            raise _Paused


def _limited(run: runs.Run, dollars: float) -> Spending:
    if price := run.judge.price or price_of(run.judge.endpoint):
        return Spending(run.usage, dollars, price)
    raise JudgeError(
        _(
            "A spending limit needs a price, and none is known for {model}. Enter yours in Settings, or set "
            "FAITHFULNESS_PRICE to the dollars for a million tokens in and out, such as 0.4,1.6.",
            model=run.judge.model,
        )
    )


def start(project: Project, run_id: int, order: Order) -> None:
    """Judge behind the page."""
    judging = Judging(project, run_id, order)
    project.jobs.start(judging, judging.finish)


def pause(project: Project, run_id: int) -> None:
    """Whichever process is judging the run begins no more requests, waits a little for those out, and stops."""
    project.write(runs.set_goal, run_id, None)


def resume_interrupted(project: Project, chosen: JudgeSettings) -> None:
    """Carry on with the whole runs whose process died, each at the address that it was sent to."""
    for run in project.read(runs.newest_first):
        if run.goal == "all" and not project.store.is_locked(run.lock):
            try:
                start(
                    project,
                    run.id,
                    Order(choosing.for_run(run, replace(chosen, base_url=run.judge.base_url))),
                )
            except UserError as error:
                project.write(runs.set_goal, run.id, None, str(error))
