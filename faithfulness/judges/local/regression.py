"""Where the evidence missed what reviewers decided, carried over to other feedback.

A Gaussian process models the miss, in log-odds. One part is shared by all tags and linear in the signals.
The other is each tag's own. The fit is linear in the verdicts, so a feedback's own reviews are taken out
of both parts exactly, without fitting again.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from faithfulness.judges.local.evidence import Pairs
from faithfulness.judges.local.likeness import Flags, Floats, Indices, Texts, inverted

# Variances, in log-odds.
_SHARED = 0.015
_SIGNAL = 0.08
_LIKENESS = 10.0
_TAGGING = 4.0
_VOLUNTEERED = 10.0  # Tags that people add are all right by construction, which must flatter no others.

_PREDICTED_A_TAG = 600  # A tag's fit takes cubic time, and more verdicts than these add little.
_OTHERS_A_TAG = 300
_SLIPS = 0.05  # The share of reviews taken to be wrong.
_FLOOR = (0.02, 0.07)  # The least that a verdict weighs: on a predicted tag, and on another.
_TRUSTED = (0.3, 0.6)  # Reviews that confirm this share of the favoured tags get no trust, and full trust.
_LEAST_TRUST_IN_A_TAG = 0.2


class TagFit:
    """Kernel regression, over one tag's verdicts, of their signals and, in the last column, of the miss."""

    def __init__(
        self, rows: Indices, targets: Floats, noise: Floats, volunteered: Flags, likeness: Floats
    ) -> None:
        self.rows, self._signals = rows, targets[:, :-1]
        kernel = self._kernel(likeness[rows], self._signals) + _VOLUNTEERED * np.outer(
            volunteered, volunteered
        )
        self._inverse = inverted(kernel.astype(np.float32), noise)
        self.weights = self._inverse @ targets
        self.signal_weights = _SIGNAL * self._signals.T @ self.weights
        self.moments = targets.T @ self.weights

    def own_moments(self) -> Floats:
        """For each verdict, what `moments` would lack without it."""
        scaled = self.weights / self._inverse.diagonal()[:, None]
        return self.weights[:, :, None] * scaled[:, None, :]

    def fitted_without(self, own_rows: Indices, likeness: Floats, signals: Floats) -> Floats:
        """Each target's estimate for reviewed feedback, had its own verdict not been given."""
        kernel = self._kernel(likeness, signals)
        fitted: Floats = kernel @ self.weights
        places = np.searchsorted(self.rows, own_rows).clip(max=len(self.rows) - 1)
        at = (self.rows[places] == own_rows).nonzero()[0]
        own = places[at]
        pull = (kernel[at] * self._inverse[own]).sum(1) / self._inverse.diagonal()[own]
        fitted[at] -= pull[:, None] * self.weights[own]
        return fitted

    def _kernel(self, likeness: Floats, signals: Floats) -> Floats:
        kernel: Floats = likeness.take(self.rows, 1) + _SIGNAL * signals @ self._signals.T
        return kernel


