"""What the tag list alone says: each tag's meaning, its names, and the tags that it competes with."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed
from faithfulness.judges.local.general import ANY_TOPIC, TRADE_TERMS
from faithfulness.judges.local.likeness import Floats, unit
from faithfulness.text import fold

NO_RIVAL = -1
_SAME_TERM = 0.75


class TagList:
    """The tags as the columns of a matrix whose rows are cases."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], background: Sequence[Case]) -> None:
        self.tags = tuple(tags)
        self.column = {tag.name: column for column, tag in enumerate(tags)}

        means = _means(embed, [ANY_TOPIC, *map(_wordings, tags)])
        self.any_topic: Floats = means[0]
        self.vectors = unit(unit(means[1:]) + self._as_users_put_them(embed))

        self._kinds: dict[str, list[int]] = defaultdict(list)
        for column, tag in enumerate(tags):
            self._kinds[tag.kind].append(column)
        counts = defaultdict(list)
        for case in background:
            for kind, count in Counter(tag.kind for tag in case.tags).items():
                counts[kind].append(count)
        self._usual_places = {kind: median_low(seen) for kind, seen in counts.items() if len(seen) >= 10}
        self.usual_count = median_low([len(case.tags) for case in background if case.tags] or [1])

    def marks(self, cases: Sequence[Case]) -> Floats:
        """1 where a case has a tag."""
        marks = np.zeros((len(cases), len(self.tags)), np.float32)
        for row, case in enumerate(cases):
            marks[row, [self.column[tag.name] for tag in case.tags]] = 1
        return marks

    def fit(self, vectors: Floats) -> Floats:
        """How much closer each text is to each tag than to any topic, on one scale for every encoder."""
        spread = 1 - float(self.any_topic @ self.any_topic)
        return vectors @ (self.vectors - self.any_topic).T / spread

    def leads(self, scores: Floats, marks: Floats) -> tuple[Floats, NDArray[np.intp]]:
        """Each score less its rival's, and that rival's column.

        Tags compete within their kind. Where rows usually hold two of a kind, second place is as good as
        first, so the rival is the second best of the others. No rival counts as less than 0.
        """
        leads, rivals = np.empty_like(scores), np.empty(scores.shape, np.intp)
        rows = np.arange(len(scores))[:, None]
        for kind, columns in self._kinds.items():
            if self.tags[columns[0]].one_a_row:
                places = np.ones_like(rows)
            else:
                held = marks[:, columns].sum(1, keepdims=True).astype(np.intp)
                places = np.clip(held, 1, self._usual_places.get(kind))
            field = np.pad(scores[:, columns], ((0, 0), (0, 1)), constant_values=-np.inf)
            order = np.argsort(-field)
            last_in, first_out = order[rows, places - 1], order[rows, places]
            rival = np.where(field[:, :-1] >= field[rows, last_in], first_out, last_in)
            leads[:, columns] = field[:, :-1] - np.maximum(field[rows, rival], 0)
            rivals[:, columns] = np.array([*columns, NO_RIVAL])[rival]
        return leads, rivals

    def _as_users_put_them(self, embed: Embed) -> Floats:
        terms = [term for several in TRADE_TERMS for term in several]
        sayings = unit(_means(embed, [said for several, said in TRADE_TERMS.items() for _ in several]))
        names = unit(embed([*terms, *(_words(tag.name) for tag in self.tags)]) - self.any_topic)
        cosines = names[len(terms) :] @ names[: len(terms)].T
        return np.where(cosines.max(1, keepdims=True) > _SAME_TERM, 2 * sayings[cosines.argmax(1)], 0)


def mention(tag: Tag, feedback: str) -> str:
    """The tag's name or alias as the feedback writes it, or nothing."""
    found = _names(tag.name, tag.aliases).search(feedback)
    return found[0] if found else ""


@lru_cache(maxsize=5_000)
def _names(name: str, aliases: tuple[str, ...]) -> re.Pattern[str]:
    # Not \b: Chinese has no spaces to find. "crash" is in "crashes", but "ad" is not in "bad" or "add".
    names = "|".join(map(re.escape, (name, *aliases)))
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{names})(?:(?:e?s|ed|ing)?(?![a-z])|(?<![a-z]))", re.I)


def _wordings(tag: Tag) -> list[str]:
    names = [_words(name) for name in (tag.name, *tag.aliases)]
    return [*names, *(f"{name}: {tag.definition}" for name in names if tag.definition)]


def _words(name: str) -> str:
    return fold(name.replace("_", " "))


def _means(embed: Embed, groups: Sequence[Sequence[str]]) -> Floats:
    vectors = embed([text for group in groups for text in group])
    return np.array([part.mean(0) for part in np.split(vectors, np.cumsum([*map(len, groups)])[:-1])])
