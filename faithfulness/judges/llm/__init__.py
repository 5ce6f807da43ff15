"""The LLM judge: ragas's Faithfulness metric, rewritten for tags, over any OpenAI-compatible endpoint."""

from faithfulness.judges.llm.metric import TagFaithfulness, check_connection
from faithfulness.judges.llm.result import TagResult

__all__ = ["TagFaithfulness", "TagResult", "check_connection"]
