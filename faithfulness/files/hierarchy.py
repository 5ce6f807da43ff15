"""Tags under parents. One name under two parents is two tags, told apart as 支付/其他 and 编辑器/其他."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from faithfulness.domain import Row, Tag
from faithfulness.files.prose import key

Listed = Mapping[str, Tag]
"""The tag list, by the `tag_key` of each name and alias."""


def full_names(pairs: Iterable[tuple[str, str]], listed: Listed) -> dict[tuple[str, str], str]:
    """The name for each (parent, name): its own, unless another tag has that, in `pairs` or on the list."""

    def identity(name: str) -> str:
        return key(listed[key(name)].name) if key(name) in listed else key(name)

    distinct = list(dict.fromkeys(pairs))
    parents: defaultdict[str, set[str]] = defaultdict(set)
    for parent, name in distinct:
        parents[key(name)].add(identity(parent))
    for tag in listed.values():
        parents[key(tag.name.removeprefix(f"{tag.parent}/"))].update(
            [identity(tag.parent)] * bool(tag.parent)
        )

    def full_name(parent: str, name: str) -> str:
        above, tag = listed.get(key(parent)), listed.get(key(name))
        for spelling in (parent, above.name, *above.aliases) if above else (parent,):
            if key(qualified := f"{spelling}/{name}") in listed:
                return qualified
        if tag and tag.parent:
            return name if identity(tag.parent) == identity(parent) else f"{parent}/{name}"
        shared = parents[key(name)] != {identity(parent)} or key(name) == key(parent)
        return f"{parent}/{name}" if shared else name

    return {pair: full_name(*pair) for pair in distinct}


def placed(rows: Sequence[Row], listed: Listed) -> list[Row]:
    """The rows with each tag under its full name, where its column or a tag beside it gives its parent."""
    names = full_names(
        ((one.parent, one.tag) for row in rows for one in row.predictions if one.parent), listed
    )
    if not names and not any(tag.parent for tag in listed.values()):
        return list(rows)

    def beside_parent(name: str, tags: Sequence[str]) -> str:
        return next((full for other in tags if key(full := f"{other}/{name}") in listed), name)

    def place(row: Row) -> Row:
        renamed: defaultdict[str, list[str]] = defaultdict(list)
        predictions = []
        for one in row.predictions:
            full = names[one.parent, one.tag] if one.parent else beside_parent(one.tag, row.tags)
            # A parent that is a child itself goes by its full name too.
            parent = (
                next(iter(renamed.get(one.parent, ())), one.parent) if one.parent != one.tag else one.parent
            )
            predictions.append(one._replace(tag=full, parent=parent))
            renamed[one.tag] += [one.tag, full] if key(one.parent) == key(one.tag) else [full]
        tags = [new for name in row.tags for new in renamed.get(name) or [beside_parent(name, row.tags)]]
        right = row.right_tags and tuple(beside_parent(name, row.right_tags or ()) for name in row.right_tags)
        return replace(row, tags=tuple(dict.fromkeys(tags)), predictions=tuple(predictions), right_tags=right)

    return list(map(place, rows))


def without_tags(rows: Sequence[Row], keys: Collection[str]) -> Sequence[Row]:
    """The rows without the words that mean no tag. A parent may be one, so they are `placed` first."""

    def real(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if key(name) not in keys)

    def cleared(row: Row) -> Row:
        said = tuple(one for one in row.predictions if key(one.tag) not in keys)
        return replace(
            row, tags=real(row.tags), predictions=said, right_tags=row.right_tags and real(row.right_tags)
        )

    return list(map(cleared, rows)) if keys else rows
