"""CSV, TSV and cells pasted from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import unescape_formula
from faithfulness.files.grid import Grid, Line, cell_too_long, too_many_columns
from faithfulness.i18n import _

_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
_OPENING_QUOTE = re.compile(r'"(?<![^\t\r\n]")(?:(?:[^"]++|"")*+"(?![^\t\r\n])|(?P<stray>[^\t\r\n]*))')


def delimited_grids(text: str, delimiters: str) -> list[Grid]:
    """A reading for each delimiter. The header decides among them, as feedback is full of all of them."""
    large = len(text) > limits.COUNTED_FIRST
    readers = [partial(_lines, text, delimiter) for delimiter in delimiters]
    return [
        Grid(read(), numbered_by_line=True, typed=False, again=read if large else None) for read in readers
    ]


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    if delimiter == "\t" and "\t" in text:
        text = _OPENING_QUOTE.sub(_keep_stray_quote, text)
    start = 1
    length = 0

    def source() -> Iterator[str]:
        nonlocal length
        for line in _LINE.finditer(text):
            # The reader would build all of an endless row before anything could count its cells.
            length += line.end() - line.start()
            if length > limits.COLUMNS * limits.CELL_CHARACTERS:
                wide = text.count(delimiter, *line.span()) > limits.COLUMNS
                raise too_many_columns() if wide else cell_too_long()
            yield line[0]

    reader = csv.reader(source(), delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    try:
        for cells in reader:
            yield start, [unescape_formula(cell) if cell[:1] == "'" else cell for cell in cells]
            start, length = reader.line_num + 1, 0
    except csv.Error:
        raise UserError(
            _(
                "Line {number}: a quotation mark is out of place, or a cell holds more than {limit:,} "
                "characters. Correct the line, or export the file again.",
                number=start,
                limit=limits.CELL_CHARACTERS,
            )
        ) from None


def _keep_stray_quote(cell: re.Match[str]) -> str:
    """Spreadsheets copy a cell such as `"Pro" is too dear` as it stands, so its quotes are text."""
    return cell[0] if cell["stray"] is None else '"' + cell[0].replace('"', '""') + '"'
