"""What speaks for or against a case's tags before any review is heard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from faithfulness.judges.local.likeness import Flags, Floats, Indices, Text


class Evidence(NamedTuple):
    """On one case. Each array has an entry for each candidate: its predicted tags in order, then the others."""

    text: Text
    columns: Indices
    predicted: Flags
    log_odds: Floats
    signals: Floats
    """What reviews may come to weigh differently, each centred and about as large as the others."""
    tagging: Floats
    """1 if this feedback got the tag, plus the share of similar feedback that did."""
    settled: Flags
    """Whether a no, and whether a yes, has grounds: enough other rows, or wording that is plain."""
    rest: float
    """The probability of each tag that is no candidate."""


class Pairs:
    """The candidates of several cases, end to end."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self.texts = [item.text for item in evidence]
        self.rows = np.repeat(np.arange(len(evidence)), [len(item.columns) for item in evidence])
        self.columns = np.concatenate([item.columns for item in evidence])
        self.predicted = np.concatenate([item.predicted for item in evidence])
        self.log_odds = np.concatenate([item.log_odds for item in evidence])
        self.signals = np.concatenate([item.signals for item in evidence])
        self.tagging = np.concatenate([item.tagging for item in evidence])
