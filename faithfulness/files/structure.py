"""The structure in a cell: JSON or a Python repr, however a model wrapped it, and the fields inside."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import JSON, Json, Number, json_text, storable, too_deep
from faithfulness.i18n import _
from faithfulness.text import shorten

Keys = tuple[str, ...]
"""The way to a field, from the outside in. Lists on the way are passed through."""

SEPARATORS = ",，、;；|｜\t\r\n\v\x85\u2028\u2029"

_THOUGHT = re.compile(r".*</(?:think|thinking|thought)>", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"```(?:\w++(?=\s)|json)?+(.*?)```", re.DOTALL)
_OPENING = re.compile(
    r"(?!\[ \] \w)"  # An unticked box is no empty list.
    r"""(?:\A\w++\((?=\w+=|\[)|\A\((?=['"])|\A"(?=[\[{])|[\[{](?=\s*+[\[\]{}"'(])|\A\[|\A\{(?=\s*+\w++:))"""
)
_NUMBERED = re.compile(r"\[[-\d.]*\]")  # As in "[2026] Launch", which is no list.
_ELEMENT = re.compile(r"<(\w++)[^<>]*+>([^<>]*+)</\1>")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^“”]*+”|‘[^‘’]*+’""")
_ALL_QUOTED = re.compile(rf"(?:(?:{_QUOTED.pattern})[\s{SEPARATORS}]*+)++")
_ESCAPE = re.compile(r"\\(?:[\\'\"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}|【(.*)】|［(.*)］", re.DOTALL)
_CONSTANTS: dict[str, Json] = {"true": True, "false": False, "null": None, "nan": None}


class Unreadable(UserError):
    """An answer that is broken, or is prose. It is never split into tags."""

    def __init__(self, answer: str, problem: str = "") -> None:
        problem = problem or _("The tags in “{answer}” cannot be read.", answer=shorten(answer, 60))
        super().__init__(problem)


def unwrapped(text: str) -> str:
    """A model's answer without its thinking, and without what it wrote around a code fence."""
    if "</" in text and (thought := _THOUGHT.match(text)):
        text = text[thought.end() :]
    if "```" in text and (blocks := _FENCED.findall(text)):
        text = blocks[-1]
    return text.strip()


def structure(text: str) -> Json:
    """The value that `text` spells or holds, or None if there is none, or only a broken one."""
    source = text[opening.start() :] if (opening := _OPENING.search(text)) else ""
    if source.startswith(("[", "{")):
        source = source[: max(map(source.rfind, "]}")) + 1] or source
        if _NUMBERED.fullmatch(source) and source != text:
            return None
    try:
        with suppress(ValueError):
            value: Json = JSON.decode(source)
            return value
        # Before Python's own parser, which would read NumPy's ['a' 'b'] as the one item "ab".
        if items := quoted_items(text) or quoted_items(source):
            return list(items)
        with suppress(ValueError, SyntaxError, MemoryError):
            return _literal(ast.parse(source, mode="eval").body)
    except RecursionError:
        raise too_deep() from None
    elements: dict[str, list[str]] = {}
    for name, content in _ELEMENT.findall(text):
        elements.setdefault(name, []).append(content)
    return {name: "\n".join(contents) for name, contents in elements.items()} or None


def quoted_items(text: str) -> list[str]:
    """The items of a list of quoted texts, whatever its brackets, quotation marks and separators."""
    match = _BRACKETED.fullmatch(text)
    items = match[match.lastindex or 0].strip() if match else text
    if not _ALL_QUOTED.fullmatch(items):
        return []
    return [storable(_ESCAPE.sub(_unescape, item[1:-1])) for item in _QUOTED.findall(items)]


def opened(value: Json) -> Json:
    """Text that holds a list or an object, as that value. Tools nest JSON as text inside JSON."""
    if isinstance(value, str) and isinstance(inner := structure(unwrapped(value)), list | dict):
        return inner
    return value


def leaves(value: Json, keys: Keys = (), depth: int = 0) -> Iterator[tuple[Keys, str | bool]]:
    """Every single value inside `value`, with the way to it."""
    if depth > limits.NESTING:
        raise too_deep()
    if keys and isinstance(value, str) and value.startswith(("{", "[", "```")):
        value = opened(value)
    if isinstance(value, dict):
        for key, item in _members(value).items():
            yield from leaves(item, (*keys, key), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, keys, depth + 1)
    elif value is not None:
        yield keys, value


def pick(value: Json, keys: Sequence[str]) -> Json:
    """The field at the end of `keys`, as a list if a list lay on the way."""
    if not keys or value is None or value == "":
        return value
    inner = opened(value)
    if isinstance(inner, dict):
        return pick(_members(inner).get(keys[0]), keys[1:])
    if isinstance(inner, list):
        found = [pick(item, keys) for item in inner if isinstance(item, list | dict)]
        filled: list[Json] = [item for item in found if item is not None]
        if keys[0] == "assistant":
            refuse_several_turns(inner)
        return filled[0] if len(filled) == 1 else filled
    raise Unreadable(str(value))


def refuse_several_turns(items: Sequence[Json]) -> None:
    """A chat's earlier turns may be the prompt's examples, whose tags are not this feedback's."""
    roles = [item.get("role") for item in items if isinstance(item, dict)]
    if roles.count("user") > 1 and roles.count("assistant") > 1:
        raise Unreadable(json_text(items[-1]))


def _members(value: dict[str, Json]) -> dict[str, Json]:
    """A chat's messages differ only in their role, which so becomes their name."""
    role = value.get("role")
    return {role: value["content"]} if isinstance(role, str) and "content" in value else value


def _literal(node: ast.expr) -> Json:
    """Like `ast.literal_eval`, and also a dataclass's or NumPy's repr, and JSON with a trailing comma."""
    match node:
        case ast.Constant(value=str() | bool() | None as value):
            return value
        case ast.Constant(value=int() | float()) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return Number(ast.unparse(node))
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [_literal(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(key and _word(key)): _word(v) for key, v in zip(keys, values, strict=True)}
        case ast.Call(func=ast.Name() | ast.Attribute(), args=[only]):
            return _literal(only)
        case ast.Call(func=ast.Name(), args=[], keywords=fields):
            return {field.arg or "": _literal(field.value) for field in fields}
    raise ValueError(node)


def _word(node: ast.expr) -> Json:
    """Models leave the quotes off an object's keys and values, as JavaScript and YAML allow."""
    return node.id if isinstance(node, ast.Name) and node.id not in _CONSTANTS else _literal(node)


def _unescape(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
