"""The LLM judge: ragas's Faithfulness metric, rewritten for tags, over any OpenAI-compatible endpoint."""

import os

from faithfulness.judges.llm.metric import TagFaithfulness, check_connection
from faithfulness.judges.llm.result import TagResult

__all__ = ["TagFaithfulness", "TagResult", "check_connection"]

# ragas reads this once, at its first use, and accepts no other spelling.
os.environ["RAGAS_DO_NOT_TRACK"] = "true"