class Regression:
    def __init__(self, reviewed: Pairs, yes: Flags, no: Flags, complete: Flags, tags: int) -> None:
        """`yes` and `no` flag the pairs. `complete` flags those whose verdict would be known either way."""
        self._texts, self._width = Texts(reviewed.texts), tags
        self._taggings = self._tagging_matrix(reviewed).toarray()
        self._tagging_squares = (self._taggings**2).sum(1)
        likeness = self._likeness(reviewed)

        volunteered = ~(reviewed.predicted | complete)
        misses, noise = _misses(yes, reviewed)
        targets = np.column_stack([reviewed.signals * ~volunteered[:, None], misses * noise]).astype(
            np.float32
        )
        size = targets.shape[1]
        self._tags: dict[int, TagFit] = {}
        self._weights = np.zeros((len(likeness), tags), np.float32)
        self._signal_weights = np.zeros((tags, size - 1), np.float32)

        # The last entry of both is for feedback that nobody has reviewed.
        lacking, tallies = np.zeros((len(likeness) + 1, size, size)), np.zeros((len(likeness) + 1, 2))
        moments = np.zeros((size, size))
        for column, at in _by_tag(reviewed.columns, yes | no):
            predicted = reviewed.predicted[at]
            at = np.union1d(at[predicted][-_PREDICTED_A_TAG:], at[~predicted][-_OTHERS_A_TAG:])
            fit = self._tags[column] = TagFit(
                reviewed.rows[at], targets[at], noise[at], volunteered[at], likeness
            )
            moments += fit.moments
            lacking[fit.rows] += fit.own_moments()
        left = moments - lacking
        self._shared = np.linalg.solve(left[:, :-1, :-1] + np.eye(size - 1) / _SHARED, left[:, :-1, -1:])[
            ..., 0
        ]

        favoured = reviewed.predicted & (reviewed.log_odds > 0.5) & (yes | no)
        np.add.at(tallies, reviewed.rows[favoured], np.column_stack([yes, favoured])[favoured])
        self._trust = _trust(*(tallies.sum(0) - tallies).T)

        unexplained = np.append(-self._shared[-1], 1)
        for column, fit in self._tags.items():
            self._weights[fit.rows, column] = fit.weights @ unexplained
            self._signal_weights[column] = fit.signal_weights @ unexplained

    def shifts(self, pairs: Pairs, wanted: Flags) -> Floats:
        """What to add to the log-odds of each pair. Only the wanted ones are sure to be right."""
        likeness = self._likeness(pairs)
        own_part = (likeness @ self._weights)[pairs.rows, pairs.columns]
        own_part += (pairs.signals * self._signal_weights[pairs.columns]).sum(1)

        own_rows = np.full(len(likeness), -1)
        inside, rows = self._texts.find(pairs.texts)
        own_rows[inside] = rows
        own_rows = own_rows[pairs.rows]
        shared, trust = self._shared[own_rows], self._trust[own_rows]
        for column, at in _by_tag(pairs.columns, wanted & (own_rows >= 0)):
            if fit := self._tags.get(column):
                fitted = fit.fitted_without(own_rows[at], likeness[pairs.rows[at]], pairs.signals[at])
                own_part[at] = fitted[:, -1] - (fitted[:, :-1] * shared[at]).sum(1)
        shifts: Floats = (
            trust * (pairs.signals * shared).sum(1) + np.maximum(trust, _LEAST_TRUST_IN_A_TAG) * own_part
        )
        return shifts

    def _likeness(self, pairs: Pairs) -> Floats:
        """A tagger errs alike on similar feedback, and where it gave the same tags together."""
        taggings = self._tagging_matrix(pairs)
        distances = (
            taggings.power(2).sum(1)[:, None] + self._tagging_squares - 2 * (taggings @ self._taggings.T)
        )
        likeness: Floats = _LIKENESS * self._texts.likeness(pairs.texts) + _TAGGING * np.exp(-distances)
        return likeness

    def _tagging_matrix(self, pairs: Pairs) -> csr_array:
        return csr_array((pairs.tagging, (pairs.rows, pairs.columns)), (len(pairs.texts), self._width))


def _by_tag(columns: Indices, chosen: Flags) -> Iterator[tuple[int, Indices]]:
    """The positions of each tag's chosen pairs, in order."""
    at = chosen.nonzero()[0]
    at = at[np.argsort(columns[at], kind="stable")]
    found, starts = np.unique(columns[at], return_index=True)
    return zip(found.tolist(), np.split(at, starts)[1:], strict=True)


def _misses(yes: Flags, pairs: Pairs) -> tuple[Floats, Floats]:
    """One Newton step of a logistic fit: the likelihood's slope at each verdict, and its variance.

    The variance is flattened, as there is no second step to correct a long first one.
    """
    expected, slips = expit(pairs.log_odds.clip(-12, 12)), _SLIPS * pairs.predicted
    spread = expected * (1 - expected)
    reviewed = slips + (1 - 2 * slips) * expected
    slope = (yes - reviewed) * (1 - 2 * slips) * spread / (reviewed * (1 - reviewed))
    return slope, 1 / (np.where(pairs.predicted, *_FLOOR) + 0.7 * spread)


def _trust(confirmed: Floats, checked: Floats) -> Floats:
    """Someone who marks only mistakes leaves reviews in which the evidence is nearly always wrong.

    They are right about their rows, but say little about the rest, and must not turn the judge upside down.
    """
    return np.interp((confirmed + 2) / (checked + 3), _TRUSTED, [0, 1])
