"""What one tag's examples teach about that tag."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from faithfulness.domain import Example
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.likeness import Floats, Text, Texts, ridge

# Variances, in log-odds.
_LIKENESS = 8.0
_SIGNAL = 0.035
_TAGGING = 2.0
_ADDED = 10.0  # Added tags are all right by construction, which must not flatter the tagger's.

# Cosines.
_SIMILAR = 0.4
_FIRST_BAR = 0.62
_OVERRIDE_BAR = 0.75
_LAST_BAR = 0.9

_SLIPS = 0.05  # The share of reviews taken to be wrong.
_MOST_VOTES = 12  # For one example, however close.
_SHOWN = 3


class Lesson(NamedTuple):
    example: Example
    evidence: Evidence


class Advice(NamedTuple):
    """From one tag's examples, with a row for each feedback asked about."""

    fitted: Floats
    """The regression's estimate of each of its targets."""
    yes_votes: Floats
    votes: Floats
    """Paraphrases vote directly, and one vote weighs as much as all other evidence."""
    examples: list[tuple[Example, ...]]
    """The similar examples that weighed most, heaviest first."""


class TagExamples:
    """Kernel regression of the examples' signals and, in the last column, of the evidence's miss."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._examples = [lesson.example for lesson in lessons]
        texts = [lesson.evidence.text for lesson in lessons]
        self.row = {text.key: row for row, text in enumerate(texts)}
        self._texts = Texts(texts)
        self._yes = np.array([example.verdict == "yes" for example in self._examples])
        self._insistent = np.array([example.override or example.pinned for example in self._examples])
        added = np.array([example.added for example in self._examples])
        self._predicted = ~added
        self._signals = np.array([lesson.evidence.signals for lesson in lessons]) * ~added[:, None]
        self._taggings = np.array([lesson.evidence.tagging for lesson in lessons])
        self._misses, noise = _misses(self._yes, expit([lesson.evidence.log_odds for lesson in lessons]))

        self._targets = np.column_stack([self._signals, self._misses * noise])
        kernel = _LIKENESS * self._texts.compare(texts)[1] + _ADDED * np.outer(added, added)
        kernel += self._tagger_kernel(self._signals, self._taggings) * self._predicted[:, None]
        self._weights, self._precision = ridge(kernel, self._targets, noise)
        self.moments = self._targets.T @ self._weights

    def moments_of(self, text: Text) -> Floats:
        """What `moments` would lack without this text's example."""
        row = self.row[text.key]
        moments: Floats = np.outer(self._weights[row], self._weights[row]) / self._precision[row]
        return moments

    def is_about(self, points: Floats) -> list[bool]:
        """Whether a feedback like each of these was found to have the tag."""
        close = points @ self._texts.vectors.T > _FIRST_BAR
        return list((close & self._yes).any(1))

    def advise(self, evidence: Sequence[Evidence]) -> Advice:
        texts = [item.text for item in evidence]
        signals = np.array([item.signals for item in evidence])
        taggings = np.array([item.tagging for item in evidence])
        cosines, likeness = self._texts.compare(texts)
        fitted = (_LIKENESS * likeness + self._tagger_kernel(signals, taggings)) @ self._weights
        others = np.full((len(texts), 1), len(self.row))
        if own := [(i, self.row[text.key]) for i, text in enumerate(texts) if text.key in self.row]:
            at, rows = np.transpose(own)
            fitted[at] = self._targets[rows] - self._weights[rows] / self._precision[rows, None]
            cosines[at, rows] = -1
            others[at] -= 1

        # The more examples there are, the likelier that one is close by chance, so the closer it must be.
        bar = _LAST_BAR - (_LAST_BAR - _FIRST_BAR) / (1 + others / 10)
        bars = np.where(self._insistent, np.minimum(bar, _OVERRIDE_BAR), bar)
        similar = cosines > _SIMILAR
        votes = _MOST_VOTES * expit((cosines - bars) / 0.04 - np.log(_MOST_VOTES)) * similar
        pull = votes + likeness * np.abs(self._misses) * similar
        return Advice(fitted, votes @ self._yes, votes.sum(1), [self._heaviest(row) for row in pull])

    def _tagger_kernel(self, signals: Floats, taggings: Floats) -> Floats:
        """A tagger errs alike where the evidence is alike, and where it gave the same tags together."""
        squares = (taggings**2).sum(1, keepdims=True) + (self._taggings**2).sum(1)
        tagged_alike = np.exp(2 * taggings @ self._taggings.T - squares) * self._predicted
        kernel: Floats = _SIGNAL * signals @ self._signals.T + _TAGGING * tagged_alike
        return kernel

    def _heaviest(self, pull: Floats) -> tuple[Example, ...]:
        rows = pull.nonzero()[0]
        return tuple(self._examples[row] for row in rows[np.argsort(-pull[rows])[:_SHOWN]])


def _misses(yes: NDArray[np.bool], expected: Floats) -> tuple[Floats, Floats]:
    """One Newton step of a logistic fit: the likelihood's slope at each verdict, and its variance.

    The variance is flattened, as there is no second step to correct a long first one.
    """
    spread = expected * (1 - expected)
    reviewed = _SLIPS + (1 - 2 * _SLIPS) * expected
    slope = (yes - reviewed) * (1 - 2 * _SLIPS) * spread / (reviewed * (1 - reviewed))
    return slope, 1 / (0.05 + 0.6 * spread)
