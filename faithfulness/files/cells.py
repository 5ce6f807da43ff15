"""A cell is text, whatever its file made of it."""

import json
import re
from typing import TypeAlias

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.i18n import _


class Number(str):
    """A JSON number as it was written, so that 1.10 does not become 1.1."""


Json: TypeAlias = str | bool | list["Json"] | dict[str, "Json"] | None

JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, strict=False)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Apostrophes in front are matched too, so that text which only looks escaped comes back whole.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def storable(text: str) -> str:
    """Replace NULs, which cut text short in SQLite, and halves of emoji, which UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def escape_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def json_text(value: Json) -> str:
    """A JSON value as a cell. Lists and objects stay JSON."""
    if value is None:
        return ""
    return storable(str(value) if isinstance(value, str) else _dump(value, depth=1))


def too_deep() -> UserError:
    return UserError(_("The JSON is nested more than {limit} levels deep. Flatten it.", limit=limits.NESTING))


def _dump(value: Json, depth: int) -> str:
    if isinstance(value, Number):
        return value
    if not isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, list):
        return "[" + ", ".join(_dump(item, depth + 1) for item in value) + "]"
    return "{" + ", ".join(f"{_dump(k, depth)}: {_dump(v, depth + 1)}" for k, v in value.items()) + "}"
