"""Which columns hold a tagger's tags, by their names and by what is in them. The tag list is the best evidence."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from faithfulness.files import column_names as names
from faithfulness.files.answers import Fields, flag_name
from faithfulness.files.column_names import TagName, name_key
from faithfulness.files.field_names import role
from faithfulness.files.prose import key
from faithfulness.files.sample import Sample

Group = list[str]
"""Columns that together hold a row's tags."""

_MOST = 0.5
_PREDICTED_FLAG = re.compile(r"^pred|[_. ]pred(?:icted)?$", re.IGNORECASE)


def names_tags(name: str, known: Collection[str]) -> bool:
    """Whether a heading alone suggests tags."""
    listed = key(flag_name(name, known)) in known
    return listed or bool(_tag_name(name)) or names.is_prediction(name) or names.is_output(name)


def predicted(sample: Sample, columns: Sequence[str]) -> list[Group]:
    """The best groups among `columns`. More than one means that the file is ambiguous."""
    # In ragas's files "response" holds the tags. In a store's export it is the developer's reply.
    if names.matching(list(sample.sources), [names.CONTEXTS]) and (
        found := names.matching(columns, ["response answer"])
    ):
        return [[column] for column in found]
    columns = [column for column in columns if not any(map(_never_predicted, _parts(column)))]
    by_model = _by_model(sample, columns)
    columns = [column for column in columns if "other" not in map(role, _parts(column)[:-1])]
    flags = _flags(sample, columns)
    named = _grouped(sample, _outermost(sample, [c for c in columns if _tag_name(c) and c not in flags]))
    if by_model and not (named and _may_be_anything(sample, by_model[0], named[0])):
        return by_model
    if by_model and not any(sample.evidence(column).listed > _MOST for column in named[0]):
        return named + by_model
    if len(named) > 1:
        return named
    chosen = named[0] if named else []
    others = _by_content(sample, [c for c in columns if not _overlaps(sample, c, chosen)], chosen)
    groups = named + others
    # "tags" holds them all, so a column with other tags is something else. Kinds, such as "module", add up.
    if chosen and (parts := _tag_name(chosen[0])) and parts.noun:
        return [chosen, *(group for group in others if _rivals(sample, chosen, group))]
    if any(_rivals(sample, *pair) for pair in combinations(groups, 2)):
        return groups
    return [[column for column in columns if any(column in group for group in groups)]] if groups else []


def by_people(sample: Sample, columns: Sequence[str], tags: Group) -> Group:
    """The columns that seem to hold people's own labels, beside the predictions in `tags`."""
    free = [c for c in columns if not _overlaps(sample, c, tags) and "corrected" not in name_key(c)]
    named = [column for column in free if any(map(names.by_people, _parts(column)))]
    plain = [c for c in free if (parts := _tag_name(c)) and not parts.model and _rivals(sample, tags, [c], 1)]
    return [c for c in _outermost(sample, named or plain) if sample.evidence(c).readable > _MOST]


def fields(sample: Sample, tags: Group, free: Sequence[str]) -> Fields:
    """What the chosen columns are, and which of the `free` ones give their confidence and reason."""
    flags = [c for c in tags if sample.holds_flags(c) and (c in _flags(sample, tags) or not _tag_name(c))]
    if len(tags) == 1 and not _flags(sample, tags):
        flags = []  # One column of numbers holds tags' codes.
    holders = {column.rpartition(".")[0] for column in tags} | set(tags)
    beside = [c for c in free if c.rpartition(".")[0] in holders and not _overlaps(sample, c, tags)]

    def of_tagger(column: str, wanted: str) -> bool:
        """As "confidence" and "module_reason" are, and "NPS score" and "refund reason" are not."""
        last = _parts(column)[-1]
        return role(last) == wanted and (
            names.is_bare_note(last) or any(name_key(_parts(tag)[-1]) in name_key(last) for tag in tags)
        )

    confidence = [
        column
        for column in beside
        if of_tagger(column, "confidence") and (names.is_confidence(column) or sample.holds_fractions(column))
    ]
    return Fields(
        tags=tuple(column for column in tags if column not in flags),
        flags=tuple(flags),
        confidence=tuple(confidence),
        reason=tuple(column for column in beside if of_tagger(column, "reason")),
    )


def _by_model(sample: Sample, columns: Sequence[str]) -> list[Group]:
    def is_answer(column: str) -> bool:
        last = _parts(column)[-1]
        if ((parts := _tag_name(column)) and parts.model) or names.is_prediction(last):
            return True
        if not (names.is_output(last) or names.is_reply(last)):
            return column.lower().endswith(".suggestion") or _lies_in_output(column)
        evidence = sample.evidence(column)
        return evidence.readable > _MOST and (
            names.is_output(last) or evidence.structured or evidence.listed > _MOST
        )

    found = _outermost(sample, [column for column in columns if is_answer(column)])
    found = [column for column in found if sample.values(column)] or found
    if len(flags := [c for c in _flags(sample, columns) if _PREDICTED_FLAG.search(c)]) > 1:
        return [flags]
    named = _grouped(sample, [column for column in found if _tag_name(column)])
    bare = [column for column in found if not _tag_name(column)]
    strong = [column for column in bare if names.is_prediction(_parts(column)[-1])]
    return named or [[column] for column in strong or bare]


