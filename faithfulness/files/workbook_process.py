"""The process that `workbooks` starts. A workbook comes in, and JSON goes out: its text, or a refusal."""

import json
import sys
import zipfile
from contextlib import suppress
from datetime import date, time
from io import BytesIO

import python_calamine as calamine

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import Moment, Number, Truth, storable, with_types
from faithfulness.i18n import _, language


def main() -> None:
    code, sheet, size = json.loads(sys.argv[1])
    language.set(code)
    _cap_memory(limits.workbook_memory(size))
    try:
        reply: object = _read(sys.stdin.buffer.read(), sheet)
    except UserError as error:
        reply = str(error)
    except calamine.PasswordError:
        reply = _("The workbook has a password. Save a copy without one.")
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode())


def _cap_memory(limit: int) -> None:
    """Only Linux enforces this. Elsewhere calamine's own limit on cells is the bound."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower cap is in force already.
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _read(data: bytes, chosen: str | None) -> dict[str, object]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
                raise UserError(
                    _(
                        "The workbook unpacks to more than {limit:,} MB. Split it.",
                        limit=limits.UNPACKED_BYTES // 2**20,
                    )
                )
    book = calamine.load_workbook(BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    wanted = visible if chosen is None else [name for name in names if name == chosen]
    return {"names": names, "sheets": {name: _rows(book, name) for name in wanted}}


def _rows(book: calamine.CalamineWorkbook, name: str) -> list[list[str | list[str]]] | str:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    height, width = (index + 1 for index in sheet.end or (0, 0))
    if height > limits.LINES or width > limits.COLUMNS or height * width > limits.CELLS:
        return _(
            "The sheet “{sheet}” is too large: it reaches row {rows:,} and column {columns:,}. "
            "Delete any stray cells far outside the table, or split it.",
            sheet=name,
            rows=height,
            columns=width,
        )
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    with suppress(calamine.MergedCellsNotSupported):
        # A cell merged down several rows belongs to each of them.
        for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1] if left < width else ():
                row[left] = rows[top][left]
    return list(map(with_types, rows))


def _text(value: object) -> str:
    match value:
        case str():
            return storable(value)
        case bool():
            return Truth(str(value).lower())
        case int():
            return Number(value)
        case float():
            # A spreadsheet shows 15 digits, so its 0.1 + 0.2 reads 0.3.
            return Number(int(value) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}")
        case date() | time():
            return Moment(value.isoformat())
        case calamine.CellError():
            return value.value
    return str(value)


if __name__ == "__main__":
    main()
