"""How runs follow one another: week after week, or again over the same feedback."""

from collections.abc import Iterator, Sequence

from faithfulness.project import Project
from faithfulness.quality.scope import remembered
from faithfulness.store import runs, tallies
from faithfulness.store.runs import Run

_SAME_FEEDBACK = 0.95
MOST = 0.5


def overlaps(project: Project, run: Run) -> dict[int, float]:
    """About what share of a run's rows each other run holds too, by its id."""
    holders = _holders(project, run)
    others = {id for held_by in holders for id in held_by}
    return {id: sum(id in held_by for held_by in holders) / len(holders) for id in others}


def is_rerun(project: Project, run: Run) -> bool:
    """Whether earlier runs hold nearly all of its feedback, as when another tagger is tried."""
    holders = _holders(project, run)
    return sum(any(id < run.id for id in held_by) for held_by in holders) >= _SAME_FEEDBACK * len(holders)


def weeks_before(project: Project, run: Run) -> Iterator[Run]:
    """The earlier runs over other feedback, newest first."""
    shared = overlaps(project, run)
    for other in project.read(runs.newest_first):
        if other.id < run.id and shared.get(other.id, 0) < _SAME_FEEDBACK and not is_rerun(project, other):
            yield other


def of_one_tagger(project: Project, run: Run) -> tuple[list[Run], list[Run]]:
    """The runs before and after it, nearest first, up to where someone marked that the tagger changed."""
    everyone = project.read(runs.newest_first)
    marks = [other.id for other in everyone if other.new_tagger]
    first = max((id for id in marks if id <= run.id), default=0)
    end = min((id for id in marks if id > run.id), default=float("inf"))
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
        if found := [id for id, share in shared.items() if second or (id < new.id and share >= MOST)]:
            return by_id[max(found, key=lambda id: (round(shared[id], 1), id < new.id, id))], new
    return None


def _holders(project: Project, run: Run) -> list[set[int]]:
    version = project.read(tallies.run_ids)
    return remembered(project, ("holders", run.id), version, lambda: project.read(tallies.holders, run.id))
