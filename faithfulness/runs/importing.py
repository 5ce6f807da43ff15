"""From rows to a judged run."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from uuid import uuid4

from faithfulness.domain import DEFAULT_QUESTION, Row
from faithfulness.errors import JudgeError, UserError
from faithfulness.files.cells import storable
from faithfulness.i18n import _
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project, encoder_name
from faithfulness.runs import catalogue, costs, results
from faithfulness.runs.judging import Judging, Order
from faithfulness.store import Database, judgements, runs, tags
from faithfulness.store.database import listed
from faithfulness.store.runs import Run


@dataclass(frozen=True, slots=True)
class Imported:
    run: Run
    new: bool
    new_tags: Collection[int] = ()


def open_or_create(
    project: Project,
    rows: Sequence[Row],
    judge: JudgeSettings,
    *,
    name: str | None = None,
    suggested_name: str = "",
    question: str = DEFAULT_QUESTION,
    pasted: bool = False,
) -> Imported:
    """The same rows with the same judge and model resume their run, unless given a new name."""
    judge = judge.checked() if judge.asks_a_model else JudgeSettings(judge.kind, model=encoder_name())
    if not any(row.feedback.strip() and row.tags for row in rows):
        raise UserError(_("No row has both feedback and tags. Check which columns hold them."))
    rows = _without_results(rows)
    digest = _digest(rows, question)
    name, suggested_name = name and storable(name).strip(), storable(suggested_name)
    with project.writing() as db:
        if not pasted and (run := _resumed(db, digest, judge, name)):
            return Imported(run, new=False)
        name = (
            catalogue.free(db, name) if name else _first_free(db, uuid4().hex if pasted else suggested_name)
        )
        known = tags.names(db).keys()
        id = runs.create(db, rows, name=name, digest=digest, question=question, judge=judge, pasted=pasted)
        return Imported(runs.existing(db, id), True, tags.names(db).keys() - known)


def quote(
    project: Project, rows: Sequence[Row], order: Order, *, name: str | None, question: str
) -> costs.Quote | None:
    """What the order would cost on these rows, as a new run or as the run that they resume."""
    if not (order.judge.asks_a_model and rows):
        return None
    digest = _digest(_without_results(rows), question)
    if run := project.read(_resumed, digest, order.judge, name and name.strip()):
        return costs.quote_run(project, run, order.judge, order.again)
    return costs.quote_rows(project, rows, order.judge, question)


def judge(project: Project, imported: Imported, order: Order) -> Run:
    """A new run that the judge cannot even begin is refused, and leaves nothing."""
    _finish(project, imported, Judging(project, imported.run.id, order))
    return project.read(runs.existing, imported.run.id)


def start(project: Project, imported: Imported, order: Order) -> Judging:
    """The same behind the page. Returns the job's key, under which a refusal is found."""
    judging = Judging(project, imported.run.id, order)
    project.jobs.start(judging, lambda: _finish(project, imported, judging))
    return judging


def _finish(project: Project, imported: Imported, judging: Judging) -> None:
    try:
        judging.finish()
    except JudgeError:
        counts = project.read(judgements.counts, imported.run.id)
        if imported.new and counts.due == counts.total:
            catalogue.delete(project, imported.run.id, tags_too=imported.new_tags)
            raise


def _resumed(db: Database, digest: bytes, judge: JudgeSettings, name: str | None) -> Run | None:
    return next((run for run in runs.alike(db, digest, judge) if not name or run.name == name), None)


def _without_results(rows: Sequence[Row]) -> Sequence[Row]:
    """An export's verdicts are not the user's columns. Kept, their reasons would quote examples past erasure."""
    if not set(results.COLUMNS) <= rows[0].columns.keys():
        return rows
    return [
        replace(row, columns={k: v for k, v in row.columns.items() if k not in results.COLUMNS})
        for row in rows
    ]


def _digest(rows: Sequence[Row], question: str) -> bytes:
    hashed = hashlib.blake2b(question.encode(), digest_size=16)
    for row in rows:
        hashed.update(listed((row.id, row.feedback, row.tags, *row.columns.items())).encode())
    return hashed.digest()


def _first_free(db: Database, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(name for name in names if not runs.named(db, name))
