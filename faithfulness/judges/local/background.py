"""What the tagger did with other feedback. Its slips are rarely repeated on similar rows."""

from collections.abc import Sequence

import numpy as np

from faithfulness.judges.local.likeness import Floats, Text, Texts, ridge

_NOISE = 0.6
_FEW_ROWS = 30  # In a background this small, even the commonest tags may be all slips.
_BLOCK = 500


class Background:
    """Answers about a text always leave that text's own row out."""

    def __init__(self, texts: Sequence[Text], marks: Floats) -> None:
        self._row = {text.key: row for row, text in enumerate(texts)}
        self._marks = marks
        self._counts = marks.sum(0)
        if not texts:
            return
        self._texts = Texts(texts)
        self._sums = marks.T @ self._texts.vectors

        likeness = np.empty((len(texts), len(texts)), np.float32)
        for start in range(0, len(texts), _BLOCK):
            likeness[start : start + _BLOCK] = self._texts.compare(texts[start : start + _BLOCK])[1]
        self._weights, precision = ridge(likeness, marks, _NOISE)
        self._left_out = marks - self._weights / precision[:, None]

    def familiarity(self, texts: Sequence[Text]) -> Floats:
        """From 0 to 1, how well the other rows tell each tag apart: it takes rows with it and rows without."""
        with_tag = self._counts - self._own_marks(texts)
        others = len(self._row) - np.array([[text.key in self._row] for text in texts], np.float32)
        fewer = np.minimum(with_tag, others - with_tag)
        familiarity: Floats = fewer / (fewer + 1 + (_FEW_ROWS / np.maximum(others, 1)) ** 2)
        return familiarity

    def shares(self, texts: Sequence[Text]) -> Floats:
        """About what share of the rows like each text got each tag."""
        shares = np.zeros((len(texts), self._marks.shape[1]), np.float32)
        inside, rows = self._find(texts)
        if inside:
            shares[inside] = self._left_out[rows]
        if self._row and (outside := [i for i, text in enumerate(texts) if text.key not in self._row]):
            shares[outside] = self._texts.compare([texts[i] for i in outside])[1] @ self._weights
        return shares

    def typicality(self, points: Floats, owners: Sequence[Text]) -> Floats:
        """The cosine of each point, a text or a passage of its owner, with the centre of each tag's rows."""
        own = self._own_marks(owners)
        if not self._row:
            return own
        vectors = np.array([owner.vector for owner in owners])
        products = points @ self._sums.T - own * (points * vectors).sum(1, keepdims=True)
        squares = (self._sums**2).sum(1) + own * (1 - 2 * vectors @ self._sums.T)
        return np.where(self._counts > own, products / np.sqrt(np.maximum(squares, 1e-3)), 0)

    def _own_marks(self, texts: Sequence[Text]) -> Floats:
        marks = np.zeros((len(texts), self._marks.shape[1]), np.float32)
        inside, rows = self._find(texts)
        marks[inside] = self._marks[rows]
        return marks

    def _find(self, texts: Sequence[Text]) -> tuple[list[int], list[int]]:
        inside = [i for i, text in enumerate(texts) if text.key in self._row]
        return inside, [self._row[texts[i].key] for i in inside]
