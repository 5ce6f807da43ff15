"""The local judge. docs/local-judge.md has the method."""

from faithfulness.judges.local.judge import BACKGROUND_SIZE, LocalJudge
from faithfulness.judges.local.passages import encoded_texts

__all__ = ["BACKGROUND_SIZE", "LocalJudge", "encoded_texts"]
