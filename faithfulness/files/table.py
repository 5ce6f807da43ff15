"""Finding the table in a file: its sheet, its delimiter and its header, below any titles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from faithfulness.errors import UserError
from faithfulness.files.formats import read_grids
from faithfulness.files.grid import HEAD_LINES, Grid, Line, check_limits, check_size
from faithfulness.files.header import Fit, Head, distinct_names, reach
from faithfulness.i18n import _
from faithfulness.text import shorten


@dataclass(frozen=True, slots=True)
class Outline:
    """What there is to choose from in a file."""

    columns: tuple[str, ...] = ()
    """With the fields inside them, as "outputs.tags"."""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    top: tuple[tuple[int, str], ...] = ()
    """The lines that could be the header, by number."""
    header_line: int = 0


class UnclearColumns(UserError):
    """The columns were not recognised, or several could be meant. The user can choose from the outline."""

    def __init__(self, message: str, outline: Outline) -> None:
        super().__init__(message)
        self.outline = outline


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    """Distinct names: a repeated one is numbered, as "Labels (2)", and a missing one is "column 3"."""
    headings: tuple[str, ...]
    """The names as the file has them."""
    lines: list[Line]
    """Each as wide as the header."""
    grid: Grid
    outline: Outline
    skipped: tuple[int, ...]
    """The numbers of the filled lines that are no rows: titles, and repeats of the header."""

    def each(self, reader: Callable[[dict[str, str]], None]) -> None:
        """Hand each line's cells to `reader` by column name, adding the line's number to any refusal."""
        for number, cells in self.lines:
            try:
                reader(dict(zip(self.header, cells, strict=True)))
            except UserError as error:
                raise self.grid.refusal(number, error) from None

    def unclear(self, problem: str) -> UnclearColumns:
        message = _(
            "{problem} The file's columns are: {columns}.",
            problem=problem,
            columns=listing(self.outline.columns),
        )
        return UnclearColumns(message, self.outline)


def read_table(
    data: bytes,
    name: str,
    fit: Fit,
    sheet: str | None = None,
    *,
    header_line: int | None = None,
    named: bool = False,
    is_header: Callable[[str], bool] = lambda cell: True,
) -> Table:
    """The table whose header fits best. If none does, `is_header` judges the first cell of the likeliest.

    A `header_line` of 0 means that there is no header. `named` says that the user named the columns.
    """
    grids, sheets = read_grids(data, name, sheet)
    if sheets and not grids:
        problem = _(
            "There is no sheet “{sheet}”. Choose one of: {sheets}.", sheet=sheet, sheets=listing(sheets)
        )
        raise UnclearColumns(problem, Outline(sheets=sheets))
    best = max((Head(grid, fit, header_line, named) for grid in grids), key=Head.merit, default=None)
    if best and best.error:
        raise best.error
    if not best or not best.lines:
        raise UserError(_("The file is empty. Export it again, or choose another."))
    check_limits(best.grid)
    number, header = best.lines[best.start]
    top = () if best.grid.keyed else tuple((n, listing(list(filter(None, cells)))) for n, cells in best.lines)
    outline = Outline(sheets=sheets, sheet=best.grid.sheet, top=top, header_line=number)
    if header_line and top and header_line != number:
        problem = _(
            "Line {number} is empty, or is not among the first {limit} lines. Choose the line of the column names.",
            number=header_line,
            limit=HEAD_LINES,
        )
        raise UnclearColumns(problem, outline)
    if top and (header_line == 0 or not (header_line or best.fit or is_header(header[0]))):
        return _table(best.grid, [], chain(best.lines, best.rest), replace(outline, header_line=0), [])
    body = best.lines[best.start + 1 :]
    # Under a known header, lines that are all too long may be tags without quotes, which must not be lost.
    if (named or header_line or not best.fit) and len(widths := {len(cells) for _number, cells in body}) == 1:
        header = header + [""] * (widths.pop() - len(header))
    titles = [number for number, _cells in best.lines[: best.start]]
    return _table(best.grid, header, chain(body, best.rest), outline, titles)


def listing(names: Sequence[str]) -> str:
    return ", ".join(shorten(name, 40) for name in names[:20]) + (", …" if names[20:] else "")


def _table(
    grid: Grid, header: list[str], body: Iterator[Line], outline: Outline, skipped: list[int]
) -> Table:
    lines: list[Line] = []
    width = len(header)
    for line in body:
        number, cells = line
        if cells == header and width > 1:
            skipped.append(number)  # Exports joined end to end repeat their header.
            continue
        if header and len(cells) > len(header) and reach(cells) > len(header):
            problem = _("There are more cells than column names. Put text that holds a separator in quotes.")
            raise UnclearColumns(str(grid.refusal(number, problem)), outline)
        width = max(width, len(cells))
        lines.append(line)
        check_size(len(lines), width)

    header = header + [""] * (width - len(header))
    for _number, cells in lines:
        cells.extend([""] * (width - len(cells)))
    names = distinct_names(header)
    used = [i for i, name in enumerate(header) if name.strip() or any(line[1][i].strip() for line in lines)]
    if len(used) < width:
        lines = [(number, [cells[i] for i in used]) for number, cells in lines]
    header_names, headings = tuple(names[i] for i in used), tuple(str(header[i]) for i in used)
    return Table(header_names, headings, lines, grid, replace(outline, columns=header_names), tuple(skipped))
