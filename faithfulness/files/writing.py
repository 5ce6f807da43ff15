"""Writing a table as CSV, JSON Lines or xlsx, a record at a time."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO, Literal

from faithfulness import limits
from faithfulness.files.cells import escape_formula
from faithfulness.files.tag_cells import join_tags
from faithfulness.text import on_one_line

Format = Literal["csv", "jsonl", "xlsx"]
Cell = str | float | bool | list[str] | None

_CONTROL = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_SPELLING = re.compile(rf"[{_CONTROL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_CONTROL}])")

_encode = json.JSONEncoder(ensure_ascii=False).encode


def write_table(
    stream: BinaryIO, format: Format, header: Sequence[str], records: Iterable[Sequence[Cell]]
) -> None:
    """Write to `stream`, which stays open. The names in `header` must be distinct."""
    {"csv": _write_csv, "jsonl": _write_jsonl, "xlsx": _write_xlsx}[format](stream, header, records)


def _write_jsonl(stream: BinaryIO, header: Sequence[str], records: Iterable[Sequence[Cell]]) -> None:
    for record in records:
        stream.write(json_line(dict(zip(header, record, strict=True))).encode())


def json_line(record: object) -> str:
    return on_one_line(_encode(record)) + "\n"


def _write_csv(stream: BinaryIO, header: Sequence[str], records: Iterable[Sequence[Cell]]) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), quoting=csv.QUOTE_NONNUMERIC)
    for record in chain([header], records):
        writer.writerow([_csv_cell(_flat(cell)) for cell in record])


def _csv_cell(cell: str | float | None) -> str | float | None:
    if isinstance(cell, bool):
        return str(cell).lower()
    return escape_formula(cell) if isinstance(cell, str) else cell


def _write_xlsx(stream: BinaryIO, header: Sequence[str], records: Iterable[Sequence[Cell]]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet._escape_control_characters = _spell_controls
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 24)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for row, record in enumerate(chain([header], records)):
            for column, cell in enumerate(map(_flat, record)):
                if not isinstance(cell, str):
                    sheet.write(row, column, cell)
                elif cell:
                    sheet.write_string(row, column, cell)  # `write` would make formulas and links of text.


def _spell_controls(value: str | float) -> str:
    """xlsx spells a control character as _x000D_. XlsxWriter's own version garbles _x0041_x0042_."""
    return _NEEDS_SPELLING.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))


def _flat(cell: Cell) -> str | float | None:
    """A value that fits a spreadsheet's cell."""
    value = join_tags(cell) if isinstance(cell, list) else cell
    if isinstance(value, str) and len(value) > limits.CELL_CHARACTERS:
        return value[: limits.CELL_CHARACTERS - 1] + "…"
    return value
