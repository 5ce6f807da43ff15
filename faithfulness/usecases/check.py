"""One pasted feedback."""

from dataclasses import dataclass

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION, Row, Tag
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.files.tag_cells import parse_tags
from faithfulness.i18n import _
from faithfulness.judges.base import Exchange
from faithfulness.store import Store, examples, judgements, runs
from faithfulness.store.judgements import SavedJudgement
from faithfulness.usecases import importing, results
from faithfulness.usecases.choice import Choice, TypedKeys
from faithfulness.usecases.runs import known_tags


@dataclass(frozen=True, slots=True)
class Sample:
    """Something to try on the empty page."""

    feedback: str
    tags: tuple[Tag, ...]


@dataclass(frozen=True, slots=True)
class Checked:
    run: runs.Run
    case: results.CaseResult


CHINESE_SAMPLE = Sample(
    "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。",
    (
        Tag("关注列表", "module", "关注作者、管理关注，以及关注页里他们的新文章", one_a_row=True),
        Tag("功能优化", "type", "现有功能不够好用，希望改进"),
        Tag("BUG", "type", "Something is broken: a crash, an error or lost data"),
    ),
)
ENGLISH_SAMPLE = Sample(
    "The editor crashes every time I attach a photo, and I lose what I wrote.",
    (
        Tag("Editor", "module", "Writing and formatting an article, pictures included", one_a_row=True),
        CHINESE_SAMPLE.tags[2],
        Tag("Billing", "module", "Subscriptions, prices, charges and refunds", one_a_row=True),
    ),
)


def typed_row(store: Store, feedback: str, tags: str) -> Row:
    if not feedback.strip():
        raise UserError(_("The feedback is empty. Paste what the user wrote."))
    if len(feedback) > limits.CELL_CHARACTERS:
        raise UserError(
            _(
                "The feedback is over {limit:,} characters. Paste a shorter part.",
                limit=limits.CELL_CHARACTERS,
            )
        )
    if not (names := parse_tags(tags, known_tags(store))):
        raise UserError(_("There are no tags. Enter the ones that the model predicted, such as: Editor, BUG"))
    return Row("1", storable(feedback).strip(), names)


def check(store: Store, feedback: str, tags: str, question: str, choice: Choice, typed: TypedKeys) -> int:
    """Judge a paste, and return its run's id."""
    rows = [typed_row(store, feedback, tags)]
    return importing.judge_rows(
        store, rows, choice, typed, question=question.strip() or DEFAULT_QUESTION, pasted=True
    ).id


def checked(store: Store, run_id: int) -> Checked | None:
    with store.reading() as db:
        run = runs.get(db, run_id)
        if not run or not run.pasted:
            return None
        cases = results.of_cases(db, run_id, judgements.feedback_ids(db, run_id))
    return next((Checked(run, case) for case in cases.values()), None)


def recent(store: Store, limit: int = 8) -> list[Checked]:
    with store.reading() as db:
        latest = runs.newest_first(db, pasted=True, limit=limit)
    return [found for run in latest if (found := checked(store, run.id))]


def evidence(store: Store, judgement: SavedJudgement) -> tuple[list[examples.Listed], Exchange | None]:
    """The examples that a judgement saw, and its prompt and reply."""
    with store.reading() as db:
        return examples.by_ids(db, judgement.examples), judgements.exchange(db, judgement.exchange_id or 0)
