"""The tagger's commonest mistakes, among all the reviewed rows of a run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from faithfulness.domain import Tag
from faithfulness.store import Database, feedback
from faithfulness.store.tallies import Decided

_LISTED = 6
_Pair = tuple[Tag | None, Tag | None]


@dataclass(frozen=True, slots=True)
class Mistake:
    """A wrong tag, a missed one, or the first in place of the second."""

    wrong: Tag | None
    right: Tag | None
    feedback_ids: Sequence[int]
    quote: str


def among(db: Database, decided: Sequence[Decided], tag_list: Mapping[int, Tag]) -> list[Mistake]:
    """The commonest first."""
    wrong, missed = defaultdict(list), defaultdict(list)
    for d in decided:
        if d.predicted and d.verdict == "no":
            wrong[d.feedback_id].append(tag_list[d.tag_id])
        elif not d.predicted and d.verdict == "yes":
            missed[d.feedback_id].append(tag_list[d.tag_id])
    made = [(id, pair) for id in sorted({*wrong, *missed}) for pair in _paired(wrong[id], missed[id])]
    commonest = _commonest(made)
    texts = feedback.texts(db, (ids[0] for _pair, ids in commonest))
    return [Mistake(*pair, ids, texts[ids[0]]) for pair, ids in commonest]


def _commonest(made: Sequence[tuple[int, _Pair]]) -> list[tuple[_Pair, list[int]]]:
    """A swap too rare to be listed counts as a wrong tag and a missed one, so that their counts are whole."""
    swaps = {pair for _id, pair in made if all(pair)}
    while True:
        found = defaultdict(list)
        for id, pair in made:
            for each in [pair] if pair in swaps else [(pair[0], None), (None, pair[1])]:
                if any(each):
                    found[each].append(id)
        commonest = sorted(found.items(), key=lambda item: -len(item[1]))[:_LISTED]
        if swaps <= (listed := {pair for pair, _ids in commonest}):
            return commonest
        swaps &= listed


def _paired(wrong: Sequence[Tag], missed: Sequence[Tag]) -> Iterator[_Pair]:
    """A missed tag stands in for a wrong one of its kind."""
    left = list(wrong)
    for right in missed:
        if instead := next((tag for tag in left if tag.kind == right.kind), None):
            left.remove(instead)
        yield instead, right
    yield from ((tag, None) for tag in left)
