"""What a language model that judges a tag is shown."""

from typing import TYPE_CHECKING

from faithfulness.domain import Case, Endpoint, Tag
from faithfulness.files.tag_cells import join_tags
from faithfulness.judges import factory
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import check, teaching
from faithfulness.store import Database, judgements, runs, settings, tags

if TYPE_CHECKING:
    from faithfulness.judges.llm.use import PromptUse

_ROWS = 30


def of_tag(project: Project, tag: Tag) -> "PromptUse":
    """Over some rows of the latest run that has the tag."""
    from faithfulness.judges.llm.use import prompt_use

    with project.reading() as db:
        revision, taught, cases = settings.revision(db), teaching.stored(project, db), _cases(db, tag, _ROWS)
    version = revision, tag, cases
    return project.cache.get("prompt use", version, lambda: prompt_use(taught, tag, cases, project.embed))


def sample_row(project: Project, tag: Tag) -> tuple[str, str]:
    """A feedback that was given the tag, and all its tags as they would be typed."""
    case = next(iter(project.read(_cases, tag, 1)), Case("", (tag,)))
    return case.feedback, join_tags(each.name for each in case.tags)


def preview(project: Project, text: str, tag_names: str, judge: JudgeSettings) -> str:
    """What the LLM judge would be sent now. Nothing is sent."""
    row = check.typed_row(project, text, tag_names)
    with project.reading() as db:
        case = Case(row.feedback, tags.resolver(db)(row.tags))
        taught = teaching.stored(project, db, runs.latest_question(db))
    endpoint = Endpoint(judge.base_url, judge.model or "any")
    return factory.llm(endpoint, taught, teaching.supplies(project)).preview(case)


def _cases(db: Database, tag: Tag, most: int) -> list[Case]:
    return judgements.cases(db, *tags.last_rows(db, tag.id, most), tags.by_id(db))
