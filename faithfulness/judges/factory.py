"""The only place that knows which kind of judge it builds. Each is imported when wanted, since that is slow."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from faithfulness.domain import Endpoint, Verdict
from faithfulness.judges.base import Embed, Judge, Memory, Teaching
from faithfulness.judges.cascade import Cascade, RunSoFar
from faithfulness.judges.settings import JudgeSettings
from faithfulness.judges.spending import Spending

if TYPE_CHECKING:
    from faithfulness.judges.llm import LlmJudge, TagFaithfulness
    from faithfulness.judges.local import LocalJudge


@dataclass(frozen=True, slots=True)
class Supplies:
    """What a project lends to a judge."""

    embed: Embed
    memory: Memory
    reviewed: Callable[[str], Mapping[str, Verdict]]
    """People's verdicts on a feedback, by tag name."""
    local: Callable[[Teaching], "LocalJudge"]
    """The local judge, which the project keeps, since studying its reference rows is slow."""
    run: Callable[[Teaching], RunSoFar]
    spending: Spending = field(default_factory=Spending)
    """Counts each request to a model, and may hold them back."""


def build(settings: JudgeSettings, teaching: Teaching, supplies: Supplies) -> Judge:
    match settings.kind:
        case "local":
            return supplies.local(teaching)
        case "llm":
            return llm(settings.endpoint, teaching, supplies)
        case "cascade":
            return cascade(settings.endpoint, teaching, supplies)


def cascade(endpoint: Endpoint, teaching: Teaching, supplies: Supplies) -> Cascade:
    return Cascade(supplies.local(teaching), llm(endpoint, teaching, supplies), supplies.run(teaching))


def llm(endpoint: Endpoint, teaching: Teaching, supplies: Supplies) -> "LlmJudge":
    from faithfulness.judges.llm import LlmJudge

    return LlmJudge(
        endpoint, teaching, memory=supplies.memory, embed=supplies.embed, spending=supplies.spending
    )


def metric(
    endpoint: Endpoint, teaching: Teaching, supplies: Supplies, no_tag_words: Collection[str]
) -> "TagFaithfulness":
    from faithfulness.judges.llm import TagFaithfulness

    return TagFaithfulness(
        endpoint,
        tags=teaching.tags,
        examples=teaching.examples,
        rules=teaching.rules,
        question=teaching.question,
        memory=supplies.memory,
        embed=supplies.embed,
        reviewed=supplies.reviewed,
        no_tag_words=no_tag_words,
    )


def connect(settings: JudgeSettings) -> None:
    """Raises an error that names the cause, unless the model answers."""
    from faithfulness.judges.llm import check_connection

    check_connection(settings.endpoint)


def models(settings: JudgeSettings) -> list[str]:
    """The names that the server lists."""
    from faithfulness.judges.llm import list_models

    return list_models(replace(settings, model="any").endpoint)
