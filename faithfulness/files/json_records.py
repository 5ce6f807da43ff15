"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import JSON, Json, json_text, storable, too_deep
from faithfulness.files.grid import Grid, Line, check_size, numbered, too_many_cells
from faithfulness.i18n import _

_VALUE_START = re.compile(r"[^\s,]")


def json_grids(text: str) -> list[Grid]:
    # Counted in the text, since parsed values take many times its memory.
    if sum(map(text.count, ",[{")) > limits.CELLS:
        raise too_many_cells()
    if len(text) > limits.COUNTED_FIRST:
        _check_limits(text)
    values = list(islice(_values(text, JSON), limits.ROWS + 1))
    if len(values) != 1:
        return [Grid(_records(values), numbered_by_line=True, keyed=True)]
    document = values[0][1]
    tables = _tables_in(document) if isinstance(document, dict) else [document]
    return [Grid(_table(table), keyed=not _is_matrix(table)) for table in tables]


def _check_limits(text: str) -> None:
    """Parse with each object replaced by its number of keys, so that no record is held."""

    def check(values: Sequence[object]) -> None:
        widest = max((value for value in values if type(value) is int), default=0)
        check_size(len(values), widest if len(values) > 1 else 0)

    def keys(members: list[tuple[str, object]]) -> int:
        check_size(len(members), 1)
        for _key, value in members:
            if type(value) is list:
                check(value)
        return len(members)

    counting = json.JSONDecoder(object_pairs_hook=keys, parse_int=bool, parse_float=bool, strict=False)
    values = [value for _number, value in islice(_values(text, counting), limits.ROWS + 1)]
    check(values[0] if len(values) == 1 and isinstance(values[0], list) else values)


def _values(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Json]]:
    """Each top-level value, with the line on which it starts."""
    number, start, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        number += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise too_deep() from None
        except json.JSONDecodeError as error:
            raise UserError(
                _(
                    "Line {number} is not valid JSON at column {column}. Correct it, or export it again.",
                    number=error.lineno,
                    column=error.colno,
                )
            ) from None
        yield number, value


def _tables_in(document: dict[str, Json]) -> list[Json]:
    """A lone object may hold columns, wrap a list of records as an API does, or be one record."""
    check_size(rows=1, columns=len(document))
    wrapped: list[Json] = [v for v in document.values() if _is_records(v)]
    return [*_from_columns(document), *wrapped, [document]]


def _is_records(value: Json) -> bool:
    """A chat's messages are parts of one record."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and first.keys() != {"role", "content"}


def _from_columns(document: dict[str, Json]) -> list[Json]:
    """The table in {"a": [1, 2], "b": [3, 4]}, or in pandas's {"a": {"0": 1}, "b": {"0": 3}}, if any."""
    columns = [_by_row(column) for column in document.values() if isinstance(column, list | dict)]
    if len(columns) < max(2, len(document)) or any(column.keys() != columns[0].keys() for column in columns):
        return []
    return [[dict(zip(document, [column[row] for column in columns], strict=True)) for row in columns[0]]]


def _by_row(column: list[Json] | dict[str, Json]) -> dict[str, Json]:
    check_size(rows=len(column), columns=1)
    return column if isinstance(column, dict) else {str(row): value for row, value in enumerate(column)}


def _is_matrix(table: Json) -> bool:
    return isinstance(table, list) and all(isinstance(row, list) for row in table)


def _table(table: Json) -> Iterator[Line]:
    items = table if isinstance(table, list) else [table]
    check_size(rows=len(items), columns=1)
    if _is_matrix(table):
        yield from numbered([json_text(value) for value in row] for row in items if isinstance(row, list))
    else:
        yield from _records(list(enumerate(items, start=1)))


def _records(values: Sequence[tuple[int, Json]]) -> Iterator[Line]:
    records = [(number, value) for number, value in values if isinstance(value, dict)]
    if len(records) < len(values):
        raise UserError(
            _(
                "The JSON holds something other than records. Give one object a row, such as {example}.",
                example='{"feedback": "…", "tags": ["…"]}',
            )
        )
    keys = dict.fromkeys(chain.from_iterable(record for _number, record in records))
    check_size(len(records), len(keys))
    yield 0, [storable(key) for key in keys]
    for number, record in records:
        yield number, [json_text(record.get(key)) for key in keys]
