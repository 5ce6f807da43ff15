"""A cell is text, whatever its file made of it. Its class remembers the type, for the file that comes back."""

import json
import re
from collections.abc import Iterable
from json.encoder import encode_basestring
from typing import TypeAlias

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.text import shorten, tag_key


class Number(str):
    """A number as it was written, so that 1.10 does not become 1.1."""

    __slots__ = ()


class Moment(str):
    """A date, a time or both, in ISO 8601."""

    __slots__ = ()


class Truth(str):
    """A true or false."""

    __slots__ = ()


TYPES: dict[str, type[str]] = {"number": Number, "moment": Moment, "truth": Truth}
_TYPE_NAMES = {kind: name for name, kind in TYPES.items()}


Json: TypeAlias = str | bool | list["Json"] | dict[str, "Json"] | None

JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, strict=False)

_SURROGATE = re.compile("[\ud800-\udfff]")
# Apostrophes in front are matched too, so that text which only looks escaped comes back whole.
_FORMULA = re.compile(r"'*+(?:[\t\r\n]|[\s\0]*+[=+\-@＝＋－＠])")

_YES = "yes y true t 1 1.0 correct right supported 是 是的 对 對 正确 正確 真 ✓ ✔ √ ✅"
_NO = "no n false f 0 0.0 incorrect wrong unsupported 否 不是 错 錯 不对 错误 錯誤 不正确 假 ✗ ✘ × ❌"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_FLAGS = _ANSWERS | {"x": True, "有": True, "无": False, "-": False, "n/a": False, "none": False}
# Only before a stop or a dash: "No response after a tap" denies nothing.
_SAID = re.compile(
    r"(?:(?P<yes>yes|true|applies|applicable|present|是的?|适用|符合)"
    r"|no|false|absent|not (?:applicable|present|mentioned|relevant)|does(?: not|n't) apply|否|不是|不适用|不符合"
    r"|不涉及|未提及)(?: here)?(?:$| ?[,.，。:：;；(（–—]+| - )",
    re.IGNORECASE,
)


def storable(text: str) -> str:
    """Drop NULs, which cut text short in SQLite, and mark halves of emoji, which UTF-8 cannot hold."""
    if (text.isascii() and "\0" not in text) or text.isprintable():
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


def flag(value: Json) -> bool | None:
    """Whether a flag for a tag is set, or None if `value` is no flag. In a flag's column, x is a tick."""
    if isinstance(value, str):
        word = value.strip().lower()
        return _FLAGS.get(word, said(word)[0]) if word else False
    return None if isinstance(value, list | dict) else bool(value)


def said(text: str) -> tuple[bool | None, str]:
    """The yes or no that a text opens with, as "No, since…" does, and the reason that follows."""
    if match := _SAID.match(text):
        return bool(match["yes"]), text[match.end() :].strip(" )）")
    return None, ""


def with_types(cells: Iterable[str]) -> list[str | list[str]]:
    """Cells in a form that keeps their types through JSON."""
    return [cell if type(cell) is str else [_TYPE_NAMES[type(cell)], cell] for cell in cells]


def from_types(cells: Iterable[str | list[str]]) -> list[str]:
    return [cell if isinstance(cell, str) else TYPES[cell[0]](cell[1]) for cell in cells]


def json_text(value: Json) -> str:
    """A JSON value as a cell. Lists and objects stay JSON."""
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return ""
    return Truth(_dump(value, 1)) if isinstance(value, bool) else storable(_dump(value, 1))


def too_deep() -> UserError:
    return UserError(_("The JSON is nested more than {limit} levels deep. Flatten it.", limit=limits.NESTING))


def _dump(value: Json, depth: int) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Number) else encode_basestring(value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, list):
        return "[" + ", ".join([_dump(item, depth + 1) for item in value]) + "]"
    return "{" + ", ".join([f"{encode_basestring(k)}: {_dump(v, depth + 1)}" for k, v in value.items()]) + "}"
