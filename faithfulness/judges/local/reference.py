"""What the tagger did with other feedback. Its slips are rarely repeated on similar rows."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from faithfulness.judges.local.likeness import (
    WORD_SLOTS,
    Floats,
    Indices,
    Text,
    Texts,
    inverted,
    unit,
    word_matrix,
)

_NOISE = 0.6
_FEW_ROWS = 40  # Among so few, even the commonest tags may be all slips.
_NEIGHBOURS = 10
_ROWS_A_NEIGHBOUR = 5


class Reference:
    """Each answer has a row for each text and a column for each tag, and leaves that text's own row out."""

    def __init__(self, texts: Sequence[Text], marks: Floats, mentions: Floats, meanings: Floats) -> None:
        """For each tag, `mentions` counts its rows that name it, and `meanings` has the direction of its wording."""
        self._marks, self._counts = marks, marks.sum(0)
        self.size = len(texts)
        self.mention_rates: Floats = mentions / (self._counts + 3)
        self.usual_share = 0.0
        """The mean of `shares` over the tags that the rows got."""
        self.aptness = 0.0
        """How well the tags' wording points to their rows: high for topics, low for emotions."""
        self._texts = Texts(texts) if texts else None
        if not self._texts:
            return
        self._centres = marks.T @ self._texts.vectors
        self.aptness = float((unit(self._centres) * meanings).sum(1) @ self._counts / max(marks.sum(), 1))

        uses = np.bincount(np.concatenate([text.words for text in texts]), minlength=WORD_SLOTS)
        self._rarity = (1 + np.log((1 + len(texts)) / (1 + uses))).astype(np.float32)
        self._wordings = (self._telling_words(texts).T @ csr_array(marks)).tocsr()
        self._wording_squares = self._wordings.power(2).sum(0)

        inverse = inverted(self._texts.likeness(texts), _NOISE)
        self._weights = (csr_array(marks.T) @ inverse.T).T
        self._left_out = marks - self._weights / inverse.diagonal()[:, None]
        self.usual_share = float((self._left_out * marks).sum() / max(marks.sum(), 1))

    def counts(self, texts: Sequence[Text]) -> Floats:
        """How many rows got each tag."""
        counts: Floats = self._counts - self._own_marks(texts)
        return counts

    def familiarity(self, texts: Sequence[Text]) -> Floats:
        """From 0 to 1, how well the other rows tell each tag apart: it takes rows with it and rows without."""
        others = np.full((len(texts), 1), len(self._marks), np.float32)
        others[self._find(texts)[0]] -= 1
        with_tag = self.counts(texts)
        fewer = np.minimum(with_tag, others - with_tag)
        familiarity: Floats = fewer / (fewer + 1 + (_FEW_ROWS / np.maximum(others, 1)) ** 2)
        return familiarity

    def shares(self, texts: Sequence[Text]) -> Floats:
        """About what share of the rows like each text got each tag."""
        shares = np.zeros((len(texts), len(self._counts)), np.float32)
        if self._texts:
            inside, rows = self._find(texts)
            shares[inside] = self._left_out[rows]
            if len(outside := np.delete(np.arange(len(texts)), inside)):
                shares[outside] = self._texts.likeness([texts[i] for i in outside.tolist()]) @ self._weights
        return shares

    def typicality(self, points: Floats, starts: Indices, texts: Sequence[Text]) -> Floats:
        """The cosine with the centre of each tag's rows: of each text's best point, from its start on."""
        own = self._own_marks(texts)
        if not self._texts:
            return own
        products = points @ self._centres.T
        squares = (self._centres**2).sum(1) + own * (1 - 2 * products[starts])
        owners = np.repeat(np.arange(len(texts)), np.diff(starts, append=len(points)))
        products -= own[owners] * (points * points[starts[owners]]).sum(1, keepdims=True)
        return self._cosines(np.maximum.reduceat(products, starts), squares, own)

    def wording(self, texts: Sequence[Text]) -> Floats:
        """The same for each text's words, of which the rare ones count most."""
        own = self._own_marks(texts)
        if not self._texts:
            return own
        products = (self._telling_words(texts) @ self._wordings).toarray()
        return self._cosines(products - own, self._wording_squares + own * (1 - 2 * products), own)

    def overlaps(self, columns: Indices, others: Indices) -> Floats:
        """For each pair of tags, the cosine between the centres of their rows."""
        if not self._texts:
            return np.zeros(len(columns))
        overlaps: Floats = (unit(self._centres[columns]) * unit(self._centres[others])).sum(1)
        return overlaps

    def neighbours(self, texts: Sequence[Text]) -> tuple[int, Floats]:
        """How many of the most similar rows were looked at, and how many of those got each tag."""
        size = min(_NEIGHBOURS, len(self._marks) // _ROWS_A_NEIGHBOUR)
        if not (self._texts and size):
            return 0, self._own_marks(texts) * 0
        likeness = self._texts.likeness(texts)
        likeness[self._find(texts)] = -1
        return size, self._marks[np.argpartition(-likeness, size - 1)[:, :size]].sum(1)

    def _cosines(self, products: Floats, squares: Floats, own: Floats) -> Floats:
        cosines: Floats = products / np.sqrt(np.maximum(squares, 1e-3)) * (self._counts > own)
        return cosines

    def _telling_words(self, texts: Sequence[Text]) -> csr_array:
        words = word_matrix(texts)
        words.data = self._rarity[words.indices]
        words.data /= np.repeat(np.sqrt(words.power(2).sum(1)), np.diff(words.indptr))
        return words

    def _own_marks(self, texts: Sequence[Text]) -> Floats:
        marks = np.zeros((len(texts), len(self._counts)), np.float32)
        inside, rows = self._find(texts)
        marks[inside] = self._marks[rows]
        return marks

    def _find(self, texts: Sequence[Text]) -> tuple[Indices, Indices]:
        return self._texts.find(texts) if self._texts else (np.empty(0, np.intp),) * 2
