"""Choosing the tags that the tagger might have given a case in place of its own."""

from collections.abc import Sequence

import numpy as np

from faithfulness.domain import Case, Tag
from faithfulness.judges.llm.nearness import Query, TextIndex
from faithfulness.text import tag_key

DEFINED_RIVALS = 4
"""The nearest come with their definitions, and the others by name alone."""
_MOST_RIVALS = 20
_LIKE_THE_TAG, _SAME_KIND = 0.5, 0.2  # Beside a weight of 1 for being near the feedback.


class Rivals:
    def __init__(self, tags: Sequence[Tag]) -> None:
        self._tags = tags
        self._places = {tag_key(tag.name): place for place, tag in enumerate(tags)}
        self._kinds = np.array([tag.kind for tag in tags])
        self.index = TextIndex([f"{tag.name.replace('_', ' ')}: {tag.definition}" for tag in tags])

    def need_choosing(self, case: Case) -> bool:
        return len(self._tags) - len(self._own(case)) > DEFINED_RIVALS

    def nearest(self, case: Case, query: Query) -> list[Tag]:
        own = self._own(case)
        scores = np.zeros(len(self._tags))
        if self.need_choosing(case):
            scores = self.index.nearness(query)
            if own:
                likeness = [self.index.nearness(self.index.query(place)) for place in own]
                scores += _LIKE_THE_TAG * np.max(likeness, axis=0)
                scores += _SAME_KIND * np.isin(self._kinds, self._kinds[own])
        order = np.argsort(-scores, kind="stable")[: _MOST_RIVALS + len(own)]
        return [self._tags[place] for place in order if place not in own][:_MOST_RIVALS]

    def _own(self, case: Case) -> list[int]:
        return [self._places[key] for tag in case.tags if (key := tag_key(tag.name)) in self._places]
