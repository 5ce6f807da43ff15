"""Choosing the examples for a case: for each of its tags, the nearest yes and the nearest no."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faithfulness.domain import Case, Example
from faithfulness.errors import JudgeError
from faithfulness.judges.base import Embed
from faithfulness.text import fold, shingles, tag_key

Vectors = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Chosen:
    case: Case
    needed: list[Example]
    """A yes and a no for each tag, as far as they exist: pinned ones first, then overrides."""
    spare: list[Example]
    """Nearer ones that gave way to those, to be shown if there is room."""


class ExamplePicker:
    """Any thread may call it."""

    def __init__(self, examples: Sequence[Example], embed: Embed | None) -> None:
        groups: dict[tuple[str, str], list[Example]] = defaultdict(list)
        for example in examples:
            groups[tag_key(example.tag.name), example.verdict].append(example)
        self._shelves = {key: _Shelf(group) for key, group in groups.items()}
        self._embed = embed
        self._lock = threading.Lock()

    def choose(self, cases: Sequence[Case], *, by_meaning: bool = True) -> list[Chosen]:
        shelves = [self._shelves_of(case) for case in cases]
        with self._lock:
            texts = [case.feedback for case, its in zip(cases, shelves, strict=True) if its]
            vectors = self._vectors(texts, [shelf for its in shelves for shelf in its]) if by_meaning else {}
        return [
            _choose(case, its, vectors.get(case.feedback)) for case, its in zip(cases, shelves, strict=True)
        ]

    def _shelves_of(self, case: Case) -> list["_Shelf"]:
        keys = [(tag_key(tag.name), verdict) for tag in case.tags for verdict in ("yes", "no")]
        return [self._shelves[key] for key in dict.fromkeys(keys) if key in self._shelves]

    def _vectors(self, texts: list[str], shelves: list["_Shelf"]) -> dict[str, Vectors]:
        """Embed the texts, and in the same call the shelves that are in use for the first time."""
        if not (self._embed and texts):
            return {}
        new = [shelf for shelf in dict.fromkeys(shelves) if shelf.vectors is None]
        wanted = list(
            dict.fromkeys(texts + [example.feedback for shelf in new for example in shelf.examples])
        )
        try:
            vectors = dict(zip(wanted, self._embed(wanted), strict=True))
        except JudgeError:
            self._embed = None  # There is no encoder, and wording will do.
            return {}
        for shelf in new:
            shelf.vectors = np.stack([vectors[example.feedback] for example in shelf.examples])
        return vectors


def _choose(case: Case, shelves: list["_Shelf"], vector: Vectors | None) -> Chosen:
    chosen = Chosen(case, [], [])
    folded, pieces = fold(case.feedback), shingles(case.feedback) if shelves else frozenset()
    for shelf in shelves:
        best = shelf.best(folded, pieces, vector)
        chosen.needed.extend(best[:1])
        chosen.spare.extend(best[1:])
    return chosen


class _Shelf:
    """The examples with one verdict on one tag."""

    def __init__(self, examples: list[Example]) -> None:
        self.examples = sorted(examples, key=lambda example: -example.id)  # The newest wins a tie.
        self.vectors: Vectors | None = None
        self._ranks = np.array([2 if example.pinned else int(example.override) for example in self.examples])

    def best(self, folded: str, pieces: frozenset[str], vector: Vectors | None) -> list[Example]:
        """The nearest example of the highest rank, then the nearest of all if that is another."""
        nearness = self._wording.overlap(pieces)
        if vector is not None and self.vectors is not None:
            # Not `@`: a BLAS library's threads would spin between these many small products.
            nearness += np.einsum("ij,j->i", self.vectors, vector)
        # Nearness spans less than 4, so a higher rank always wins.
        places = [self._first(scores, folded) for scores in (nearness + 4 * self._ranks, nearness)]
        return [self.examples[place] for place in dict.fromkeys(places) if place is not None]

    def _first(self, scores: NDArray[np.float64], folded: str) -> int | None:
        """The best that is not the feedback itself. Uses up `scores`."""
        while scores[place := int(scores.argmax())] > -np.inf:
            if fold(self.examples[place].feedback) != folded:
                return place
            scores[place] = -np.inf
        return None

    @cached_property
    def _wording(self) -> "_Wording":
        return _Wording([example.feedback for example in self.examples])


class _Wording:
    """An inverted index of shingles."""

    def __init__(self, texts: list[str]) -> None:
        places = defaultdict(list)
        self._sizes = np.zeros(len(texts))
        for place, text in enumerate(texts):
            pieces = shingles(text)
            self._sizes[place] = len(pieces)
            for piece in pieces:
                places[piece].append(place)
        self._places = {piece: np.array(found, dtype=np.int32) for piece, found in places.items()}

    def overlap(self, pieces: frozenset[str]) -> NDArray[np.float64]:
        """The Jaccard similarity to each text."""
        hits = [self._places[piece] for piece in pieces if piece in self._places]
        shared = np.bincount(np.concatenate(hits) if hits else np.zeros(0, int), minlength=len(self._sizes))
        return shared / (self._sizes + len(pieces) - shared)
