"""The LLM judge: ragas's Faithfulness metric, rewritten for tags, over any OpenAI-compatible endpoint.

The metric and `LlmJudge` take the same two steps. Only the metric imports ragas, which takes seconds.
"""

from typing import TYPE_CHECKING

from faithfulness.judges.llm.judge import LlmJudge
from faithfulness.judges.llm.model import check_connection, list_models

if TYPE_CHECKING:
    from faithfulness.judges.llm.metric import TagFaithfulness

__all__ = ["LlmJudge", "TagFaithfulness", "check_connection", "list_models"]


def __getattr__(name: str) -> object:
    if name != "TagFaithfulness":
        raise AttributeError(name)
    from faithfulness.judges.llm.metric import TagFaithfulness

    return TagFaithfulness
