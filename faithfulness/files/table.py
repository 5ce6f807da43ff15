"""Finding the table in a file: its sheet, its delimiter and its header, below any titles."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_high

from faithfulness.errors import UserError
from faithfulness.files.formats import read_grids
from faithfulness.files.grid import Grid, Line, check_size, filled_lines
from faithfulness.i18n import _
from faithfulness.text import shorten

Fit = Callable[[Sequence[str]], int]
"""How many of the wanted columns a line names, or 0 if it lacks a required one."""

_HEAD_LINES = 30


class UnclearColumns(UserError):
    """The columns were not recognised, or several could be meant. The user can choose among these."""

    def __init__(self, message: str, header: tuple[str, ...] = (), sheets: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.header = header
        self.sheets = sheets


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    """Distinct names: a repeated one is numbered, as "Labels (2)", and a missing one is "column 3"."""
    lines: list[Line]
    """Each as wide as the header."""
    grid: Grid
    sheets: tuple[str, ...]

    def each(self, reader: Callable[[dict[str, str]], None]) -> None:
        """Hand each line's cells to `reader` by column name, adding the line's number to any refusal."""
        for number, cells in self.lines:
            try:
                reader(dict(zip(self.header, cells, strict=True)))
            except UserError as error:
                raise self.grid.refusal(number, error) from None

    def unclear(self, problem: str) -> UnclearColumns:
        message = _(
            "{problem} The file's columns are: {columns}.", problem=problem, columns=listing(self.header)
        )
        return UnclearColumns(message, self.header, self.sheets)


def read_table(
    data: bytes,
    name: str,
    fit: Fit,
    sheet: str | None = None,
    is_header: Callable[[str], bool] = lambda cell: True,
) -> Table:
    """The table whose header fits best. If none does, `is_header` judges the first cell of the likeliest."""
    grids, sheets = read_grids(data, name, sheet)
    if sheets and not grids:
        problem = _(
            "There is no sheet “{sheet}”. Choose one of: {sheets}.", sheet=sheet, sheets=listing(sheets)
        )
        raise UnclearColumns(problem, sheets=sheets)
    best = max((_Reading(grid, fit) for grid in grids), key=_Reading.merit, default=None)
    if best and best.error:
        raise best.error
    if not best or not best.head:
        raise UserError(_("The file is empty. Export it again, or choose another."))
    header = best.head[best.start][1]
    if best.fit or is_header(header[0]):
        return _table(best.grid, header, chain(best.head[best.start + 1 :], best.rest), sheets)
    return _table(best.grid, [], chain(best.head, best.rest), sheets)


def listing(names: Sequence[str]) -> str:
    return ", ".join(shorten(name, 40) for name in names[:20]) + (", …" if names[20:] else "")


class _Reading:
    """The first lines of a grid, and which of them is the header."""

    def __init__(self, grid: Grid, fit: Fit) -> None:
        self.grid = grid
        self.rest = filled_lines(grid)
        self.head: list[Line] = []
        self.error: UserError | None = None
        try:
            self.head.extend(islice(self.rest, _HEAD_LINES))
        except UserError as error:
            self.error = error  # It may only mean that this is the wrong delimiter.
        self.widths = [_reach(cells) for _number, cells in self.head] or [0]
        named = [_names(list(filter(str.strip, cells))) for _number, cells in self.head]
        fits = [fit(names) for names in named] or [0]
        if max(fits) > 1:
            self.start = first = fits.index(max(fits))
            # A row of group names, as "Tags" over "Module" and "Type", has fewer names than the row below.
            if max(fits) in fits[first + 1 : first + 2] and len(named[first + 1]) > len(named[first]):
                self.start += 1
        else:
            # One familiar word could as well be a title or a tag, so the shape decides.
            usual = median_high(self.widths)
            self.start = next(index for index, width in enumerate(self.widths) if width >= usual)
        self.fit = fits[self.start]

    def merit(self) -> tuple[int, bool, bool, int]:
        width = self.widths[self.start]
        even = width == max(self.widths[self.start :])
        # A wrong delimiter leaves lines whole, which must not hide why the right one failed.
        return self.fit, width > 1 or (self.error is not None and not self.head), even, width


def _reach(cells: Sequence[str]) -> int:
    """The width of a line without its trailing empty cells."""
    return max(position for position, cell in enumerate(cells, start=1) if cell.strip())


def _table(grid: Grid, header: list[str], body: Iterator[Line], sheets: tuple[str, ...]) -> Table:
    lines: list[Line] = []
    width = len(header)
    for line in body:
        number, cells = line
        if cells == header and width > 1:
            continue  # Exports joined end to end repeat their header.
        if header and len(cells) > len(header) and _reach(cells) > len(header):
            raise grid.refusal(
                number,
                _("There are more cells than column names. Put text that holds a separator in quotes."),
            )
        width = max(width, len(cells))
        lines.append(line)
        check_size(len(lines), width)

    header = header + [""] * (width - len(header))
    for _number, cells in lines:
        cells.extend([""] * (width - len(cells)))
    names = _names(header)
    used = [i for i, name in enumerate(header) if name.strip() or any(line[1][i].strip() for line in lines)]
    if len(used) < width:
        lines = [(number, [cells[i] for i in used]) for number, cells in lines]
    return Table(tuple(names[i] for i in used), lines, grid, sheets)


def _names(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(cells, start=1):
        name = given = cell.strip() or f"column {position}"
        while name in names:
            repeats[given] += 1
            name = f"{given} ({repeats[given] + 1})"
        names[name] = None
    return list(names)
