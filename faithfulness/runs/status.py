"""Where a run stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from filelock import Timeout

from faithfulness.errors import UserError
from faithfulness.i18n import _, ngettext, percent
from faithfulness.project import Project
from faithfulness.store import judgements, queue, runs
from faithfulness.store.runs import Run

RunState = Literal["running", "pausing", "paused", "interrupted", "done"]


@dataclass(frozen=True, slots=True)
class Status:
    run: Run
    state: RunState
    counts: judgements.Counts
    errors: dict[str, int]
    cases: int
    reviewed: int

    @property
    def going(self) -> bool:
        return self.state in ("running", "pausing")


def of_run(project: Project, run_id: int) -> Status:
    going = is_going(project, run_id)  # Asked first: a run that ends in between then reads as complete.
    with project.reading() as db:
        run, counts = runs.existing(db, run_id), judgements.counts(db, run_id)
        errors = judgements.errors(db, run_id) if counts.unjudged else {}
        cases, reviewed = (queue.count(db, queue.Filter(run_id, state)) for state in ("all", "reviewed"))
    if going:
        state: RunState = "running" if run.goal or not counts.due else "pausing"
    else:
        state = "done" if not counts.due else "interrupted" if run.goal else "paused"
    return Status(run, state, counts, errors, cases, reviewed)


def is_going(project: Project, run_id: int) -> bool:
    """In this process or in any other."""
    return project.store.is_locked(runs.lock_name(run_id))


@contextmanager
def exclusively(project: Project, run_id: int) -> Iterator[None]:
    try:
        # `is_going` holds it for a moment.
        held = project.store.lock(runs.lock_name(run_id)).acquire(timeout=1)
    except Timeout:
        raise UserError(_("This run is being judged right now. Wait for it, or pause it first.")) from None
    with held:
        yield


def row_counts(rows: int, no_feedback: int, no_tags: int) -> str:
    parts = [ngettext("{n} row", "{n} rows", rows)]
    if no_feedback:
        parts.append(_("{count:,} with no feedback", count=no_feedback))
    if no_tags:
        parts.append(_("{count:,} with no tags", count=no_tags))
    return " · ".join(parts)


def progress(share: float, seconds_left: float | None) -> str:
    done = _("{share} done", share=percent(share))
    if not seconds_left:
        return done
    if seconds_left < 90:
        return f"{done} · " + ngettext(
            "about {n} second left", "about {n} seconds left", max(1, round(seconds_left))
        )
    return f"{done} · " + ngettext(
        "about {n} minute left", "about {n} minutes left", round(seconds_left / 60)
    )
