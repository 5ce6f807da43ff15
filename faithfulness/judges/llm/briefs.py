"""Choosing, out of all that was taught, what step 2 may be shown for a case."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from faithfulness.domain import Case, Example, Rule, Tag
from faithfulness.errors import JudgeError
from faithfulness.judges.base import Embed, Teaching
from faithfulness.judges.llm.examples import Shelves
from faithfulness.judges.llm.nearness import Query, TextIndex, Vectors
from faithfulness.judges.llm.rivals import Rivals
from faithfulness.text import shingles

Shown = TypeVar("Shown")


@dataclass(frozen=True, slots=True)
class Brief:
    """What is needed is always shown. What is spare is shown in its order, as far as there is room."""

    case: Case
    needed_examples: list[Example]
    """A yes and a no for each tag, as far as they exist."""
    spare_examples: list[Example]
    needed_rules: list[Rule]
    """One for each tag and one for all, as far as they exist."""
    spare_rules: list[Rule]
    rivals: list[Tag]


class Briefer:
    """Any thread may call it."""

    def __init__(self, teaching: Teaching, embed: Embed | None) -> None:
        self._shelves = Shelves(teaching.examples)
        self._rivals = Rivals(teaching.tags)
        rules: dict[int | None, list[Rule]] = defaultdict(list)
        for rule in reversed(teaching.rules):  # The newest wins a tie.
            rules[rule.tag_id].append(rule)
        self._rules = {id: (group, TextIndex([rule.text for rule in group])) for id, group in rules.items()}
        self._embed = embed
        self._lock = threading.Lock()

    def brief(self, cases: Sequence[Case], *, by_meaning: bool = True) -> list[Brief]:
        with self._lock:
            vectors = self._vectors(cases) if by_meaning else {}
        return [
            self._brief(case, Query(shingles(case.feedback), vectors.get(case.feedback))) for case in cases
        ]

    def _brief(self, case: Case, query: Query) -> Brief:
        examples = _in_turns(shelf.best(case.feedback, query) for shelf in self._shelves.of(case))
        owners = dict.fromkeys([*(tag.id for tag in case.tags), None])
        rules = _in_turns(
            [group[place] for place in np.argsort(-index.nearness(query), kind="stable")]
            for group, index in (self._rules[id] for id in owners if id in self._rules)
        )
        return Brief(case, *examples, *rules, self._rivals.nearest(case, query))

    def _vectors(self, cases: Sequence[Case]) -> dict[str, Vectors]:
        """Embed the feedback that has a choice to make, and in the same call the indexes that are new to use."""
        indexes = {case: self._indexes(case) for case in cases}
        texts = [case.feedback for case in cases if indexes[case]]
        if not (self._embed and texts):
            return {}
        new = dict.fromkeys(index for its in indexes.values() for index in its if index.vectors is None)
        wanted = list(dict.fromkeys(texts + [text for index in new for text in index.texts]))
        try:
            vectors = dict(zip(wanted, self._embed(wanted), strict=True))
        except JudgeError:
            self._embed = None  # There is no encoder, and wording will do.
            return {}
        for index in new:
            index.vectors = np.stack([vectors[text] for text in index.texts])
        return vectors

    def _indexes(self, case: Case) -> list[TextIndex]:
        rivals = [self._rivals.index] if self._rivals.need_choosing(case) else []
        return rivals + [shelf.index for shelf in self._shelves.of(case)]


def _in_turns(groups: Iterable[list[Shown]]) -> tuple[list[Shown], list[Shown]]:
    """The first of each group, and then the rest, a turn for each group."""
    first, *later = [[each for each in turn if each] for turn in zip_longest(*groups)] or [[]]
    return first, [each for turn in later for each in turn]
