"""Changes to one tag that a trial can test before, or after, they are made."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from faithfulness.domain import Example, Rule, Tag
from faithfulness.judges.base import Embed, Teaching
from faithfulness.quality.trials import Tweak
from faithfulness.text import digest

FEW = 4
"""Of each verdict, besides the pinned ones."""
_MOST_COMPARED = 1_000
_OVERRIDE_BONUS, _REASON_BONUS = 0.5, 0.5


def rule(tag: Tag, wording: Rule, rests_on: Collection[int] = ()) -> Tweak:
    """Whether it is in use or only drafted."""

    def without(taught: Teaching) -> Teaching:
        return replace(taught, rules=[other for other in taught.rules if other != wording])

    def added(taught: Teaching) -> Teaching:
        return taught if wording in taught.rules else replace(taught, rules=[*taught.rules, wording])

    return Tweak(tag.id, _name("rule", wording.text), without, added, rests_on)


def definition(tag: Tag, text: str, rests_on: Collection[int] = ()) -> Tweak:
    new = replace(tag, definition=text.strip())

    def swapped(tags: Sequence[Tag]) -> tuple[Tag, ...]:
        return tuple(new if other.id == tag.id else other for other in tags)

    def redefined(taught: Teaching) -> Teaching:
        return replace(
            taught,
            tags=swapped(taught.tags),
            examples=[replace(e, tag=new) if e.tag.id == tag.id else e for e in taught.examples],
            complete_reviews=[
                replace(r, case=replace(r.case, tags=swapped(r.case.tags)), right_tags=swapped(r.right_tags))
                for r in taught.complete_reviews
            ],
        )

    return Tweak(
        tag.id, _name("definition", tag.definition, text), lambda taught: taught, redefined, rests_on
    )


def keeping_few(tag: Tag, own: Sequence[Example], embed: Embed) -> Tweak:
    """The few are chosen anew without the rows being tested, as they would be without tomorrow's."""

    def thinned(taught: Teaching) -> Teaching:
        known = [example for example in taught.examples if example.tag.id == tag.id]
        gone = {e.feedback_id for e in known} - {e.feedback_id for e in best_few(known, embed)}
        return replace(
            taught,
            examples=[e for e in taught.examples if e.tag.id != tag.id or e.feedback_id not in gone],
            complete_reviews=[review for review in taught.complete_reviews if review.case.id not in gone],
        )

    return Tweak(tag.id, _name("few", *((e.id, e.pinned) for e in own)), lambda taught: taught, thinned)


def best_few(own: Sequence[Example], embed: Embed) -> list[Example]:
    """Of one tag's examples: the pinned ones, and a few of each verdict that between them resemble the rest."""
    return [
        example
        for verdict in ("yes", "no")
        for example in _covering([each for each in own if each.verdict == verdict], embed)
    ]


def _covering(side: Sequence[Example], embed: Embed) -> list[Example]:
    import numpy as np

    def worth(example: Example) -> float:
        return 1 + _OVERRIDE_BONUS * example.override + _REASON_BONUS * bool(example.reason)

    pinned = [example for example in side if example.pinned]
    rest = sorted((e for e in side if not e.pinned), key=lambda e: (-worth(e), -e.id))[:_MOST_COMPARED]
    if len(rest) <= FEW:
        return pinned + rest
    vectors = embed([example.feedback for example in rest + pinned])
    likeness = vectors @ vectors[: len(rest)].T
    covered = likeness[len(rest) :].max(axis=0, initial=0)
    weights, chosen = np.array(list(map(worth, rest))), list[int]()
    for _pick in range(FEW):
        gains = np.maximum(likeness[: len(rest)] - covered, 0).sum(axis=1) * weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return pinned + [rest[place] for place in chosen]


def _name(*parts: object) -> str:
    return digest(repr(parts)).hex()
