"""One pasted feedback."""

from dataclasses import dataclass

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION, Example, Row, Rule
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.files.tag_cells import parse_answer
from faithfulness.i18n import _
from faithfulness.judges.base import Exchange
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import catalogue, importing, results
from faithfulness.runs.judging import OnProgress, Order
from faithfulness.store import examples, judgements, rules, runs, tags
from faithfulness.store.judgements import SavedJudgement


@dataclass(frozen=True, slots=True)
class Checked:
    run: runs.Run
    case: results.CaseResult


def typed_row(project: Project, feedback: str, tag_names: str) -> Row:
    if not feedback.strip():
        raise UserError(_("The feedback is empty. Paste what the user wrote."))
    if len(feedback) > limits.CELL_CHARACTERS:
        raise UserError(
            _(
                "The feedback is over {limit:,} characters. Paste a shorter part.",
                limit=limits.CELL_CHARACTERS,
            )
        )
    if not (predicted := parse_answer(tag_names, project.read(tags.ids_by_key))):
        raise UserError(_("There are no tags. Enter the ones that the model predicted, such as: Editor, BUG"))
    names = tuple(dict.fromkeys(one.tag for one in predicted))
    return Row("1", storable(feedback).strip(), names, predictions=predicted)


def check(
    project: Project,
    feedback: str,
    tag_names: str,
    question: str,
    judge: JudgeSettings,
    while_waiting: OnProgress | None = None,
) -> int:
    """Judge a paste, and return its run's id. Whatever `while_waiting` raises cancels it, and nothing is kept."""
    rows, question = [typed_row(project, feedback, tag_names)], question.strip() or DEFAULT_QUESTION
    imported = importing.open_or_create(project, rows, judge, question=question, pasted=True)
    run_id = imported.run.id
    try:
        return importing.judge(project, imported, Order(judge, on_progress=while_waiting)).id
    except BaseException:
        if project.read(judgements.counts, run_id).due:
            catalogue.delete(project, run_id, tags_too=imported.new_tags)
        raise


def checked(project: Project, run_id: int) -> Checked | None:
    with project.reading() as db:
        run = runs.get(db, run_id)
        if not run or not run.pasted:
            return None
        cases = results.of_cases(db, run_id, judgements.feedback_ids(db, run_id))
    return next((Checked(run, case) for case in cases.values()), None)


def earlier(project: Project) -> list[int]:
    """The run ids of all checks, the newest first."""
    return [run.id for run in project.read(runs.newest_first, pasted=True) if run.rows]


def evidence(
    project: Project, judgement: SavedJudgement
) -> tuple[list[Example], list[Rule], Exchange | None]:
    """The examples and rules that a judgement saw, and its prompt and reply."""
    with project.reading() as db:
        exchange = judgements.exchange(db, judgement.exchange_id or 0)
        return examples.by_ids(db, judgement.examples), rules.by_ids(db, judgement.rules), exchange
