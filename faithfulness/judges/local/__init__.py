"""The local judge. docs/local-judge.md has the method."""

from faithfulness.judges.local.judge import REFERENCE_SIZE, LocalJudge
from faithfulness.judges.local.passages import encoded_texts

__all__ = ["REFERENCE_SIZE", "LocalJudge", "encoded_texts"]
