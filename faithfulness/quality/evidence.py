"""The audited rows that speak for a run: its own, and those of other audits of the same tagger."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from faithfulness.project import Project
from faithfulness.quality import audit, succession
from faithfulness.quality.scope import Families, remembered, rows_of
from faithfulness.stats.movers import contradicts
from faithfulness.stats.precision import MINIMUM_AUDIT
from faithfulness.stats.samples import Labelled
from faithfulness.store import Database, complete_reviews, runs, settings, tallies
from faithfulness.store.runs import Run

T = TypeVar("T")

NEARLY_ALL = 0.9
"""A run with this share of its rows reviewed needs no draw: whatever the rest are like, they are few."""

_HALF_LIFE = 200
"""An audit's weight halves with each so many audited rows that are nearer in time."""
_ENOUGH_ROWS = 4 * _HALF_LIFE


class Known(NamedTuple):
    """A feedback with a blind, complete review."""

    feedback_id: int
    given: tuple[int, ...]
    right: tuple[int, ...]
    last_tag_id: int


class Loan(NamedTuple):
    run: Run
    rows: tuple[Known, ...]
    weight: float


@dataclass(frozen=True, slots=True)
class Footing:
    own: tuple[Known, ...]
    loans: tuple[Loan, ...]
    contradicted: Run | None
    """The nearest run whose audit found other mistakes than the later ones. It and all before it are left out."""


def version(db: Database) -> object:
    """Changes whenever anything does that a count rests on."""
    return settings.revision(db), tallies.marks(db)


def current(project: Project, key: Hashable, make: Callable[[], T]) -> T:
    return remembered(project, key, project.read(version), make)


def covered(project: Project) -> dict[int, int]:
    """The last tag id that each feedback was blindly and completely reviewed against."""
    return current(project, "covered", lambda: project.read(complete_reviews.covered, blind=True))


def known(project: Project, rows: Sequence[tuple[int, tuple[int, ...]]]) -> list[Known]:
    """Those of these feedback ids and predicted tags that have such a review."""
    last_tag = covered(project)
    rows = [row for row in rows if row[0] in last_tag]
    right = project.read(tallies.right_tags, {id for id, _given in rows})
    return [Known(id, given, right.get(id, ()), last_tag[id]) for id, given in rows]


def audited(project: Project, run: Run) -> list[Known]:
    """A random sample of a run's rows, repeats included. Another run's audit is one too, if they share their rows."""

    def find() -> list[Known]:
        rows = rows_of(project, run)
        reviewed = rows[rows.among(covered(project))]
        if len(reviewed) >= NEARLY_ALL * len(rows):
            return known(project, reviewed.pairs())
        holding = [id for id, share in succession.overlaps(project, run).items() if share >= NEARLY_ALL]
        with project.reading() as db:
            own = _drawn(db, run.id)
            others = {id for other in holding for id, _given in _drawn(db, other)}
        inherited = dict(reviewed[reviewed.among(others - {id for id, _given in own})].pairs())
        return known(project, [*own, *inherited.items()])

    return current(project, ("audited", run.id), find)


def sampled_runs(project: Project) -> set[int]:
    """The ids of the runs that have an audit, or need none. It reads none of their rows."""

    def find() -> set[int]:
        reviewed = project.read(tallies.rows_among, covered(project))
        return project.read(tallies.audited_runs) | {
            run.id
            for run in project.read(runs.newest_first)
            if reviewed.get(run.id, -1) >= NEARLY_ALL * (run.rows - run.no_feedback)
            and not succession.is_rerun(project, run)
        }

    return current(project, "sampled runs", find)


def footing(project: Project, run: Run) -> Footing:
    return current(project, ("footing", run.id), lambda: _footing(project, run))


def _footing(project: Project, run: Run) -> Footing:
    own = tuple({row.feedback_id: row for row in audited(project, run)}.values())
    before, after = succession.of_one_tagger(project, run)
    found = _borrow(project, own, before)
    if len(own) + sum(len(loan.rows) for loan in found.loans) < MINIMUM_AUDIT:
        # Only then, so that a week's figures do not go on changing once it has some.
        return _borrow(project, own, after)
    return found


def labelled(rows: Sequence[Known], columns: Families) -> Labelled:
    last_tag_ids = np.array([row.last_tag_id for row in rows]).reshape(-1, 1)
    return Labelled(
        columns.flags([row.given for row in rows]),
        columns.flags([row.right for row in rows]),
        np.array([min(family) for family in columns.families]) <= last_tag_ids,
    )


def _borrow(project: Project, own: tuple[Known, ...], nearest_first: Sequence[Run]) -> Footing:
    rows, loans = list(own), list[Loan]()
    sampled = sampled_runs(project)
    for run in (run for run in nearest_first if run.id in sampled):
        if len(rows) >= _ENOUGH_ROWS:
            break
        seen = {row.feedback_id for row in rows}
        lent = tuple(
            {row.feedback_id: row for row in audited(project, run) if row.feedback_id not in seen}.values()
        )
        lent = lent[: _ENOUGH_ROWS * 2 - len(rows)]
        if lent and rows and _at_odds(rows, lent):
            return Footing(own, tuple(loans), run)
        if lent:
            loans.append(Loan(run, lent, 0.5 ** (len(rows) / _HALF_LIFE)))
            rows += lent
    return Footing(own, tuple(loans), None)


def _at_odds(new: Sequence[Known], old: Sequence[Known]) -> bool:
    columns = Families({(id,) for row in (*new, *old) for id in (*row.given, *row.right)})
    return contradicts(labelled(new, columns), labelled(old, columns))


def _drawn(db: Database, run_id: int) -> list[tuple[int, tuple[int, ...]]]:
    rows = runs.rows(db, run_id, audit.progress(db, run_id).complete)
    return [(row.feedback_id or 0, tuple(row.tag_ids)) for row in rows]
