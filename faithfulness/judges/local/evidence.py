"""What speaks for or against a tag before any review is heard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faithfulness.domain import Case, Tag
from faithfulness.judges.local.likeness import Floats, Text
from faithfulness.judges.local.tag_list import NO_RIVAL, TagList, mention


class Weights(NamedTuple):
    """In log-odds. `benchmarks/local_agreement.py` fits them to people's verdicts on unrelated sets."""

    base: float
    meaning: float
    typicality: float
    share: float
    mention: float


WEIGHTS = Weights(base=0.5, meaning=2.0, typicality=3.2, share=2.7, mention=1.8)
_PLAIN_FIT = 0.21  # Parts plainly fitting tags from plainly unrelated ones, where nothing else is known.


class Measures(NamedTuple):
    """Matrices with a row for each case and a column for each tag."""

    fit: Floats
    """How close the feedback is to the tag's wording, against any topic."""
    meaning: Floats
    """The same, against the other tags and the other feedback."""
    passage: NDArray[np.intp]
    """Which of the feedback's `encoded_texts` has that meaning."""
    typicality: Floats
    share: Floats
    familiarity: Floats
    """These three are `Background`'s."""


class Evidence(NamedTuple):
    """On one tag of one feedback."""

    text: Text
    column: int
    log_odds: float
    signals: Floats
    """What reviews may come to weigh differently, each centred and about as large as the others."""
    tagging: Floats
    """For every tag: 1 if this feedback got it, plus the share of similar feedback that did."""
    familiarity: float
    """From 0 to 1: how far other rows decided, and not the tag's wording alone."""
    from_meaning: float
    from_other_rows: float
    mention: str
    passage: int
    rival: Tag | None
    """A tag that fits better."""

    def unpredicted(self) -> "Evidence":
        """The same for a tag that the tagger passed over, which speaks against it."""
        return self._replace(log_odds=1.4 * self.log_odds - 1.9, signals=0 * self.signals)


class Survey:
    """Some cases, weighed against every tag."""

    def __init__(self, tags: TagList, cases: Sequence[Case], texts: list[Text], measures: Measures) -> None:
        self._tags, self._cases, self._measures = tags, cases, measures
        self.texts = texts
        marks = tags.marks(cases)
        self._taggings = [row.copy() for row in marks + measures.share]  # A view would keep all rows alive.
        self._meaning_lead, self._typicality_lead, self._share_lead = (
            tags.leads(scores, marks)[0] for scores in (measures.meaning, measures.typicality, measures.share)
        )
        self._lead_in_row = np.minimum(tags.leads(measures.share * marks, marks)[0], 0) * marks

        known = measures.familiarity
        alone = 4 * np.clip(measures.fit - _PLAIN_FIT, -0.3, 0.35) + self._meaning_lead
        self._from_meaning = (1 - known) * alone + known * WEIGHTS.meaning * self._meaning_lead
        self._from_rows = known * (
            WEIGHTS.typicality * self._typicality_lead + WEIGHTS.share * self._share_lead
        )
        self.log_odds = WEIGHTS.base + self._from_meaning + self._from_rows
        self._leads, self._rivals = tags.leads(self.log_odds, marks)

    def evidence(self, row: int, column: int) -> Evidence:
        at, case, measures = (row, column), self._cases[row], self._measures
        named = mention(self._tags.tags[column], case.feedback)
        known = float(measures.familiarity[at])
        signals = [
            2.0,
            (measures.meaning[at] - 0.15) / 0.2,
            self._meaning_lead[at] / 0.15,
            known * (measures.typicality[at] - 0.3) / 0.2,
            known * self._typicality_lead[at] / 0.2,
            known * (measures.share[at] - 0.5) / 0.3,
            known * (self._share_lead[at] - 0.25) / 0.45,
            known * (self._lead_in_row[at] + 0.05) / 0.15,
            (bool(named) - 0.1) / 0.3,
            np.clip(np.log(max(len(case.tags), 1) / self._tags.usual_count) / 0.4 - 0.6, -3, 3),
            np.clip(np.log1p(len(case.feedback.encode())) / 0.8 - 5.5, -3, 3),
        ]
        rival = self._rivals[at]
        beaten = rival != NO_RIVAL and self._leads[at] < 0 and self.log_odds[row, rival] > WEIGHTS.base
        return Evidence(
            text=self.texts[row],
            column=column,
            log_odds=float(self.log_odds[at]) + WEIGHTS.mention * bool(named),
            signals=np.array(signals),
            tagging=self._taggings[row],
            familiarity=known,
            from_meaning=float(self._from_meaning[at]),
            from_other_rows=float(self._from_rows[at]),
            mention=named,
            passage=int(measures.passage[at]),
            rival=self._tags.tags[rival] if beaten else None,
        )
