"""How alike two feedback are, in meaning and in wording."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, get_lapack_funcs
from scipy.sparse import csr_array

from faithfulness.text import digest, fold

Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

WORD_SLOTS = 2**16
_COMMON_WORDS = 128
_WORD = re.compile(r"[^\W\u3400-\u9fff]+|\S")
_HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")


class Text(NamedTuple):
    key: bytes
    """Equal for the same feedback."""
    vector: Floats
    words: NDArray[np.int32]

    @classmethod
    def of(cls, feedback: str, vector: Floats) -> "Text":
        folded = fold(feedback)
        words = _WORD.findall(folded) + ([] if folded.isascii() else _HAN_PAIR.findall(folded))
        slots = np.fromiter(set(map(_slot, words)), np.int32)
        return cls(digest(folded), vector.copy(), slots)


class Texts:
    """Texts laid out so that many can be compared with many at once."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.row = {text.key: row for row, text in enumerate(texts)}
        self.vectors = np.array([text.vector for text in texts])
        words = word_matrix(texts).T.tocsr()
        # Most matches are on the few commonest words, where a dense product is several times as quick.
        by_use = np.argsort(-np.diff(words.indptr), kind="stable")
        self._common = by_use[:_COMMON_WORDS]
        self._common_words = words[self._common].toarray()
        words.data[np.isin(words.tocoo().row, self._common)] = 0
        words.eliminate_zeros()
        self._rare_words = words

    def likeness(self, others: Sequence[Text]) -> Floats:
        """A row for each of `others`, from 0 to 1: half for meaning, half for wording."""
        likeness: Floats = np.exp(np.array([2 * text.vector for text in others]) @ self.vectors.T - 2)
        words = word_matrix(others)
        likeness += words[:, self._common].toarray() @ self._common_words
        likeness += (words @ self._rare_words).toarray()
        likeness /= 2
        return likeness

    def find(self, others: Sequence[Text]) -> tuple[Indices, Indices]:
        """Which of `others` are among these texts, and where."""
        rows = np.array([self.row.get(text.key, -1) for text in others], np.intp)
        return (rows >= 0).nonzero()[0], rows[rows >= 0]


class Space:
    """Takes out of vectors what all of a team's feedback has in common, leaving what tells it apart."""

    def __init__(self, vectors: Floats, default_centre: Floats) -> None:
        # A few rows say little about a team's feedback, so both corrections fade in with their number.
        self._centre = (vectors.sum(0) + 20 * default_centre) / (len(vectors) + 20)
        centred = unit(vectors - self._centre)
        variances, axes = np.linalg.eigh(centred.T @ centred * vectors.shape[1] / (len(vectors) + 200))
        self._axes = axes * (1 + variances) ** -0.25

    def points(self, vectors: Floats) -> Floats:
        return self.directions(vectors - self._centre)

    def directions(self, differences: Floats) -> Floats:
        return unit(differences @ self._axes)


def inverted(kernel: Floats, noise: float | Floats) -> Floats:
    """The inverse of a kernel with noise on its diagonal. The kernel is overwritten."""
    kernel[np.diag_indices_from(kernel)] += noise
    factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    inverse: Floats = get_lapack_funcs("potri", (factor,))(factor, lower=True, overwrite_c=True)[0]
    inverse += np.tril(inverse, -1).T
    return inverse


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-6)


def word_matrix(texts: Sequence[Text]) -> csr_array:
    """A unit row for each text."""
    counts = np.array([len(text.words) for text in texts])
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    starts = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    return csr_array(
        (values, np.concatenate([text.words for text in texts]), starts), (len(texts), WORD_SLOTS)
    )


@lru_cache(maxsize=WORD_SLOTS)
def _slot(word: str) -> int:
    return crc32(word.encode()) % WORD_SLOTS
