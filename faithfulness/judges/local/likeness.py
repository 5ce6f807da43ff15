"""How alike two feedback are, in meaning and in wording."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs
from scipy.sparse import csr_array

from faithfulness.text import digest, fold

Floats = NDArray[np.floating]

_WORD_SLOTS = 2**16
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
        words = {*_WORD.findall(folded), *_HAN_PAIR.findall(folded)}
        slots = {crc32(word.encode()) % _WORD_SLOTS for word in words}
        return cls(digest(folded), vector.copy(), np.array(sorted(slots), np.int32))


class Texts:
    """Texts laid out so that many can be compared with many at once."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.vectors = np.array([text.vector for text in texts])
        self._words = _word_matrix(texts).T.tocsr()

    def compare(self, others: Sequence[Text]) -> tuple[Floats, Floats]:
        """A row for each of `others`: its cosines with these texts, and its likeness to them, from 0 to 1."""
        cosines = np.array([text.vector for text in others]) @ self.vectors.T
        wording = (_word_matrix(others) @ self._words).toarray()
        return cosines, (np.exp(2 * (cosines - 1)) + wording) / 2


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


def ridge(kernel: Floats, targets: Floats, noise: float | Floats) -> tuple[Floats, Floats]:
    """Kernel ridge regression, in the kernel's own memory: the weights, and the diagonal of the inverse.

    A row's weight over its diagonal entry is the error on that row of a fit that left it out.
    """
    kernel[np.diag_indices_from(kernel)] += noise
    factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    weights = cho_solve((factor, True), targets, check_finite=False)
    inverse, _ = get_lapack_funcs("trtri", (factor,))(factor, lower=True, overwrite_c=True)
    return weights, np.einsum("ij,ij->j", inverse, inverse)


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-6)


def _word_matrix(texts: Sequence[Text]) -> csr_array:
    counts = np.array([len(text.words) for text in texts])
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    starts = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    return csr_array(
        (values, np.concatenate([text.words for text in texts]), starts), (len(texts), _WORD_SLOTS)
    )
