"""From measures of likeness to evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from faithfulness.domain import Case
from faithfulness.judges.local import weights
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.likeness import Flags, Floats, Indices, Text
from faithfulness.judges.local.reference import Reference
from faithfulness.judges.local.tag_list import TagList

CANDIDATES = 16
"""So many of a case's other tags are weighed in full, beside its predicted ones."""

_CONFIDENCE = 0.4  # Taggers are overconfident. Reviews weigh this one too.
_PLAIN_FIT = 0.3
_PLAIN_LEAD = 0.1
_PLAINLY_UNRELATED = (0.03, 0.1)  # Where no topic plainly fits the feedback, and where one does.
_TRADE_TERM_ALLOWANCE = 0.15
_HALF_KNOWN_ROWS = 40
_FAMILIAR = 0.5


class Measures(NamedTuple):
    """Matrices with a row for each case and a column for each tag."""

    fit: Floats
    """How close the feedback is to the tag's wording, against any topic."""
    meaning: Floats
    """The same, against the other tags and the other feedback."""
    typicality: Floats
    wording: Floats
    share: Floats
    counts: Floats
    familiarity: Floats
    """These five are `Reference`'s."""


class Survey:
    """Some cases, weighed against their candidates."""

    def __init__(
        self,
        tags: TagList,
        reference: Reference,
        cases: Sequence[Case],
        texts: list[Text],
        measures: Measures,
    ) -> None:
        self._tags, self._cases, self._texts, self._measures = tags, cases, texts, measures
        self._marks = tags.marks(cases)
        self._places = self._candidates()
        self.rows, self.columns = (self._places >= 0).nonzero()[0], self._places[self._places >= 0]
        self.predicted = self._of(self._marks) > 0

        self._known = self._of(measures.familiarity) * reference.size / (reference.size + _HALF_KNOWN_ROWS)
        self._fit, self._fit_lead = self._of(measures.fit), self._lead(measures.fit)
        self._best_fit = measures.fit.max(1)[self.rows]
        # Nobody who asks for a feature writes "feature request", so missing words prove less of such a tag.
        self._lenient_fit = self._fit + _TRADE_TERM_ALLOWANCE * tags.trade_terms[self.columns]
        self._mention = tags.mentions(cases, self.rows, self.columns)
        self._meaning_lead, self._typicality_lead = (
            self._lead(measures.meaning),
            self._lead(measures.typicality),
        )
        self._share_lead, self._wording_lead = self._lead(measures.share), self._lead(measures.wording)
        self.terms = self._terms_of_mentions() | self._terms_among_rows(reference) | self._terms_alone()

    def evidence(self) -> list[Evidence]:
        confidence = self._confidence()
        log_odds = np.where(
            self.predicted,
            self._weighed(weights.PREDICTED) + _CONFIDENCE * confidence,
            self._weighed(weights.UNPREDICTED),
        ).astype(np.float32)
        tagging = self.predicted + self._of(self._measures.share)
        parts = (
            self.columns,
            self.predicted,
            log_odds,
            self._signals(log_odds, confidence),
            tagging,
            self._settled(),
        )
        ends = (self._places >= 0).sum(1).cumsum()
        starts = np.concatenate([[0], ends[:-1]])
        # The other tags share what the least likely candidate has.
        others = np.maximum(len(self._tags.tags) - (ends - starts), 1)
        rests = expit(np.minimum.reduceat(log_odds, starts)) / np.sqrt(others + 1)
        return [
            Evidence._make((text, *(part[start:end] for part in parts), rest))
            for text, start, end, rest in zip(
                self._texts, starts.tolist(), ends.tolist(), rests.tolist(), strict=True
            )
        ]

    def _candidates(self) -> Indices:
        """A row of columns for each case, padded with -1."""
        measures, cases = self._measures, self._cases
        predicted = np.full((len(cases), max(len(case.tags) for case in cases)), -1)
        for row, case in enumerate(cases):
            predicted[row, : len(case.tags)] = [self._tags.column[tag.name] for tag in case.tags]
        unlikeliness = (
            100 * self._marks - measures.meaning - measures.typicality - measures.wording - measures.share
        )
        size = min(CANDIDATES, len(self._tags.tags))
        others = np.sort(np.argpartition(unlikeliness, size - 1)[:, :size])
        return np.hstack([predicted, np.where(np.take_along_axis(self._marks, others, 1), -1, others)])

    def _terms_of_mentions(self) -> dict[str, Floats]:
        """A mention speaks for its tag, and against those that the tagger gave in its place."""
        kinds, at = self._tags.kinds[self.columns], self._mention & ~self.predicted
        passed_over = np.zeros((len(self._cases), self._tags.kinds.max() + 1), bool)
        passed_over[self.rows[at], kinds[at]] = True
        return {
            "mention": 1.0 * self._mention,
            "rival mentioned": 1.0 * (passed_over[self.rows, kinds] & ~self._mention),
        }

    def _terms_among_rows(self, reference: Reference) -> dict[str, Floats]:
        share = self._of(self._measures.share)
        # A tagger that goes by keywords repeats its slips, and is no more often right for that.
        excess = share - 0.7 * reference.usual_share
        # Where a tag has few rows, or tags are plain topics, their centre says more than their nearest does.
        rare, topical = 20 / (20 + self._of(self._measures.counts)), reference.aptness - 0.4
        terms = {
            "among rows": 1.0,
            "share": excess,
            "share of a rare tag": rare * excess,
            "share among topics": topical * excess,
            "log share": np.log(np.clip(share, 0, 1) + 0.05),
            "share lead": self._share_lead,
            "typicality lead": self._typicality_lead,
            "typicality lead of a rare tag": rare * self._typicality_lead,
            "typicality lead among topics": topical * self._typicality_lead,
            "wording lead": self._wording_lead,
            "meaning lead": self._meaning_lead,
            "usual mention missing": reference.mention_rates[self.columns] * ~self._mention,
            "twin": self._twins(reference),
        }
        return {name: self._known * term for name, term in terms.items()}

    def _terms_alone(self) -> dict[str, Floats]:
        counts, listed = self._of(self._measures.counts), len(self._tags.tags)
        usual_counts = self._measures.counts.mean(1)[self.rows]
        shortfall = np.clip(self._lenient_fit - _PLAIN_FIT, -0.5, 0)
        terms = {
            "alone": 1.0,
            "fit": np.clip(self._fit - 0.15, 0, 0.4),
            "shortfall": shortfall * (counts == 0),
            "shortfall beside a fit": shortfall * np.clip(self._best_fit / _PLAIN_FIT - 1, 0, 1),
            # On a long list where nothing fits, it is the encoder that falls short, as with emotions.
            "shortfall on a short list": shortfall * (counts == 0) / (1 + (listed / 4) ** 2),
            "rival fits": np.maximum(self._fit - self._fit_lead - np.maximum(self._fit, _PLAIN_FIT), 0),
            "meaning lead alone": self._meaning_lead,
            "use": np.log((counts + 0.5) / (usual_counts + 0.5)).clip(-1.5, 1.5)
            * np.clip(2 - self._fit / 0.2, 0, 1),
            "list length": np.log(listed),
        }
        return {name: (1 - self._known) * term for name, term in terms.items()}

    def _twins(self, reference: Reference) -> Floats:
        """How far each tag covers the same ground as the best predicted one. A tagger that wavers gives both."""
        measures = self._measures
        scores = measures.share + measures.typicality + measures.meaning
        best = np.where(self._marks > 0, scores, -np.inf).argmax(1)[self.rows]
        at = (
            self.predicted
            & (self.columns != best)
            & (self._tags.kinds[self.columns] == self._tags.kinds[best])
        ).nonzero()[0]
        twins = np.zeros(len(self.rows))
        twins[at] = reference.overlaps(self.columns[at], best[at]).clip(0)
        return twins

    def _signals(self, log_odds: Floats, confidence: Floats) -> Floats:
        measures, known = self._measures, self._known
        counts = np.array([len(case.tags) for case in self._cases]).clip(1) / self._tags.usual_count
        lengths = np.array([len(case.feedback.encode()) for case in self._cases])
        of_predicted = [
            np.full(len(known), 2),
            (self._of(measures.meaning) - 0.15) / 0.2,
            self._meaning_lead / 0.15,
            known * (self._of(measures.typicality) - 0.3) / 0.2,
            known * self._typicality_lead / 0.2,
            known * self._wording_lead / 0.08,
            known * (self._of(measures.share) - 0.5) / 0.3,
            known * (self._share_lead - 0.25) / 0.45,
            known * (np.minimum(self._lead(measures.share * self._marks), 0) + 0.05) / 0.15,
            (self._mention - 0.1) / 0.3,
            np.clip(np.log(counts) / 0.4 - 0.6, -3, 3)[self.rows],
            np.clip(np.log1p(lengths) / 0.8 - 5.5, -3, 3)[self.rows],
            2 * confidence,
        ]
        of_others = [np.full(len(known), 2), np.maximum(log_odds / 2 + 1, -2)]
        signals = np.vstack([np.array(of_predicted) * self.predicted, np.array(of_others) * ~self.predicted])
        return np.ascontiguousarray(signals.T, np.float32)

    def _confidence(self) -> Floats:
        """The tagger's own, in log-odds above what is usual for it. 0 where it gave none."""
        given = [case.confidence.get(tag.name, np.nan) for case in self._cases for tag in case.tags]
        confidence = np.zeros(len(self.rows))
        confidence[self.predicted] = logit(np.clip(given, 0.02, 0.98)) - logit(self._tags.usual_confidence)
        return np.nan_to_num(confidence)

    def _settled(self) -> Flags:
        familiar = self._of(self._measures.familiarity) >= _FAMILIAR
        topic_fits = self._measures.fit[:, ~self._tags.trade_terms].max(1, initial=0)[self.rows] > _PLAIN_FIT
        unrelated = self._lenient_fit < np.where(~topic_fits, *_PLAINLY_UNRELATED)
        # By meaning alone, a wish and a fault are much alike.
        plain_fit = _PLAIN_FIT + _TRADE_TERM_ALLOWANCE * self._tags.trade_terms[self.columns]
        fits = self._mention | ((self._fit > plain_fit) & (self._fit_lead > _PLAIN_LEAD))
        return np.column_stack([familiar | unrelated, familiar | fits])

    def _weighed(self, by_term: Mapping[str, float]) -> Floats:
        weighed: Floats = np.sum([weight * self.terms[name] for name, weight in by_term.items()], axis=0)
        return weighed

    def _of(self, matrix: Floats) -> Floats:
        return matrix[self.rows, self.columns]

    def _lead(self, matrix: Floats) -> Floats:
        return self._tags.leads(matrix, self._marks, self.rows, self.columns)
