"""Having the chosen model draft a tag's rules or its definition. Nothing is stored."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from faithfulness.domain import Tag
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import costs, teaching
from faithfulness.store.caches import StoredMemory

if TYPE_CHECKING:
    from faithfulness.judges.llm.drafts import Wanted


class Proposal(NamedTuple):
    text: str
    rests_on: Collection[int]
    """The ids of the feedback that the model was shown."""


def quote(project: Project, tag: Tag, wanted: "Wanted", judge: JudgeSettings) -> costs.Quote:
    from faithfulness.judges.llm.drafts import estimate_draft

    return costs.priced(judge, estimate_draft(wanted, teaching.current(project), tag))


def propose(project: Project, tag: Tag, wanted: "Wanted", judge: JudgeSettings) -> list[Proposal]:
    from faithfulness.judges.llm.drafts import draft

    done = draft(wanted, teaching.current(project), tag, judge.endpoint, StoredMemory(project.store))
    return [Proposal(text, {example.feedback_id for example in done.rests_on}) for text in done.texts]
