"""One model: for a feedback and any tag on the list, the probability that the tag belongs."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed, Judged, Teaching
from faithfulness.judges.local.evidence import Pairs
from faithfulness.judges.local.learning import Learning
from faithfulness.judges.local.likeness import Flags, Floats, Indices
from faithfulness.judges.local.model_trust import UNTRIED, ModelTrust
from faithfulness.judges.local.verdicts import Opinions, judged
from faithfulness.judges.local.weigher import Weigher, chunks
from faithfulness.text import fold

REFERENCE_SIZE = 2_500

_NEVER_SURE = 0.001


class LocalJudge:
    """Never changes, so any thread may use it. Nothing it says of a feedback rests on that one's reviews."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], reference: Sequence[Case]) -> None:
        """`tags` holds every tag that a case or an example will have."""
        self.tags = tuple(tags)
        self._weigher = Weigher(embed, tags, reference[:REFERENCE_SIZE])
        self._learning, self._trust = Learning(self._weigher, Teaching()), UNTRIED

    def learn(self, teaching: Teaching) -> "LocalJudge":
        """A judge with the same reference rows, taught by these reviews and no others."""
        learned = copy(self)
        learned._learning, learned._trust = Learning(self._weigher, teaching), UNTRIED
        return learned

    def weigh_model(self, answered: Iterable[Case]) -> "LocalJudge":
        """A judge that trusts `model_verdicts` as far as reviews bear out those of these cases."""
        weighed, cases = (
            copy(self),
            [case for case in answered if case.model_verdicts and self.is_reviewed(case)],
        )
        if cases:
            pairs = Pairs(self._weigher.weigh(cases))
            log_odds = self._log_odds(pairs, pairs.predicted)
            at, said_yes = _model_verdicts(cases, pairs)
            people = np.array([
                self._learning.verdicts[fold(cases[row].feedback)].get(self.tags[column].name, "")
                for row, column in zip(pairs.rows[at], pairs.columns[at], strict=True)
            ])  # fmt: skip
            at, said_yes, right = at[people != ""], said_yes[people != ""], people[people != ""] == "yes"
            weighed._trust = ModelTrust(
                [pairs.texts[row].key for row in pairs.rows[at]], log_odds[at], said_yes, right
            )
        return weighed

    @property
    def reviewed(self) -> int:
        """How many feedback it has learned from."""
        return len(self._learning.verdicts)

    def is_reviewed(self, case: Case) -> bool:
        return fold(case.feedback) in self._learning.verdicts

    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        for chunk in chunks(cases):
            if self.tags:
                yield judged(self._weigher, chunk, self._opinions(chunk, every_tag=True))
            else:
                yield [Judged(case, ()) for case in chunk]

    def probabilities(self, cases: Iterable[Case]) -> list[list[float]]:
        """Those of `judge`, without the prose."""
        return [
            [float(row[self._weigher.tags.column[tag.name]]) for tag in case.tags]
            for chunk in chunks(cases)
            for case, row in zip(chunk, self._matrix(chunk, every_tag=False), strict=True)
        ]

    def belonging(self, cases: Iterable[Case]) -> NDArray[np.float32]:
        """The probabilities with a row for each case and a column for each of `tags`, predicted or not."""
        parts = [self._matrix(chunk, every_tag=True) for chunk in chunks(cases)]
        return np.concatenate([np.empty((0, len(self.tags))), *parts], dtype=np.float32)

    def suggest(self, cases: Iterable[Case], limit: int = 5) -> list[list[tuple[Tag, float]]]:
        """For each case the likeliest tags that it lacks, best first, each with its probability."""
        suggestions = []
        for chunk in chunks(cases):
            lacking = self._matrix(chunk, every_tag=True) - 2 * self._weigher.tags.marks(chunk)
            for row, best in zip(lacking, np.argsort(-lacking, kind="stable")[:, :limit], strict=True):
                suggestions.append(
                    [(self.tags[column], float(row[column])) for column in best if row[column] >= 0]
                )
        return suggestions

    def _matrix(self, cases: Sequence[Case], *, every_tag: bool) -> Floats:
        return (
            self._opinions(cases, every_tag=every_tag).probabilities
            if self.tags
            else np.empty((len(cases), 0))
        )

    def _opinions(self, cases: Sequence[Case], *, every_tag: bool) -> Opinions:
        evidence = self._weigher.weigh(cases)
        pairs = Pairs(evidence)
        log_odds = self._log_odds(pairs, pairs.predicted | every_tag)
        at, said_yes = _model_verdicts(cases, pairs)
        heard = log_odds.copy()
        heard[at] += self._trust.shifts([pairs.texts[row].key for row in pairs.rows[at]], said_yes)

        matrix = np.repeat([[item.rest] for item in evidence], len(self.tags), axis=1)
        matrix[pairs.rows, pairs.columns] = expit(heard).clip(_NEVER_SURE * pairs.predicted, 1)
        votes = self._learning.paraphrases.votes(pairs.texts)
        for_it, in_all = (
            np.bincount(votes.rows * len(self.tags) + votes.columns, weights, matrix.size).reshape(
                matrix.shape
            )
            for weights in (votes.weights * votes.yes, votes.weights)
        )
        probabilities = np.minimum((matrix + for_it) / (1 + in_all), 1 - _NEVER_SURE).round(4)
        return Opinions(
            evidence,
            probabilities,
            (log_odds - pairs.log_odds)[pairs.predicted],
            votes,
            self._learning.paraphrases.examples,
        )

    def _log_odds(self, pairs: Pairs, wanted: Flags) -> Floats:
        regression = self._learning.regression
        return (
            pairs.log_odds + regression.shifts(pairs, wanted) if regression else pairs.log_odds.astype(float)
        )


def _model_verdicts(cases: Sequence[Case], pairs: Pairs) -> tuple[Indices, Flags]:
    """The pairs that a model has judged, and whether it said yes."""
    said = np.array([case.model_verdicts.get(tag.name, "") for case in cases for tag in case.tags], str)
    return pairs.predicted.nonzero()[0][said != ""], said[said != ""] == "yes"
