"""How far an LLM's yes and its no move the odds, going by the reviews of tags that it has judged."""

from collections.abc import Sequence

import numpy as np

from faithfulness.judges.local.likeness import Flags, Floats

_SHIFTS = np.linspace(0, 7, 71)  # Never below 0: a poor model is ignored, and not contradicted.
# A model is taken to be either about as fallible as a tagger, or nearly always right. Until reviews tell which,
# its word stands against all but the strongest evidence.
_PRIOR = np.logaddexp(-(((_SHIFTS - 1.2) / 0.8) ** 2) / 2, -(((_SHIFTS - 5) / 0.8) ** 2) / 2)


class ModelTrust:
    def __init__(self, keys: Sequence[bytes], log_odds: Floats, said_yes: Flags, right: Flags) -> None:
        """An entry for each reviewed tag that the model judged, with its log-odds before the model spoke."""
        moved = log_odds[:, None] + np.where(said_yes, 1, -1)[:, None] * _SHIFTS
        likelihoods = -np.logaddexp(0, np.where(right, -1, 1)[:, None] * moved)
        self._row = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        # The last row is for feedback that nobody has reviewed.
        own = np.zeros((len(self._row) + 1, 2, len(_SHIFTS)))
        np.add.at(
            own, (np.array([self._row[key] for key in keys], np.intp), said_yes.astype(np.intp)), likelihoods
        )
        posterior = own.sum(0) - own + _PRIOR
        posterior = np.exp(posterior - posterior.max(2, keepdims=True))
        self._shifts = posterior @ _SHIFTS / posterior.sum(2) * [-1, 1]

    def shifts(self, keys: Sequence[bytes], said_yes: Flags) -> Floats:
        """What to add to the log-odds for each verdict, going by the reviews of other feedback."""
        rows = np.array([self._row.get(key, -1) for key in keys], np.intp)
        shifts: Floats = self._shifts[rows, said_yes.astype(np.intp)]
        return shifts


UNTRIED = ModelTrust([], np.empty(0), np.empty(0, bool), np.empty(0, bool))
