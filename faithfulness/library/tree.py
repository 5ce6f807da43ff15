"""The tag list as a tree: kinds, their tags, and the tags under those."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from faithfulness.domain import Tag
from faithfulness.text import fold


class Branch(NamedTuple):
    tag: Tag
    depth: int


def by_kind(tags: Sequence[Tag], holding: str = "") -> dict[str, list[Branch]]:
    """Siblings keep their order, and tags without a kind come last. A tag that holds the words brings its parents."""
    names, under = {tag.name for tag in tags}, defaultdict(list)
    for tag in tags:
        under[tag.parent].append(tag)
    placed, wanted = set[int](), fold(holding)

    def grow(tag: Tag, depth: int) -> Iterator[Branch]:
        if tag.id not in placed:
            placed.add(tag.id)
            below = [branch for child in under[tag.name] for branch in grow(child, depth + 1)]
            if below or wanted in fold(" ".join([tag.name, *tag.aliases, tag.definition])):
                yield from (Branch(tag, depth), *below)

    found: defaultdict[str, list[Branch]] = defaultdict(list)
    for tag in sorted(tags, key=lambda tag: (tag.parent in names, not tag.kind)):
        found[tag.kind] += grow(tag, 0)
    return {kind: branches for kind, branches in found.items() if branches}
