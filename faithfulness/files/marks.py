"""A table that gives each feedback a line for every tag, and marks or scores the ones that were predicted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from operator import itemgetter

from faithfulness.files.cells import flag
from faithfulness.files.column_names import by_people
from faithfulness.files.prose import score
from faithfulness.files.sample import Sample
from faithfulness.files.scores import scale
from faithfulness.files.table import Table, listing
from faithfulness.i18n import _

Cells = Sequence[str]


def reader(
    table: Table, sample: Sample, feedback: Sequence[str], tags: Sequence[str], used: Collection[str | None]
) -> Callable[[Cells], bool] | None:
    """Says whether a line's tag was predicted. None for any other table, where every tag was."""
    names = [
        name
        for name in table.header
        if name not in used and not by_people(name) and sample.values(name) and sample.holds_flags(name)
    ]
    groups = lines_by_feedback(table, sample, feedback, tags) if names else []
    varying = [name for name in names if _varies(groups, table.header.index(name))]
    found = [name for name in varying if sample.holds_ticks(name)] or varying
    if len(found) > 1:
        raise table.unclear(
            _(
                "Each feedback lists every tag, and any of {columns} could mark the predicted ones. Keep one.",
                columns=listing(found),
            )
        )
    if not found:
        return None
    position = table.header.index(found[0])
    if sample.holds_ticks(found[0]):
        return lambda cells: bool(flag(cells[position]))
    half = scale([score(cells[position]) or 0 for cells in sample.lines]) / 2
    return lambda cells: (score(cells[position]) or 0) >= half


def lines_by_feedback(
    table: Table, sample: Sample, feedback: Sequence[str], tags: Sequence[str]
) -> list[list[Cells]]:
    """Empty unless all feedback has the same several tags."""
    feedback_of, tag_of = (
        itemgetter(*(sample.sources[name].position for name in names)) for names in (feedback, tags)
    )
    groups: defaultdict[object, list[Cells]] = defaultdict(list)
    for _number, cells in table.lines:
        groups[feedback_of(cells)].append(cells)
    if not 1 < len(groups) <= len(table.lines) / 2:
        return []
    first, *others = (set(map(tag_of, lines)) for lines in groups.values())
    return list(groups.values()) if len(first) > 1 and all(other == first for other in others) else []


def _varies(groups: Sequence[Sequence[Cells]], position: int) -> bool:
    """A user's stars are the same on all of their lines."""
    return any(len({cells[position] for cells in lines}) > 1 for lines in groups)
