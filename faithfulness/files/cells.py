"""A cell is text, whatever its file made of it."""

import json
import re
from typing import TypeAlias

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.text import shorten, tag_key


class Number(str):
    """A JSON number as it was written, so that 1.10 does not become 1.1."""


Json: TypeAlias = str | bool | list["Json"] | dict[str, "Json"] | None

JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, strict=False)
_encode = json.JSONEncoder(ensure_ascii=False).encode

_SURROGATE = re.compile("[\ud800-\udfff]")
# Apostrophes in front are matched too, so that text which only looks escaped comes back whole.
_FORMULA = re.compile(r"'*+(?:[\t\r\n]|[\s\0]*+[=+\-@＝＋－＠])")

_YES = "yes y true t 1 1.0 correct right supported 是 是的 对 對 正确 正確 真 ✓ ✔ √ ✅"
_NO = "no n false f 0 0.0 incorrect wrong unsupported 否 不是 错 錯 不对 错误 錯誤 不正确 假 ✗ ✘ × ❌"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def storable(text: str) -> str:
    """Drop NULs, which cut text short in SQLite, and mark halves of emoji, which UTF-8 cannot hold."""
    if text.isprintable():
        return text
    return _SURROGATE.sub("\ufffd", text.replace("\0", ""))


def escape_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def yes_or_no(text: str) -> bool | None:
    """An answer as people write it, or None for an empty cell."""
    word = tag_key(text)
    answer = _ANSWERS.get(word.rstrip(".。\ufe0f"))
    if word and answer is None:
        raise UserError(
            _(
                "“{value}” is neither yes nor no. Write yes/no, true/false, 1/0, 是/否 or 对/错.",
                value=shorten(text, 40),
            )
        )
    return answer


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
        return _encode(value)
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, list):
        return "[" + ", ".join(_dump(item, depth + 1) for item in value) + "]"
    return "{" + ", ".join(f"{_dump(k, depth)}: {_dump(v, depth + 1)}" for k, v in value.items()) + "}"
