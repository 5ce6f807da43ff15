"""What reviews add to the evidence.

A Gaussian process models how far the evidence misses the reviewers' verdicts. One part is shared by all
tags and linear in the signals. The other is each tag's own (`TagExamples`). The fit is linear in the
verdicts, so a feedback's own reviews are taken out of both parts exactly, without fitting again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from faithfulness.domain import Example
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.likeness import Floats, Text
from faithfulness.judges.local.tag_examples import Lesson, TagExamples

EXAMPLES_A_TAG = 800  # A tag's fit takes cubic time, and more examples than this add little.
_SHARED_VARIANCE = 0.05
_TRUSTED = (0.3, 0.6)  # Reviews that confirm this share of the favoured tags get no trust, and full trust.
_LEAST_TRUST_IN_A_TAG = 0.2


class Opinion(NamedTuple):
    probability: float
    from_reviews: float
    """How far reviews moved the probability."""
    examples: tuple[Example, ...]
    """The similar ones that weighed most, heaviest first."""


class Learner:
    def __init__(self, lessons: Iterable[Lesson]) -> None:
        by_tag: dict[int, dict[bytes, Lesson]] = defaultdict(dict)
        for lesson in sorted(lessons, key=lambda lesson: (lesson.example.pinned, lesson.example.id)):
            by_tag[lesson.evidence.column][lesson.evidence.text.key] = lesson
        kept = {column: [*found.values()][-EXAMPLES_A_TAG:] for column, found in by_tag.items()}
        self._tags = {column: TagExamples(several) for column, several in kept.items()}
        self._moments = np.sum([tag.moments for tag in self._tags.values()], axis=0)

        self._own: dict[bytes, list[Lesson]] = defaultdict(list)
        for several in kept.values():
            for lesson in several:
                self._own[lesson.evidence.text.key].append(lesson)
        self._tally = _tally(lesson for several in kept.values() for lesson in several)

    def opinions(self, evidence: Sequence[Evidence]) -> list[Opinion]:
        log_odds = np.array([item.log_odds for item in evidence])
        before = expit(log_odds)
        yes_votes, votes = np.zeros((2, len(evidence)))
        examples: list[tuple[Example, ...]] = [()] * len(evidence)
        if self._tags and evidence:
            signals = np.array([item.signals for item in evidence])
            weights, trust = self._shared([item.text for item in evidence])
            log_odds += trust * (signals * weights).sum(1)
            for tag, at in self._by_tag(evidence):
                advice = tag.advise([evidence[i] for i in at])
                unexplained = advice.fitted[:, -1] - (advice.fitted[:, :-1] * weights[at]).sum(1)
                log_odds[at] += np.maximum(trust[at], _LEAST_TRUST_IN_A_TAG) * unexplained
                yes_votes[at], votes[at] = advice.yes_votes, advice.votes
                for i, heaviest in zip(at, advice.examples, strict=True):
                    examples[i] = heaviest
        after = (expit(log_odds) + yes_votes) / (1 + votes)
        return list(map(Opinion, after.tolist(), (after - before).tolist(), examples))

    def taught_columns(self, texts: Sequence[Text]) -> list[list[int]]:
        """For each text, the tags that reviewers found on feedback like it."""
        points = np.array([text.vector for text in texts])
        about = {column: tag.is_about(points) for column, tag in self._tags.items()}
        return [[column for column in about if about[column][row]] for row in range(len(texts))]

    def _shared(self, texts: Sequence[Text]) -> tuple[Floats, Floats]:
        """For each text, without its own reviews: the signals' weights, and how far to trust the reviews.

        Someone who marks only mistakes leaves reviews in which the evidence is nearly always wrong. They
        are right about their rows, but say little about the rest, and must not turn the judge upside down.
        """
        moments, tallies = [self._moments], [self._tally]
        fit_of = np.zeros(len(texts), np.intp)
        for i, text in enumerate(texts):
            if own := self._own.get(text.key):
                fit_of[i] = len(moments)
                parts = (self._tags[lesson.evidence.column].moments_of(text) for lesson in own)
                moments.append(self._moments - sum(parts))
                tallies.append(self._tally - _tally(own))
        stacked = np.array(moments)
        precision = stacked[:, :-1, :-1] + np.eye(len(self._moments) - 1) / _SHARED_VARIANCE
        weights = np.linalg.solve(precision, stacked[:, :-1, -1:])[..., 0]
        confirmed, checked = np.transpose(tallies)
        trust = np.interp((confirmed + 2) / (checked + 3), _TRUSTED, [0, 1])
        return weights[fit_of], trust[fit_of]

    def _by_tag(self, evidence: Sequence[Evidence]) -> list[tuple[TagExamples, list[int]]]:
        positions = defaultdict(list)
        for i, item in enumerate(evidence):
            positions[item.column].append(i)
        return [(self._tags[column], at) for column, at in positions.items() if column in self._tags]


def _tally(lessons: Iterable[Lesson]) -> Floats:
    """Of the predicted tags that the evidence favoured: how many were confirmed, and how many reviewed."""
    verdicts = [
        example.verdict for example, evidence in lessons if evidence.log_odds > 0.5 and not example.added
    ]
    return np.array([verdicts.count("yes"), len(verdicts)], float)
