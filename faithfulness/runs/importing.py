"""From rows to a judged run."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from uuid import uuid4

from faithfulness.domain import DEFAULT_QUESTION, RightTags, Row
from faithfulness.errors import JudgeError, UserError
from faithfulness.files.cells import storable
from faithfulness.files.column_names import original, shows_verdicts
from faithfulness.files.header import distinct_names
from faithfulness.files.hierarchy import placed, without_tags
from faithfulness.files.prose import key
from faithfulness.i18n import _
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project, encoder_name
from faithfulness.runs import catalogue, costs, results
from faithfulness.runs.judging import Judging, Order
from faithfulness.store import Database, judgements, originals, runs, tags, unlisted
from faithfulness.store.database import listed
from faithfulness.store.originals import Invented
from faithfulness.store.runs import Run


@dataclass(frozen=True, slots=True)
class Imported:
    run: Run
    new: bool
    new_tags: Collection[int] = ()
    labels: Sequence[RightTags] = ()
    """People's own, for the caller to import as reviews."""


def open_or_create(
    project: Project,
    rows: Sequence[Row],
    judge: JudgeSettings,
    *,
    name: str | None = None,
    suggested_name: str = "",
    question: str = DEFAULT_QUESTION,
    pasted: bool = False,
    headings: Sequence[str] = (),
    settle: Callable[[Database], None] = lambda db: None,
) -> Imported:
    """The same rows with the same judge and model resume their run, unless given a new name.

    `headings` name the cells in each row's `lines`. `settle` says what the tags that are not on the list mean.
    """
    judge = judge.checked() if judge.asks_a_model else JudgeSettings(judge.kind, model=encoder_name())
    if not any(row.feedback.strip() and row.tags for row in rows):
        raise UserError(_("No row has both feedback and tags. Check which columns hold them."))
    blind = not shows_verdicts(rows[0].columns)
    rows, headings = _without_results(rows, headings)
    digest = _digest(rows, question)
    name, suggested_name = name and storable(name).strip(), storable(suggested_name)
    with project.writing() as db:
        known, had_list = tags.names(db).keys(), unlisted.has_list(db)
        rows = placed(rows, tags.by_key(db))
        strangers = unlisted.counts(db, rows)
        settle(db)
        nothing = unlisted.no_tag_keys(db)
        rows = without_tags(rows, nothing)
        if not any(row.tags for row in rows):
            raise UserError(
                _("There are only words that you said mean no tag, so there is nothing to judge.")
            )
        labels = [
            RightTags(row.feedback, row.right_tags, suggested_name, blind=blind)
            for row in rows
            if row.feedback and row.right_tags is not None
        ]
        if not pasted and (run := _resumed(db, digest, judge, name)):
            return Imported(run, new=False, labels=labels)
        name = (
            catalogue.free(db, name) if name else _first_free(db, uuid4().hex if pasted else suggested_name)
        )
        settled = tags.names(db).keys()
        id = runs.create(db, rows, name=name, digest=digest, question=question, judge=judge, pasted=pasted)
        _adopt(db, rows)
        made_up = sum(count for tag, count in strangers.items() if key(tag) not in nothing)
        invented = Invented(made_up, sum(len(row.tags) for row in rows)) if had_list else None
        originals.save(db, id, headings, rows, invented)
        if had_list:
            unlisted.mark(db, tags.names(db).keys() - settled)
        return Imported(runs.existing(db, id), True, tags.names(db).keys() - known, labels)


def quote(
    project: Project, rows: Sequence[Row], order: Order, *, name: str | None, question: str
) -> costs.Quote | None:
    """What the order would cost on these rows, as a new run or as the run that they resume."""
    if not (order.judge.asks_a_model and rows):
        return None
    digest = _digest(_without_results(rows, ())[0], question)
    if run := project.read(_resumed, digest, order.judge, name and name.strip()):
        return costs.quote_run(project, run, order.judge, order.again)
    return costs.quote_rows(
        project, without_tags(rows, project.read(unlisted.no_tag_keys)), order.judge, question
    )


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


def _without_results(rows: Sequence[Row], headings: Sequence[str]) -> tuple[Sequence[Row], Sequence[str]]:
    """An export's verdicts are not the user's columns. Kept, their reasons would quote examples past erasure."""
    if not shows_verdicts(rows[0].columns):
        return rows, headings
    ours = {original(name): name for name in rows[0].columns if original(name) in results.COLUMNS}
    kept = [position for position, name in enumerate(distinct_names(headings)) if name not in ours.values()]

    def stripped(row: Row) -> Row:
        columns = {name: cell for name, cell in row.columns.items() if name not in ours.values()}
        return replace(row, columns=columns, lines=tuple([line[i] for i in kept] for line in row.lines))

    return list(map(stripped, rows)), [headings[position] for position in kept]


def _adopt(db: Database, rows: Sequence[Row]) -> None:
    """A tag without a parent takes the one that the file gives it."""
    known = tags.by_key(db)
    given = {key(one.tag): key(one.parent) for row in reversed(rows) for one in row.predictions if one.parent}
    for child, parent in given.items():
        if parent in known and not known[child].parent:
            with suppress(UserError):  # Two rows may each put one tag under the other.
                tags.set_parent(db, known[child].id, known[parent].id)


def _digest(rows: Sequence[Row], question: str) -> bytes:
    hashed = hashlib.blake2b(question.encode(), digest_size=16)
    for row in rows:
        hashed.update(
            listed((row.id, row.feedback, row.tags, *row.columns.items(), *row.predictions)).encode()
        )
    return hashed.digest()


def _first_free(db: Database, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(name for name in names if not runs.named(db, name))
