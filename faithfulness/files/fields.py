"""Tables with a fixed set of fields: tag lists and reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from faithfulness.files.column_names import Names, matching
from faithfulness.files.table import Table, listing, read_table
from faithfulness.i18n import _


def read_fields(data: bytes, name: str, fields: Mapping[str, Names], required: Sequence[str]) -> Table:
    """The file's table with `fields` as its header. A field that the file lacks is empty."""

    def fit(header: Sequence[str]) -> int:
        if not all(matching(header, fields[field]) for field in required):
            return 0
        return sum(bool(matching(header, names)) for names in fields.values())

    return as_fields(read_table(data, name, fit), fields, required)


def as_fields(table: Table, fields: Mapping[str, Names], required: Sequence[str]) -> Table:
    positions: list[int | None] = []
    for field, names in fields.items():
        found = matching(table.header, names)
        if len(found) > 1:
            raise table.unclear(
                _(
                    "Several columns could be “{field}”: {columns}. Keep one.",
                    field=field,
                    columns=listing(found),
                )
            )
        if not found and field in required:
            raise table.unclear(_("There is no “{field}” column. Add one, or rename yours.", field=field))
        positions.append(table.header.index(found[0]) if found else None)
    lines = [(number, ["" if i is None else cells[i] for i in positions]) for number, cells in table.lines]
    return replace(table, header=tuple(fields), lines=lines)
