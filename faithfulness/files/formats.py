"""Which format a file is in. Its content decides, since exports are often misnamed."""

import re

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.files.delimited import delimited_grids
from faithfulness.files.grid import Grid
from faithfulness.files.json_records import json_grids
from faithfulness.files.workbooks import SIGNATURES, workbook_grids
from faithfulness.i18n import _

PASTED = "pasted.tsv"
"""The name under which cells pasted from a spreadsheet are read."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs", "cp1252")
_JSON_START = re.compile(r'[\s\[]*+\{\s*+"')
_MARKUP_START = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def read_grids(data: bytes, name: str, sheet: str | None) -> tuple[list[Grid], tuple[str, ...]]:
    """The ways to read a file, likeliest first, and the names of its sheets."""
    if len(data) > limits.FILE_BYTES:
        raise UserError(_("The file is larger than {limit} MB. Split it.", limit=limits.FILE_BYTES // 2**20))
    if data.startswith(SIGNATURES):
        return workbook_grids(data, sheet)
    text = storable(_decode(data))
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or _JSON_START.match(text):
        return json_grids(text), ()
    if _MARKUP_START.match(text):
        raise UserError(_("This is a web page or XML. Open it in a spreadsheet, and save it as xlsx or CSV."))
    return delimited_grids(text, "\t" if name == PASTED and "\t" in text else ",\t;|"), ()


def _decode(data: bytes) -> str:
    import chardet

    # Left to choose among all encodings, chardet takes damaged UTF-8 for Greek.
    found = chardet.detect(
        data,
        include_encodings=_ENCODINGS,
        max_bytes=limits.FILE_BYTES,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UserError(
            _(
                "The file is damaged near line {number}, or its text encoding is unknown. "
                "Export it again as CSV UTF-8 or xlsx.",
                number=data.count(b"\n", 0, error.start) + 1,
            )
        ) from None
