"""From cases to evidence: all the work that does not depend on reviews, done once."""

from collections.abc import Iterable, Iterator, Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.likeness import Floats, Space, Text
from faithfulness.judges.local.passages import encoded_texts
from faithfulness.judges.local.reference import Reference
from faithfulness.judges.local.survey import Measures, Survey
from faithfulness.judges.local.tag_list import TagList
from faithfulness.text import fold

_CHUNK_CASES = 500
_CHUNK_CHARACTERS = 100_000
_REMEMBERED_CASES = 20_000

# What a tag that barely fits would score. A catch-all leads just where no other tag reaches that.
_BARE_FIT = 0.27
_BARE_MEANING = 0.2

_Key = tuple[str, tuple[tuple[str, float | None], ...]]


class Weigher:
    """Any thread may call it."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], reference: Sequence[Case]) -> None:
        self._embed = embed
        self.cases = {fold(case.feedback): case for case in reference}
        cases = list(self.cases.values())
        self.tags = TagList(embed, tags, cases)
        vectors = embed([case.feedback for case in cases]) if cases else self.tags.vectors[:0]
        self._space = Space(vectors, self.tags.any_topic)
        any_tag = (self.tags.vectors.sum(0) + self.tags.any_topic) / (len(tags) + 1)
        self._meanings = self._space.directions(self.tags.vectors - any_tag)
        marks = self.tags.marks(cases)
        rows, columns = marks.nonzero()
        mentions = np.bincount(columns, self.tags.mentions(cases, rows, columns), len(tags)).astype(
            np.float32
        )
        self._texts = {
            case.feedback: Text.of(case.feedback, point)
            for case, point in zip(cases, self._space.points(vectors), strict=True)
        }
        self.reference = Reference(list(self._texts.values()), marks, mentions, self._meanings)
        self._remembered: LRUCache[_Key, Evidence] = LRUCache(_REMEMBERED_CASES)
        self._lock = Lock()

    def weigh(self, cases: Sequence[Case]) -> list[Evidence]:
        keys = [_key(case) for case in cases]
        with self._lock:
            found = {key: self._remembered[key] for key in keys if key in self._remembered}
        missing = {key: case for key, case in zip(keys, cases, strict=True) if key not in found}
        weighed = [item for chunk in chunks(missing.values()) for item in self.survey(chunk).evidence()]
        found.update(zip(missing, weighed, strict=True))
        with self._lock:
            self._remembered.update(zip(missing, weighed, strict=True))
        return [found[key] for key in keys]

    def survey(self, cases: Sequence[Case]) -> Survey:
        pieces = [encoded_texts(case.feedback) for case in cases]
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        vectors = self._embed([piece for several in pieces for piece in several])
        points = self._space.points(vectors)
        texts = [
            self._texts.get(case.feedback) or Text.of(case.feedback, point)
            for case, point in zip(cases, points[starts], strict=True)
        ]
        # One passage is enough to support a tag, so a case scores what its best one does.
        measures = Measures(
            fit=np.maximum.reduceat(self.tags.fit(vectors), starts),
            meaning=np.maximum.reduceat(points @ self._meanings.T, starts),
            typicality=self.reference.typicality(points, starts, texts),
            wording=self.reference.wording(texts),
            share=self.reference.shares(texts),
            counts=self.reference.counts(texts),
            familiarity=self.reference.familiarity(texts),
        )
        for column in self.tags.catch_alls.nonzero()[0].tolist():
            measures.fit[:, column] = 2 * _BARE_FIT - self.tags.best_of_kind(measures.fit, column)
        measures.meaning[:, self.tags.catch_alls] = _BARE_MEANING
        return Survey(self.tags, self.reference, cases, texts, measures)

    def points(self, feedback: Sequence[str]) -> Floats:
        return self._space.points(self._embed(feedback) if feedback else self.tags.vectors[:0])

    def meanings(self, pieces: Sequence[str]) -> Floats:
        """How close each piece of feedback is to each tag."""
        return self.points(pieces) @ self._meanings.T


def chunks(cases: Iterable[Case]) -> Iterator[list[Case]]:
    """Few enough at a time that their passages, against every tag and reference row, fit in memory."""
    chunk, characters = [], 0
    for case in cases:
        chunk.append(case)
        characters += len(case.feedback)
        if len(chunk) == _CHUNK_CASES or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _key(case: Case) -> _Key:
    return case.feedback, tuple((tag.name, case.confidence.get(tag.name)) for tag in case.tags)
