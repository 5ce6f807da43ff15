"""What every format is read into: numbered lines of text cells, with the header not yet found."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.i18n import _

Line = tuple[int, list[str]]

HEAD_LINES = 30
"""The header is among this many filled lines."""


@dataclass(frozen=True, slots=True)
class Grid:
    """One way to read a file: a sheet of a workbook, or text split at one delimiter."""

    lines: Iterator[Line]
    sheet: str | None = None
    numbered_by_line: bool = False
    """Whether the numbers are a text editor's lines, not rows."""
    keyed: bool = False
    """Whether the first line is the header for certain, being the keys of JSON records."""
    typed: bool = True
    """Whether the format tells numbers and dates from text."""
    again: Callable[[], Iterator[Line]] | None = None
    """Reads the lines anew, where they are so many that they must be counted before they are kept."""

    def refusal(self, number: int, problem: object) -> UserError:
        if self.numbered_by_line:
            return UserError(_("Line {number}: {problem}", number=number, problem=problem))
        return UserError(_("Row {number}: {problem}", number=number, problem=problem))


def filled_lines(grid: Grid) -> Iterator[Line]:
    """The lines that hold something, within the limits."""
    for number, cells in grid.lines:
        if len(cells) > limits.COLUMNS:
            if any(islice(cells, limits.COLUMNS, None)):
                raise grid.refusal(number, too_many_columns())
            del cells[limits.COLUMNS :]
        if not (text := "".join(cells)).strip():
            continue
        if len(text) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
            raise grid.refusal(number, cell_too_long())
        yield number, cells


def check_limits(grid: Grid) -> None:
    """Refuse a grid past the limits without holding it. A few lines may be titles."""
    width = 0
    for count, (_number, cells) in enumerate(
        filled_lines(replace(grid, lines=grid.again())) if grid.again else ()
    ):
        width = max(width, len(cells))
        check_size(count - HEAD_LINES, width)


def numbered(rows: Iterable[list[str]]) -> Iterator[Line]:
    return enumerate(rows, start=1)


def check_size(rows: int, columns: int) -> None:
    if rows > limits.ROWS:
        raise UserError(_("The file has more than {limit:,} rows. Split it.", limit=limits.ROWS))
    if columns > limits.COLUMNS:
        raise too_many_columns()
    if rows * columns > limits.CELLS:
        raise too_many_cells()


def too_many_columns() -> UserError:
    return UserError(
        _("There are more than {limit} columns. Delete those you do not need.", limit=limits.COLUMNS)
    )


def too_many_cells() -> UserError:
    return UserError(
        _(
            "The file has more than {limit:,} cells. Split it, or delete columns you do not need.",
            limit=limits.CELLS,
        )
    )


def cell_too_long() -> UserError:
    return UserError(
        _("A cell holds more than {limit:,} characters. Shorten it.", limit=limits.CELL_CHARACTERS)
    )
