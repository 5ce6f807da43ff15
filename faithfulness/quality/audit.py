"""Drawing a run's random sample."""

import random
from dataclasses import dataclass

from faithfulness.domain import Row
from faithfulness.project import Project
from faithfulness.store import Database, audits, runs, tags


@dataclass(frozen=True, slots=True)
class Audit:
    drawn: int
    reviewed: int
    disputed: int
    outdated: int
    usable: list[int]
    """The numbers of the rows before the first unfinished one.

    Later rows that happen to be reviewed are mostly the suspicious ones, and would bias the estimate.
    """


def draw(project: Project, run_id: int, size: int, seed: int | None = None) -> list[Row]:
    """Extend the audit to this many rows, or to all that can be judged, and return it whole."""
    with project.writing() as db:
        runs.existing(db, run_id)
        drawn = audits.drawn(db, run_id)
        others = sorted(set(runs.numbers(db, run_id, judgeable=True)) - set(drawn))
        more = random.Random(seed).sample(others, max(0, min(size - len(drawn), len(others))))
        audits.extend(db, run_id, more)
        tag_list, rows = tags.by_id(db), runs.rows(db, run_id, drawn + more)
    return [Row(row.id, row.feedback, tuple(tag_list[id].name for id in row.tag_ids)) for row in rows]


def progress(db: Database, run_id: int) -> Audit:
    drawn = audits.drawn(db, run_id)
    unfinished = [number for number, _feedback in audits.unfinished(db, run_id)]
    usable = drawn[: drawn.index(unfinished[0])] if unfinished else drawn
    return Audit(len(drawn), len(drawn) - len(unfinished), *audits.doubtful(db, run_id), usable)
