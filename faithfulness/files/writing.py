"""Writing a table as CSV, JSON Lines or xlsx, a record at a time."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from io import BytesIO
from itertools import chain, islice
from math import isfinite
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

from faithfulness import limits
from faithfulness.files.cells import Moment, Number, Truth, escape_formula
from faithfulness.files.tag_cells import join_tags
from faithfulness.text import on_one_line

Format = Literal["csv", "jsonl", "xlsx"]
Cell = str | float | bool | list[str] | None

_CONTROL = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_SPELLING = re.compile(rf"[{_CONTROL}]|_(?=x[0-9A-Fa-f]{{4}}[_{_CONTROL}])")

_MOMENTS: dict[type[date] | type[time], str] = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
}
_ROWS_MEASURED = 200
_WIDEST = 60

_encode = json.JSONEncoder(ensure_ascii=False).encode


def write_table(
    stream: BinaryIO, format: Format, header: Sequence[str], records: Iterable[Sequence[Cell]]
) -> None:
    """Write to `stream`, which stays open. For JSON Lines, the names in `header` must be distinct."""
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

    rest = (list(map(_flat, record)) for record in records)
    first = list(islice(rest, _ROWS_MEASURED))
    # Packed in memory, so that a full disk is a plain error from one write, not one from inside XlsxWriter.
    packed = BytesIO()
    with TemporaryDirectory() as scratch:
        options = {
            "constant_memory": True,
            "nan_inf_to_errors": True,
            "remove_timezone": True,
            "tmpdir": scratch,
        }
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        sheet._escape_control_characters = _spell_controls
        styles = {
            shown: book.add_format({"num_format": shown, "valign": "top", "text_wrap": not shown})
            for shown in ("", "0", "General", *_MOMENTS.values())
        }
        for column, cells in enumerate(zip(header, *first, strict=True)):
            sheet.set_column(column, column, _width(cells))
        heading = book.add_format({"bold": True})
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, heading)
        row = 0
        for row, record in enumerate(chain(first, rest), start=1):
            for column, (value, shown) in enumerate(map(_typed, record)):
                if not isinstance(value, str):
                    sheet.write(row, column, value, styles[shown])
                elif value:
                    # `write` would make formulas and links of text.
                    sheet.write_string(row, column, value, styles[""])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(header) - 1)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    stream.write(packed.getbuffer())


def _typed(cell: str | float | None) -> tuple[str | float | date | time, str]:
    """A cell as the type that it had in its file, and how a spreadsheet is to show it."""
    with suppress(ValueError):
        if isinstance(cell, Truth):
            return cell == "true", "General"
        # A spreadsheet holds 15 digits, and would show a long whole number as 1.38E+10.
        if (
            isinstance(cell, Number)
            and len(cell.partition(".")[0].lstrip("-")) <= 15
            and isfinite(float(cell))
        ):
            return float(cell), "0" if cell.lstrip("-").isdigit() else "General"
        if isinstance(cell, Moment):
            kind = time if cell[2] == ":" else date if len(cell) == len("2026-03-16") else datetime
            return kind.fromisoformat(cell), _MOMENTS[kind]
    return "" if cell is None else cell, "General"


def _width(cells: Iterable[str | float | None]) -> int:
    """In characters, of which a Chinese one takes two. There is room for the filter's button."""
    lines = (line[:_WIDEST] for cell in cells for line in str(cell or "").splitlines())
    return min(_WIDEST, 3 + max((len(line.encode("gb18030", "replace")) for line in lines), default=0))


def _spell_controls(value: str | float) -> str:
    """xlsx spells a control character as _x000D_. XlsxWriter's own version garbles _x0041_x0042_."""
    return _NEEDS_SPELLING.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))


def _flat(cell: Cell) -> str | float | None:
    """A value that fits a spreadsheet's cell."""
    value = join_tags(cell) if isinstance(cell, list) else cell
    if isinstance(value, str) and len(value) > limits.CELL_CHARACTERS:
        return value[: limits.CELL_CHARACTERS - 1] + "…"
    return value