def _may_be_anything(sample: Sample, group: Group, named: Group) -> bool:
    """Whether an "output" shows no sign of being tags, such as structure or the tags of the `named` columns."""
    if not names.is_output(_parts(group[0])[-1]):
        return False
    evidence = sample.evidence(group[0])
    return not (evidence.structured or evidence.listed > _MOST or _rivals(sample, group, named, 1))


def _lies_in_output(column: str) -> bool:
    """As "outputs.tags" does, in a file whose nested records were flattened."""
    *outer, _last = _parts(column)
    return bool(_tag_name(column)) and any(
        names.is_output(part) or names.is_prediction(part) for part in outer
    )


def _grouped(sample: Sample, columns: Sequence[str]) -> list[Group]:
    """The best groups of columns that are named for tags: those with listed ones, then "tags" before kinds."""
    groups: defaultdict[tuple[TagName | None, str], Group] = defaultdict(list)
    for column in columns:
        holder = column.rpartition(".")[0] if names.tag_name_parts(_parts(column)[-1]) else ""
        groups[_tag_name(column), holder if names.tag_name_parts(column) is None else ""].append(column)
    if len(groups) < 2:
        return list(groups.values())

    def merit(group: Group) -> tuple[bool, bool]:
        parts = _tag_name(group[0])
        return any(sample.evidence(column).listed > _MOST for column in group), bool(parts and parts.noun)

    best = max(map(merit, groups.values()))
    return [group for group in groups.values() if merit(group) == best]


def _by_content(sample: Sample, columns: Sequence[str], chosen: Group) -> list[Group]:
    """Columns of any name that hold listed tags, or the same tags as `chosen`, or are flags for listed tags."""
    flags = _flags(sample, columns)
    unnamed = [c for c in columns if c not in flags and role(_parts(c)[-1]) in ("unknown", "trait", "tags")]
    found = [
        column
        for column in unnamed
        if (sample.known or chosen)
        and (sample.evidence(column).listed > _MOST or _rivals(sample, chosen, [column]))
    ]
    return [[column] for column in _outermost(sample, found)] + [flags] * bool(flags)


def _flags(sample: Sample, columns: Sequence[str]) -> Group:
    """Columns of flags that are named for listed tags, and those between them, which name new ones."""
    top = [column for column in columns if not sample.sources[column].keys]
    listed = [
        index
        for index, column in enumerate(top)
        if key(flag_name(column, sample.known)) in sample.known and sample.holds_flags(column)
    ]
    if not listed:
        return []
    # Among ticks, a column of other numbers is no tag's score, but something like stars.
    alike = sample.holds_ticks if all(sample.holds_ticks(top[i]) for i in listed) else sample.holds_flags
    return list(filter(alike, top[listed[0] : listed[-1] + 1]))


def _rivals(sample: Sample, first: Group, second: Group, fewest: int = 2) -> bool:
    """Whether two groups hold much the same tags, and so are two opinions. Without a list, one may be chance."""

    def tags(group: Group) -> set[str]:
        flags = _flags(sample, group)
        named = {key(flag_name(column, sample.known)) for column in flags}
        return named.union(*(sample.evidence(column).tags for column in group if column not in flags))

    one, other = tags(first), tags(second)
    return len(one & other) >= max(_MOST * min(len(one), len(other)), 1 if sample.known else fewest)


def _outermost(sample: Sample, columns: Sequence[str]) -> list[str]:
    """Without the fields of others among them. An answer read whole keeps its confidence and reason."""
    return [c for c in columns if not any(_inside(sample, c, other) for other in columns if other != c)]


def _overlaps(sample: Sample, column: str, group: Group) -> bool:
    return any(_inside(sample, column, other) or _inside(sample, other, column) for other in group)


def _inside(sample: Sample, inner: str, outer: str) -> bool:
    first, second = sample.sources[inner], sample.sources[outer]
    return first.position == second.position and first.keys[: len(second.keys)] == second.keys


def _never_predicted(part: str) -> bool:
    return names.by_people(part) or "corrected" in name_key(part) or part in ("system", "developer")


def _tag_name(column: str) -> TagName | None:
    parts = _parts(column)
    return names.tag_name_parts(".".join(parts[-2:])) or names.tag_name_parts(parts[-1])


def _parts(column: str) -> list[str]:
    return column.split(".")
