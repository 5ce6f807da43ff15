"""Rows of feedback with predicted tags, from a file or a paste."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from faithfulness.domain import Row
from faithfulness.errors import UserError
from faithfulness.files.column_names import CONTEXTS, FEEDBACK, ID, matching, tag_columns
from faithfulness.files.columns import Choice, Columns
from faithfulness.files.formats import PASTED
from faithfulness.files.table import Table, UnclearColumns, read_table
from faithfulness.files.tag_cells import count_tags, distinct_tags, list_items, parse_tags
from faithfulness.i18n import _

__all__ = ["PASTED", "Columns", "RowFile", "UnclearColumns", "read_rows"]


@dataclass(frozen=True, slots=True)
class RowFile:
    rows: list[Row]
    columns: Columns
    header: tuple[str, ...]
    sheets: tuple[str, ...]
    sheet: str | None
    question: str | None = None
    """The tagging question, if this is a ragas data set whose rows all ask the same one."""


def read_rows(
    data: bytes,
    name: str,
    *,
    feedback: str | None = None,
    tags: Sequence[str] = (),
    id: str | None = None,
    sheet: str | None = None,
    known: Collection[str] = (),
) -> RowFile:
    """Read a file's rows. Columns that are not named here are recognised, and `id=""` means none."""
    choice = Choice(feedback, tags, id)
    table = read_table(data, name, choice.fit, sheet, lambda cell: name != PASTED or _names_a_column(cell))
    if table.header == ("column 1", "column 2") and not feedback and not tags:
        choice = Choice("column 1", ["column 2"], id)
    columns = choice.columns(table)
    if not table.lines:
        raise UserError(_("The file has column names but no rows. Export it again, or choose another."))
    rows = _rows(table, columns, known)
    return RowFile(rows, columns, table.header, table.sheets, table.grid.sheet, _question(table, rows))


def _names_a_column(cell: str) -> bool:
    return bool(matching([cell], [*FEEDBACK, *ID]) or tag_columns([cell]))


def _rows(table: Table, columns: Columns, known: Collection[str]) -> list[Row]:
    others = [name for name in table.header if name not in (columns.feedback, columns.id, *columns.tags)]
    listed = bool(matching([columns.feedback], [CONTEXTS]))
    seen: set[str] = set()
    rows: list[Row] = []
    positions: dict[tuple[str, str], int] = {}

    @lru_cache(maxsize=100_000)
    def tags_in(cells: tuple[str, ...]) -> tuple[str, ...]:
        parsed = [parse_tags(cell, known) for cell in cells]
        tags = parsed[0] if len(parsed) == 1 else distinct_tags(chain.from_iterable(parsed))
        count_tags(seen, tags)
        return tags

    def add(cells: dict[str, str]) -> None:
        own_id = cells[columns.id].strip() if columns.id else ""
        text = _contexts(cells[columns.feedback]) if listed else cells[columns.feedback]
        tags = tags_in(tuple([cells[name] for name in columns.tags]))
        row = Row(
            own_id or str(len(rows) + 1), text if text.strip() else "", tags, {n: cells[n] for n in others}
        )
        position = positions.setdefault((own_id, row.feedback), len(rows)) if own_id else len(rows)
        if position < len(rows):
            rows[position] = _merged(rows[position], row)
        else:
            rows.append(row)

    table.each(add)
    return rows


def _contexts(cell: str) -> str:
    """ragas keeps the feedback in a list."""
    items = list_items(cell) if cell.startswith("[") else None
    return cell if items is None else "\n".join(items)


def _merged(first: Row, later: Row) -> Row:
    columns = {name: value or later.columns[name] for name, value in first.columns.items()}
    return replace(first, tags=distinct_tags(first.tags + later.tags), columns=columns)


def _question(table: Table, rows: Sequence[Row]) -> str | None:
    # Only beside ragas's contexts is "question" the tagging question. Elsewhere it is a survey's.
    names = ["userinput", "question"] if matching(table.header, [CONTEXTS]) else ["userinput"]
    asked = {row.columns.get(name, "").strip() for name in matching(table.header, names) for row in rows}
    return (asked.pop() or None) if len(asked) == 1 else None
