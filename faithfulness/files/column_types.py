"""The numbers and dates of a text file, which has no types of its own."""

import re
from collections.abc import Collection

from faithfulness.files.cells import Moment, Number
from faithfulness.files.table import Table

# Only what a spreadsheet shows as it was written: not 007, nor the version 1.10, nor a 16-digit order number.
_FORMS = {
    Number: re.compile(r"(?=.{1,15}$)(?!-0$)-?(?:0|[1-9][0-9]*+)(?:\.(?:0|[0-9]*[1-9]))?"),
    Moment: re.compile(
        r"(?:19[7-9]|20[0-9])[0-9]-[01][0-9]-[0-3][0-9](?:[T ][0-2][0-9](?::[0-5][0-9]){1,2})?"
    ),
}


def mark_types(table: Table, but_for: Collection[int]) -> None:
    """Give a type to the cells of each column that holds only numbers, or only dates."""
    for position in set(range(len(table.header))) - set(but_for):
        column = [cells[position] for _number, cells in table.lines]
        first = next(filter(None, column), "")
        for kind, form in _FORMS.items():
            if form.fullmatch(first) and all(map(form.fullmatch, values := set(column) - {""})):
                typed = {value: kind(value) for value in values}
                for (_number, cells), cell in zip(table.lines, column, strict=True):
                    cells[position] = typed.get(cell, cell)
