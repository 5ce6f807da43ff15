"""Which of a file's first lines is the header."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from statistics import median_high

from faithfulness.errors import UserError
from faithfulness.files.grid import HEAD_LINES, Grid, Line, filled_lines

Fit = Callable[[Sequence[str]], int]
"""How many of the wanted columns a line names, or 0 if it lacks a required one."""

_VALUE = re.compile(
    r"[-+$¥€£]?\d[-\d.,/: TZ%年月日]*+|\d\d? \w{3,9} \d{4}|\w{3,9} \d\d?,? \d{4}|.{8,}[!。！]|.* .* .*\."
)
_DIGITS = re.compile(r"\d+")


class Head:
    """The first lines of a grid, and the position of the header among them."""

    def __init__(self, grid: Grid, fit: Fit, chosen: int | None, named: bool) -> None:
        self.grid = grid
        self.rest = filled_lines(grid)
        self.lines: list[Line] = []
        self.error: UserError | None = None
        try:
            self.lines.extend(islice(self.rest, HEAD_LINES))
        except UserError as error:
            self.error = error  # It may only mean that this is the wrong delimiter.
        self._cells = [cells for _number, cells in self.lines]
        self._widths = [reach(cells) for cells in self._cells] or [0]
        fits = [fit(distinct_names(cells)) for cells in self._cells] or [0]
        if grid.keyed or not self.lines:
            self.start = 0
        elif chosen is not None:
            self.start = next((i for i, (number, _cells) in enumerate(self.lines) if number == chosen), 0)
        else:
            self.start = self._find(fits, named)
        self.fit = fits[self.start]

    def merit(self) -> tuple[int, bool, bool, bool, int]:
        width = self._widths[self.start]
        even = width == max(self._widths[self.start :])
        # A wrong delimiter leaves lines whole, which must not hide why the right one failed.
        split = width > 1 or (self.error is not None and not self.lines)
        return self.fit, split, even, self.grid.keyed and len(self.lines) > 2, width

    def _find(self, fits: list[int], named: bool) -> int:
        shaped = self._by_shape()
        if max(fits) < 2:  # One familiar word could as well be a title or a tag.
            return shaped
        first = fits.index(max(fits))
        if not named and shaped < first and self._lies_under(shaped, first):
            return shaped
        # A row of group names, as "Tags" over "Module" and "Type", has fewer names than the row below.
        grouped = max(fits) in fits[first + 1 : first + 2] and self._filled(first + 1) > self._filled(first)
        return first + (grouped and not self._holds_values(first + 1))

    def _by_shape(self) -> int:
        """The first line that is as wide as the rows and holds no values, or else the first that wide."""
        usual = median_high(self._widths)
        wide = next(index for index, width in enumerate(self._widths) if width >= usual)
        for index in range(min(wide + 4, len(self.lines))):
            # A line one short may be a title, or lack the last heading. Only a title has a header below it.
            lacks_one = self._widths[index] + 1 == usual and self._heads_values(index, usual)
            if (self._widths[index] >= usual or lacks_one) and not self._holds_values(index):
                return index
        return wide

    def _lies_under(self, header: int, index: int) -> bool:
        """Whether a line with familiar words is a row of a table that began above it."""
        if self._holds_values(header):
            return False
        unbroken = self.lines[index][0] - self.lines[header][0] == index - header > 1
        even = len(set(self._widths[header : index + 1])) == 1 and self._widths[index] > 2
        return self._holds_values(index) or (unbroken and even)

    def _heads_values(self, index: int, width: int) -> bool:
        """Whether the next two lines are rows of this width."""
        below = range(index + 1, min(index + 3, len(self.lines)))
        return bool(below) and self._widths[index + 1] == width and all(map(self._holds_values, below))

    def _holds_values(self, index: int) -> bool:
        """Whether a cell is a number, a date or a sentence, or is like the one below but for its digits."""
        cells = self._cells[index]
        below = next((line for line in self._cells[index + 1 :] if line != cells), [])
        return any(_VALUE.fullmatch(cell.strip()[-200:]) for cell in cells) or any(
            _DIGITS.search(cell) and _DIGITS.sub("", cell) == _DIGITS.sub("", other)
            for cell, other in zip(cells, below, strict=False)
        )

    def _filled(self, index: int) -> int:
        return sum(bool(cell.strip()) for cell in self._cells[index])


def reach(cells: Sequence[str]) -> int:
    """The width of a line without its trailing empty cells."""
    return max(position for position, cell in enumerate(cells, start=1) if cell.strip())


def distinct_names(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(cells, start=1):
        name = given = cell.strip() or f"column {position}"
        while name in names:
            repeats[given] += 1
            name = f"{given} ({repeats[given] + 1})"
        names[name] = None
    return list(names)
