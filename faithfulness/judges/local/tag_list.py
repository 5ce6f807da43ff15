"""What the tag list alone says: each tag's meaning, its names, and the tags that it competes with."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import median_low

import numpy as np

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed
from faithfulness.judges.local.general import ANY_TOPIC, CATCH_ALL, TRADE_TERMS, TradeTerm
from faithfulness.judges.local.likeness import Flags, Floats, Indices, unit
from faithfulness.text import fold

NO_RIVAL = -1
_SAME_TERM = 0.75


class TagList:
    """The tags as the columns of a matrix whose rows are cases."""

    def __init__(self, embed: Embed, tags: Sequence[Tag], reference: Sequence[Case]) -> None:
        self.tags = tuple(tags)
        self.column = {tag.name: column for column, tag in enumerate(tags)}
        self.catch_alls = np.array([any(map(CATCH_ALL.fullmatch, _names(tag))) for tag in tags], bool)

        means = _means(embed, [ANY_TOPIC, *map(_wordings, tags)])
        self.any_topic: Floats = means[0]
        terms = self._trade_terms(embed)
        self.trade_terms = np.array([term is not None for term in terms], bool)
        self.vectors = unit(means[1:])
        if sayings := [term.sayings for term in terms if term]:
            self.vectors[self.trade_terms] = unit(
                self.vectors[self.trade_terms] + 2 * unit(_means(embed, sayings))
            )
        self._mentioned_by = [
            ()
            if catch_all
            else tuple(name.lower() for name in (tag.name, *tag.aliases, *(term.cues if term else ())))
            for tag, term, catch_all in zip(tags, terms, self.catch_alls, strict=True)
        ]

        self.kinds: Indices = np.unique([tag.kind for tag in tags], return_inverse=True)[1]
        self._kinds: dict[str, list[int]] = defaultdict(list)
        for column, tag in enumerate(tags):
            self._kinds[tag.kind].append(column)
        counts = defaultdict(list)
        for case in reference:
            for kind, count in Counter(tag.kind for tag in case.tags).items():
                counts[kind].append(count)
        self._usual_places = {kind: median_low(seen) for kind, seen in counts.items() if len(seen) >= 10}
        self.usual_count = median_low([len(case.tags) for case in reference if case.tags] or [1])
        confidences = [value for case in reference for value in case.confidence.values()]
        self.usual_confidence = float(
            np.clip(median_low(confidences) if len(confidences) >= 10 else 0.8, 0.02, 0.98)
        )

    def marks(self, cases: Sequence[Case]) -> Floats:
        """1 where a case has a tag."""
        marks = np.zeros((len(cases), len(self.tags)), np.float32)
        rows = [row for row, case in enumerate(cases) for _ in case.tags]
        marks[rows, [self.column[tag.name] for case in cases for tag in case.tags]] = 1
        return marks

    def fit(self, vectors: Floats) -> Floats:
        """How much closer each text is to each tag than to any topic, on one scale for every encoder."""
        spread = 1 - float(self.any_topic @ self.any_topic)
        return vectors @ ((self.vectors - self.any_topic).T / spread)

    def mention(self, column: int, feedback: str) -> str:
        """The tag's name, alias or cue as the feedback writes it, or nothing."""
        names = self._mentioned_by[column]
        return mention(names, feedback) if names else ""

    def mentions(self, cases: Sequence[Case], rows: Indices, columns: Indices) -> Flags:
        """Whether the feedback of each of these rows mentions the tag of its column."""
        lowered = [case.feedback.lower() for case in cases]
        found = np.zeros(len(rows), bool)
        for i, (row, column) in enumerate(zip(rows.tolist(), columns.tolist(), strict=True)):
            for name in self._mentioned_by[column]:
                if name in lowered[row]:  # Far quicker than the pattern, and nearly always false.
                    found[i] = bool(self.mention(column, cases[row].feedback))
        return found

    def best_of_kind(self, scores: Floats, column: int) -> Floats:
        """For each row, the highest score among the tags of this one's kind that are no catch-all."""
        best: Floats = scores[:, (self.kinds == self.kinds[column]) & ~self.catch_alls].max(1, initial=0)
        return best

    def rivals(self, scores: Floats, marks: Floats, rows: Indices, columns: Indices) -> Indices:
        """The column of the tag that each of these has to beat.

        Tags compete within their kind. Where rows usually hold two of a kind, second place is as good as
        first, so the rival is the second best of the others.
        """
        rivals, everyone = np.full(len(rows), NO_RIVAL), np.arange(len(scores))
        for kind, members in self._kinds.items():
            most = 1 if self.tags[members[0]].one_a_row else self._usual_places.get(kind)
            places = np.clip(marks.take(members, 1).sum(1).astype(np.intp), 1, most)
            field, best = scores.take(members, 1), np.full((len(scores), places.max() + 1), NO_RIVAL)
            for place in range(min(places.max() + 1, len(members))):
                winners = field.argmax(1)
                best[:, place], field[everyone, winners] = np.take(members, winners), -np.inf
            at = np.isin(columns, members)
            last_in, first_out = best[everyone, places - 1][rows[at]], best[everyone, places][rows[at]]
            rivals[at] = np.where(
                scores[rows[at], columns[at]] >= scores[rows[at], last_in], first_out, last_in
            )
        return rivals

    def leads(self, scores: Floats, marks: Floats, rows: Indices, columns: Indices) -> Floats:
        """Each of these scores less its rival's. No rival counts as less than 0."""
        rivals = self.rivals(scores, marks, rows, columns)
        leads: Floats = scores[rows, columns] - np.maximum(scores[rows, rivals], 0) * (rivals != NO_RIVAL)
        return leads

    def _trade_terms(self, embed: Embed) -> list[TradeTerm | None]:
        """For each tag, the one that its name means much the same as, in whatever language."""
        known = {name: term for term in TRADE_TERMS for name in term.names}
        names = unit(embed([*known, *(_names(tag)[0] for tag in self.tags)]) - self.any_topic)
        terms, cosines = list(known.values()), names[len(known) :] @ names[: len(known)].T
        return [terms[row.argmax()] if row.max() > _SAME_TERM else None for row in cosines]


def mention(names: tuple[str, ...], feedback: str) -> str:
    found = _pattern(names).search(feedback)
    return found[0] if found else ""


@lru_cache(maxsize=5_000)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    # Not \b: Chinese has no spaces to find. "crash" is in "crashes", but "ad" is not in "bad" or "add".
    either = "|".join(map(re.escape, names))
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{either})(?:(?:e?s|ed|ing)?(?![a-z])|(?<![a-z]))", re.I)


def _wordings(tag: Tag) -> list[str]:
    names = _names(tag)
    return [*names, *(f"{name}: {tag.definition}" for name in names if tag.definition)]


def _names(tag: Tag) -> list[str]:
    return [fold(name.replace("_", " ")) for name in (tag.name, *tag.aliases)]


def _means(embed: Embed, groups: Sequence[Sequence[str]]) -> Floats:
    vectors = embed([text for group in groups for text in group])
    return np.array([part.mean(0) for part in np.split(vectors, np.cumsum([*map(len, groups)])[:-1])])
