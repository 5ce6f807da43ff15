"""An example votes directly on its paraphrases, so that one correction is enough for all of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from faithfulness.domain import Example
from faithfulness.judges.local.likeness import Flags, Floats, Indices, Text
from faithfulness.text import digest, fold

EXAMPLES_A_TAG = 800

# Cosines.
_SIMILAR = 0.45
_FIRST_BAR = 0.62
_OVERRIDE_BAR = 0.75
_LAST_BAR = 0.9

_MOST_VOTES = 12  # For one example, however close. One vote weighs as much as all other evidence.


class Votes(NamedTuple):
    """An entry for each example that is similar to a feedback asked about."""

    rows: Indices
    columns: Indices
    examples: Indices
    yes: Flags
    weights: Floats


def voters(examples: Sequence[Example]) -> list[Example]:
    """Each tag's pinned examples, then its newest."""
    by_tag = defaultdict(list)
    for example in sorted(examples, key=lambda example: (example.pinned, example.id)):
        by_tag[example.tag.name].append(example)
    return [example for several in by_tag.values() for example in several[-EXAMPLES_A_TAG:]]


class Paraphrases:
    def __init__(self, examples: Sequence[Example], points: Floats, column: Mapping[str, int]) -> None:
        self.examples = examples
        self._vectors = points
        self._columns = np.array([column[example.tag.name] for example in examples], np.intp)
        self._yes = np.array([example.verdict == "yes" for example in examples], bool)
        self._insistent = np.array([example.override or example.pinned for example in examples], bool)
        self._counts = np.bincount(self._columns, minlength=len(column))
        self._own: dict[bytes, list[int]] = defaultdict(list)
        for i, example in enumerate(examples):
            self._own[digest(fold(example.feedback))].append(i)

    def votes(self, texts: Sequence[Text]) -> Votes:
        cosines = np.array([text.vector for text in texts]) @ self._vectors.T
        reviewed = np.zeros((len(texts), len(self._counts)), bool)
        for row, text in enumerate(texts):
            if own := self._own.get(text.key):
                cosines[row, own], reviewed[row, self._columns[own]] = -1, True
        rows, examples = (cosines > _SIMILAR).nonzero()
        columns = self._columns[examples]

        # The more examples there are, the likelier that one is close by chance, so the closer it must be.
        others = self._counts[columns] - reviewed[rows, columns]
        bars = _LAST_BAR - (_LAST_BAR - _FIRST_BAR) / (1 + others / 10)
        bars = np.where(self._insistent[examples], np.minimum(bars, _OVERRIDE_BAR), bars)
        weights = _MOST_VOTES * expit((cosines[rows, examples] - bars) / 0.04 - np.log(_MOST_VOTES))
        return Votes(rows, columns, examples, self._yes[examples], weights)
