"""How near a feedback is to each of some texts, in wording and in meaning."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faithfulness.text import shingles

Vectors = NDArray[np.float32]
Scores = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Query:
    pieces: frozenset[str]
    vector: Vectors | None


class TextIndex:
    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.vectors: Vectors | None = None

    def nearness(self, query: Query) -> Scores:
        """From -1 to 2 for each text. Meaning counts once both sides have vectors."""
        scores = self._wording.overlap(query.pieces)
        if query.vector is not None and self.vectors is not None:
            # Not `@`: a BLAS library's threads would spin between these many small products.
            scores += np.einsum("ij,j->i", self.vectors, query.vector)
        return scores

    def query(self, place: int) -> Query:
        return Query(shingles(self.texts[place]), None if self.vectors is None else self.vectors[place])

    @cached_property
    def _wording(self) -> "_Wording":
        return _Wording(self.texts)


class _Wording:
    """An inverted index of shingles."""

    def __init__(self, texts: list[str]) -> None:
        places = defaultdict(list)
        self._sizes = np.zeros(len(texts))
        for place, text in enumerate(texts):
            pieces = shingles(text)
            self._sizes[place] = len(pieces)
            for piece in pieces:
                places[piece].append(place)
        self._places = {piece: np.array(found, dtype=np.int32) for piece, found in places.items()}

    def overlap(self, pieces: frozenset[str]) -> Scores:
        """The Jaccard similarity to each text."""
        hits = [self._places[piece] for piece in pieces if piece in self._places]
        shared = np.bincount(np.concatenate(hits) if hits else np.zeros(0, int), minlength=len(self._sizes))
        return shared / (self._sizes + len(pieces) - shared)
