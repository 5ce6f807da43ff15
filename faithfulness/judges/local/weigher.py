"""From cases to evidence: all the work that does not depend on reviews, done once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from threading import Lock

import numpy as np
from cachetools import LRUCache

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed
from faithfulness.judges.local.background import Background
from faithfulness.judges.local.evidence import Evidence, Measures, Survey
from faithfulness.judges.local.likeness import Floats, Space, Text
from faithfulness.judges.local.passages import encoded_texts
from faithfulness.judges.local.tag_list import TagList
from faithfulness.text import digest, fold

_CHUNK_CASES = 500
_CHUNK_CHARACTERS = 100_000
_REMEMBERED_CASES = 20_000

_Key = tuple[bytes, tuple[str, ...]]


class Weigher:
    """Any thread may call it."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], background: Sequence[Case]) -> None:
        self._embed = embed
        self.cases = {fold(case.feedback): case for case in background}
        cases = list(self.cases.values())
        self.tags = TagList(embed, tags, cases)
        vectors = embed([case.feedback for case in cases]) if cases else self.tags.vectors[:0]
        self._space = Space(vectors, self.tags.any_topic)
        self._background = Background(_texts(cases, self._space.points(vectors)), self.tags.marks(cases))
        any_tag = (self.tags.vectors.sum(0) + self.tags.any_topic) / (len(tags) + 1)
        self._meanings = self._space.directions(self.tags.vectors - any_tag)
        self._remembered: LRUCache[_Key, list[Evidence]] = LRUCache(_REMEMBERED_CASES)
        self._lock = Lock()

    def weigh(self, cases: Sequence[Case]) -> list[list[Evidence]]:
        """The evidence on each tag of each case."""
        keys = [_key(case) for case in cases]
        with self._lock:
            found = {key: self._remembered.get(key, []) for key in keys}
        missing = {key: case for key, case in zip(keys, cases, strict=True) if case.tags and not found[key]}
        for chunk in chunks(missing.values()):
            survey = self.survey(chunk)
            weighed = {
                _key(case): [survey.evidence(row, self.tags.column[tag.name]) for tag in case.tags]
                for row, case in enumerate(chunk)
            }
            found |= weighed
            with self._lock:
                self._remembered.update(weighed)
        return [found[key] for key in keys]

    def survey(self, cases: Sequence[Case]) -> Survey:
        pieces = [encoded_texts(case.feedback) for case in cases]
        bounds = np.cumsum([0, *map(len, pieces)])
        starts = bounds[:-1]
        vectors = self._embed([piece for several in pieces for piece in several])
        points = self._space.points(vectors)
        texts = _texts(cases, points[starts])
        owners = [text for text, several in zip(texts, pieces, strict=True) for _ in several]
        meanings = points @ self._meanings.T
        # One passage is enough to support a tag, so a case scores what its best one does.
        measures = Measures(
            fit=np.maximum.reduceat(self.tags.fit(vectors), starts),
            meaning=np.maximum.reduceat(meanings, starts),
            passage=np.array([meanings[start:end].argmax(0) for start, end in pairwise(bounds)]),
            typicality=np.maximum.reduceat(self._background.typicality(points, owners), starts),
            share=self._background.shares(texts),
            familiarity=self._background.familiarity(texts),
        )
        return Survey(self.tags, cases, texts, measures)


def chunks(cases: Iterable[Case]) -> Iterator[list[Case]]:
    """Few enough at a time that their passages, against every tag and background row, fit in memory."""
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
    return digest(case.feedback), tuple(tag.name for tag in case.tags)


def _texts(cases: Sequence[Case], points: Floats) -> list[Text]:
    return [Text.of(case.feedback, point) for case, point in zip(cases, points, strict=True)]
