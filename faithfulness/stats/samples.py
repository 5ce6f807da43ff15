"""Rows as matrices: a line for each row, and a column for each tag."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Numbers = NDArray[np.floating]

_SHARPNESS = 15


@dataclass(frozen=True, slots=True)
class Tally:
    """How many rows there are, and on how many of them each tag stands."""

    rows: int
    tagged: Numbers

    @property
    def shares(self) -> Numbers:
        return self.tagged / max(self.rows, 1)


@dataclass(frozen=True, slots=True)
class Labelled:
    """Random rows that people reviewed completely."""

    given: Flags
    right: Flags
    asked: Flags
    """False where the tag joined the list after the review, which so says nothing of it."""

    def __len__(self) -> int:
        return len(self.given)


def likeness(given: Flags, vectors: Numbers) -> Numbers:
    """The cosine between each row's text and the average text that the tagger gave each tag."""
    texts = _unit(vectors - vectors.mean(axis=0))
    return texts @ _unit(given.T.astype(texts.dtype) @ texts).T


def hints(alike: Numbers) -> Numbers:
    """One vote for each row, shared among the tags whose rows it reads like."""
    votes: Numbers = np.exp(_SHARPNESS * (alike - alike.max(axis=1, keepdims=True)))
    votes /= votes.sum(axis=1, keepdims=True)
    return votes


def _unit(vectors: Numbers) -> Numbers:
    units: Numbers = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return units
