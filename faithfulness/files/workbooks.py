"""xlsx, xls and ods, read by a process of their own.

A workbook of a few kilobytes can ask for gigabytes, through one stray cell or one long text used a million
times, and calamine aborts its process when memory runs out. That process must not be the app.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import from_types
from faithfulness.files.grid import Grid, Line, numbered
from faithfulness.i18n import _, language

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_grids(data: bytes, sheet: str | None) -> tuple[list[Grid], tuple[str, ...]]:
    """The chosen sheet or else every one, and the names of all."""
    request = json.dumps([language.get(), sheet, len(data)])
    try:
        finished = subprocess.run(
            [sys.executable, "-m", "faithfulness.files.workbook_process", request],
            input=data,
            capture_output=True,
            check=True,
            cwd=Path(__file__).parents[2],  # So that no module is imported from the user's folder.
            timeout=limits.workbook_seconds(len(data)),
        )
    except subprocess.SubprocessError:
        raise UserError(
            _(
                "The workbook is damaged, or too large to open. Delete any stray cells far outside the "
                "table, or save the sheet as CSV."
            )
        ) from None
    reply = json.loads(finished.stdout)
    if isinstance(reply, str):
        raise UserError(reply)
    return [Grid(_lines(rows), sheet=name) for name, rows in reply["sheets"].items()], tuple(reply["names"])


def _lines(rows: list[list[str | list[str]]] | str) -> Iterator[Line]:
    # Raised only on reading, so that an oversized sheet does not block the one that is wanted.
    if isinstance(rows, str):
        raise UserError(rows)
    yield from numbered(map(from_types, rows))
