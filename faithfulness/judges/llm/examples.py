"""Choosing the examples for a case: for each of its tags, the nearest yes and the nearest no."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from faithfulness.domain import Case, Example
from faithfulness.judges.llm.nearness import Query, Scores, TextIndex
from faithfulness.text import fold, tag_key

_MOST_PINS = 12  # More than any prompt has room for.


class Shelf:
    """The examples with one verdict on one tag."""

    def __init__(self, examples: list[Example]) -> None:
        self._examples = sorted(examples, key=lambda example: -example.id)  # The newest wins a tie.
        self.index = TextIndex([example.feedback for example in self._examples])
        self._ranks = np.array([2 if example.pinned else int(example.override) for example in self._examples])
        self._pins = min(sum(example.pinned for example in examples), _MOST_PINS)

    def best(self, feedback: str, query: Query) -> list[Example]:
        """The pinned ones, else the nearest override, and then the nearest of all if that is another."""
        nearness = self.index.nearness(query)
        # Nearness spans less than 4, so a higher rank always wins.
        ranked = self._top(nearness + 4 * self._ranks, feedback, max(self._pins, 1))
        return [self._examples[place] for place in dict.fromkeys(ranked + self._top(nearness, feedback, 1))]

    def _top(self, scores: Scores, feedback: str, count: int) -> list[int]:
        """Never the feedback itself."""
        own, order = fold(feedback), map(int, np.argsort(-scores, kind="stable"))
        return list(islice((place for place in order if fold(self.index.texts[place]) != own), count))


class Shelves:
    def __init__(self, examples: Sequence[Example]) -> None:
        by_name: dict[tuple[str, str], list[Example]] = defaultdict(list)
        for example in examples:
            by_name[example.tag.name, example.verdict].append(example)
        groups: dict[tuple[str, str], list[Example]] = defaultdict(list)
        for (name, verdict), group in by_name.items():
            groups[tag_key(name), verdict] += group
        self._shelves = {key: Shelf(group) for key, group in groups.items()}

    def of(self, case: Case) -> list[Shelf]:
        keys = [(tag_key(tag.name), verdict) for tag in case.tags for verdict in ("yes", "no")]
        return [self._shelves[key] for key in dict.fromkeys(keys) if key in self._shelves]
