"""How runs follow one another: week after week, or again over the same feedback."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import takewhile

from faithfulness.project import Project
from faithfulness.quality.scope import calendar, remembered, rows_of
from faithfulness.store import runs, tallies
from faithfulness.store.runs import Run

_SAME_FEEDBACK = 0.95
_MOST = 0.5
_RETAGGED = 0.05


def overlaps(project: Project, run: Run) -> dict[int, float]:
    """About what share of a run's rows each other run holds too, by its id."""
    holders = _holders(project, run)
    others = {id for held_by in holders for id in held_by}
    return {id: sum(id in held_by for held_by in holders) / len(holders) for id in others}


def is_rerun(project: Project, run: Run) -> bool:
    """Whether earlier runs hold nearly all of its feedback, as when another tagger is tried."""
    holders = _holders(project, run)
    return sum(any(id < run.id for id in held_by) for held_by in holders) >= _SAME_FEEDBACK * len(holders)


def before(project: Project, run: Run) -> list[Run]:
    """The runs that come before it in time, nearest first."""
    version = project.read(tallies.run_ids)
    in_time = remembered(project, "in time", version, lambda: _in_time(project))
    by_id = {other.id: other for other in project.read(runs.newest_first)}
    return [by_id[id] for id in reversed(list(takewhile(run.id.__ne__, in_time))) if id in by_id]


def weeks_before(project: Project, run: Run) -> Iterator[Run]:
    """Those over other feedback."""
    shared = overlaps(project, run)
    for other in before(project, run):
        if shared.get(other.id, 0) < _SAME_FEEDBACK and not is_rerun(project, other):
            yield other


def of_one_tagger(project: Project, run: Run) -> tuple[list[Run], list[Run]]:
    """The runs imported before and after it, nearest first, up to where the tagger changed.

    That is where someone marked it, or after an earlier run that gave this one's feedback other tags.
    """
    everyone = project.read(runs.newest_first)
    starts = [other.id for other in everyone if other.new_tagger]
    shared = overlaps(project, run)
    starts += [
        other.id + 1
        for other in everyone
        if other.id < run.id and shared.get(other.id, 0) >= _MOST and _retagged(project, other, run)
    ]
    first = max((id for id in starts if id <= run.id), default=0)
    end = min((id for id in starts if id > run.id), default=float("inf"))
    return (
        [other for other in everyone if first <= other.id < run.id],
        [other for other in reversed(everyone) if run.id < other.id < end],
    )


def rivals(
    project: Project, newest_first: Sequence[Run], second: Run | None = None
) -> tuple[Run, Run] | None:
    """The latest two runs over mostly the same feedback, the older first, or the best match for `second`."""
    by_id = {run.id: run for run in newest_first}
    for new in [second] if second else newest_first:
        shared = {id: share for id, share in overlaps(project, new).items() if id in by_id}
        if found := [id for id, share in shared.items() if second or (id < new.id and share >= _MOST)]:
            return by_id[max(found, key=lambda id: (round(shared[id], 1), id < new.id, id))], new
    return None


def _in_time(project: Project) -> list[int]:
    """In the order of import, but for a file whose own dates all lie before those of an earlier one."""
    order: list[tuple[int, date]] = []
    for run in reversed(project.read(runs.newest_first)):
        dated = calendar(project, run)
        first, last = (min(dated.days.values()), max(dated.days.values())) if dated else (date.min, date.max)
        later = (place for place, (_id, start) in enumerate(order) if first < start and last <= start)
        order.insert(next(later, len(order)), (run.id, first))
    return [id for id, _start in order]


def _retagged(project: Project, old: Run, new: Run) -> bool:
    def find() -> bool:
        earlier = {(id, frozenset(given)) for id, given in rows_of(project, old).pairs()}
        rows = rows_of(project, new)
        shared = rows[rows.among(id for id, _given in earlier)].pairs()
        return sum((id, frozenset(given)) not in earlier for id, given in shared) > _RETAGGED * len(shared)

    return remembered(project, ("retagged", old.id, new.id), None, find)


def _holders(project: Project, run: Run) -> list[set[int]]:
    version = project.read(tallies.run_ids)
    return remembered(project, ("holders", run.id), version, lambda: project.read(tallies.holders, run.id))
