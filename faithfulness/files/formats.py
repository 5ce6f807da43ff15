"""Which format a file is in. Its content decides, since exports are often misnamed."""

import re
from io import BytesIO
from itertools import islice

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

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp950",
    "cp949",
    "cp1252",
    "cp1251",
)
_LEAST_CONFIDENCE = 0.003  # Text in none of them scores next to nothing, and a few words in one score more.
_FENCE = re.compile(r"```\w*+(?=[\r\n])")
_JSON_START = re.compile(r'[\s\[]*+\{\s*+"')
_MARKUP_START = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def read_grids(data: bytes, name: str, sheet: str | None) -> tuple[list[Grid], tuple[str, ...]]:
    """The ways to read a file, likeliest first, and the names of its sheets."""
    if len(data) > limits.FILE_BYTES:
        raise UserError(_("The file is larger than {limit} MB. Split it.", limit=limits.FILE_BYTES // 2**20))
    if data.startswith(SIGNATURES):
        return workbook_grids(data, sheet)
    text = _unfenced(storable(_decode(data)))
    if max(text.count("\n"), text.count("\r")) > limits.LINES:
        raise UserError(_("The file has more than {limit:,} lines. Split it.", limit=limits.LINES))
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or _JSON_START.match(text):
        return json_grids(text), ()
    if _MARKUP_START.match(text):
        raise UserError(_("This is a web page or XML. Open it in a spreadsheet, and save it as xlsx or CSV."))
    return delimited_grids(text, "\t" if name == PASTED and "\t" in text else ",\t;|"), ()


def _unfenced(text: str) -> str:
    """A table copied from a chat keeps its code fence."""
    if opening := _FENCE.match(text):
        return text[opening.end() :].rstrip().removesuffix("```")
    return text


def _decode(data: bytes) -> str:
    import chardet

    # chardet weighs only the first 16 KB, and plain English lines there would outvote the Chinese below.
    telling = (line for line in islice(BytesIO(data), limits.LINES) if not line.isascii() or 0 in line)
    sample = b"".join(islice(telling, 1000))
    # Left to choose among all encodings, it takes damaged UTF-8 for Greek.
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    encoding = found["encoding"] if found["confidence"] > _LEAST_CONFIDENCE else None
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise UserError(
            _(
                "The file is damaged near line {number}, or its text encoding is unknown. "
                "Export it again as CSV UTF-8 or xlsx.",
                number=data.count(b"\n", 0, error.start) + 1,
            )
        ) from None
