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
    return list(takewhile(lambda other: other.id != run.id, _in_time(project)))[::-1]


def weeks_before(project: Project, run: Run) -> Iterator[Run]:
    """Those over other feedback."""
    shared = overlaps(project, run)
    for other in before(project, run):
        if shared.get(other.id, 0) < _SAME_FEEDBACK and not is_rerun(project, other):
            yield other


def of_one_tagger(project: Project, run: Run) -> tuple[list[Run], list[Run]]:
    """The runs before and after it, nearest first, up to where the tagger changed.

    That is where someone marked it, or after an earlier run that gave this one's feedback other tags.
    """
    in_time, shared = _in_time(project), overlaps(project, run)
    replaced = {
        other.id
        for other in in_time
        if other.id < run.id and shared.get(other.id, 0) >= _MOST and _retagged(project, other, run)
    }

    def beside_it(order: Sequence[Run]) -> set[int]:
        changes, changes_before = 0, {}
        for other in order:
            changes_before[other.id] = changes = changes + other.new_tagger
            changes += other.id in replaced
        return {id for id, count in changes_before.items() if count == changes_before.get(run.id)}

    # An old week that is imported late may have been tagged then or now, so it must fit either way.
    same = beside_it(in_time) & beside_it(sorted(in_time, key=lambda other: other.id))
    earlier = before(project, run)
    return (
        [other for other in earlier if other.id in same],
        [other for other in in_time[len(earlier) + 1 :] if other.id in same],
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


def _in_time(project: Project) -> list[Run]:
    """In the order of import, but for a file whose own dates all lie before those of an earlier one."""
    by_id = {run.id: run for run in reversed(project.read(runs.newest_first))}

    def order() -> list[int]:
        placed: list[tuple[int, date]] = []
        for run in by_id.values():
            days = dated.days.values() if (dated := calendar(project, run)) else ()
            first, last = min(days, default=date.min), max(days, default=date.max)
            later = (place for place, (_id, start) in enumerate(placed) if first < start and last <= start)
            placed.insert(next(later, len(placed)), (run.id, first))
        return [id for id, _start in placed]

    return [by_id[id] for id in remembered(project, "in time", list(by_id), order)]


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
