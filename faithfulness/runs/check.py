"""One pasted feedback."""

from dataclasses import dataclass

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION, Example, Row, Rule, Tag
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
class Showcase:
    """Something to try on the empty page."""

    feedback: str
    tags: tuple[Tag, ...]


@dataclass(frozen=True, slots=True)
class Checked:
    run: runs.Run
    case: results.CaseResult


CHINESE_SHOWCASE = Showcase(
    "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。",
    (
        Tag("关注列表", "module", "关注作者、管理关注，以及关注页里他们的新文章", one_a_row=True),
        Tag("功能优化", "type", "现有功能不够好用，希望改进"),
        Tag("BUG", "type", "Something is broken: a crash, an error or lost data"),
    ),
)
ENGLISH_SHOWCASE = Showcase(
    "The editor crashes every time I attach a photo, and I lose what I wrote.",
    (
        Tag("Editor", "module", "Writing and formatting an article, pictures included", one_a_row=True),
        CHINESE_SHOWCASE.tags[2],
        Tag("Billing", "module", "Subscriptions, prices, charges and refunds", one_a_row=True),
    ),
)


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


def takes_samples(project: Project) -> bool:
    """A sample brings its own tags, which have no place on a team's real list."""
    ours = {tag.name for sample in (CHINESE_SHOWCASE, ENGLISH_SHOWCASE) for tag in sample.tags}
    with project.reading() as db:
        return not runs.newest_first(db, limit=1) and all(tag.name in ours for tag in tags.by_id(db).values())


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
