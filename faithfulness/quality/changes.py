"""What rose and fell against an earlier run or week, and each tag's share over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np

from faithfulness.project import Project
from faithfulness.quality import counts, evidence, succession
from faithfulness.quality.counts import Count, TrueCounts
from faithfulness.quality.scope import Scope, calendar
from faithfulness.stats.movers import Counted, Direction, movers
from faithfulness.stats.samples import Tally
from faithfulness.store import runs
from faithfulness.store.runs import Run

_POINTS = 12


@dataclass(frozen=True, slots=True)
class Change:
    before: Count
    now: Count
    share_before: float
    share: float
    moved: Direction | None
    """None where the difference could be chance."""


@dataclass(frozen=True, slots=True)
class Changes:
    before: TrueCounts
    now: TrueCounts
    same_tagger: bool
    by_tag: Sequence[Change]
    """In the order of the counts."""

    def of(self, counts: TrueCounts) -> dict[int, Change]:
        """By tag id. None at all if these changes are of only a part of those counts."""
        return {change.now.tag.id: change for change in self.by_tag if self.now.scope == counts.scope}

    @property
    def movers(self) -> list[Change]:
        """Rises before falls, and the largest first."""
        moved = [change for change in self.by_tag if change.moved]
        return sorted(moved, key=lambda c: (c.moved != "up", -abs(c.share - c.share_before)))


def since_last(project: Project, scope: Scope) -> Changes | None:
    """Against the week or run before. A first file of several weeks gives its last week against the one before."""
    scope = _latest(project, scope)
    earlier = before(project, scope)
    return between(project, earlier[0], scope) if earlier else None


def before(project: Project, scope: Scope, limit: int = 1) -> list[Scope]:
    """The like scopes in earlier weeks of the file, or else in earlier runs, newest first."""
    run = project.read(runs.existing, scope.run_id)
    if scope.week and (dated := calendar(project, run)) and min(dated.weeks) < scope.week:
        return [replace(scope, week=week) for week in reversed(dated.weeks) if week < scope.week][:limit]
    return [in_run(scope, other.id) for other in islice(succession.weeks_before(project, run), limit)]


def in_run(scope: Scope, run_id: int) -> Scope:
    return replace(scope, run_id=run_id, week=None)


def between(project: Project, earlier: Scope, later: Scope) -> Changes:
    return evidence.current(project, ("changes", earlier, later), lambda: _between(project, earlier, later))


def _between(project: Project, earlier: Scope, later: Scope) -> Changes:
    old, new = counts.of_scope(project, earlier), counts.of_scope(project, later)
    old_by_id = {count.tag.id: count for count in old.by_tag}
    pairs = [(old_by_id[count.tag.id], count) for count in new.by_tag if count.tag.id in old_by_id]
    same_tagger = _same_tagger(project, old, new)
    if not (pairs and old.rows and new.rows):
        return Changes(old, new, same_tagger, [])
    was, now = zip(*pairs, strict=True)
    moved = movers(_counted(old.rows, was), _counted(new.rows, now), same_tagger=same_tagger)
    by_tag = [
        Change(first, second, first.estimate / old.rows, second.estimate / new.rows, direction)
        for (first, second), direction in zip(pairs, moved, strict=True)
    ]
    return Changes(old, new, same_tagger, by_tag)


def history(project: Project, scope: Scope) -> list[TrueCounts]:
    """Oldest first, up to this scope. A first file of several weeks is shown week by week."""

    def find() -> list[TrueCounts]:
        last = _latest(project, scope)
        found = (
            counts.of_scope(project, each) for each in (*reversed(before(project, last, _POINTS - 1)), last)
        )
        return [each for each in found if each.rows]

    return evidence.current(project, ("history", scope), find)


def _latest(project: Project, scope: Scope) -> Scope:
    if scope.week or before(project, scope):
        return scope
    dated = calendar(project, project.read(runs.existing, scope.run_id))
    # One week's file may well touch two.
    return replace(scope, week=max(dated.weeks)) if dated and len(dated.weeks) > 2 else scope


def _counted(rows: int, by_tag: Sequence[Count]) -> Counted:
    return Counted(
        Tally(rows, np.array([count.tagged for count in by_tag])), [count.interval for count in by_tag]
    )


def _same_tagger(project: Project, old: TrueCounts, new: TrueCounts) -> bool:
    """Not if the tagger is known to have changed between them, or an audit found that it had."""
    if old.run.id == new.run.id:
        return True
    first, second = (new, old) if new.run.id in _ids(succession.before(project, old.run)) else (old, new)
    alike, cut = _ids(succession.of_one_tagger(project, second.run)[0]), second.footing.contradicted
    return first.run.id in takewhile(lambda id: not cut or id != cut.id, alike)


def _ids(found: Sequence[Run]) -> list[int]:
    return [run.id for run in found]
