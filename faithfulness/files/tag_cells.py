"""Several tags in one cell or text box, however they were typed."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.cells import JSON, Json, Number, json_text, storable, too_deep
from faithfulness.i18n import _
from faithfulness.text import shorten, tag_key

_SEPARATORS = ",，、;；|｜\t\r\n\v\x85\u2028\u2029"
_PIECE = re.compile(f"[^{_SEPARATORS}]+")
_MOST_PIECES = 8  # Of one known tag. The bound keeps the search linear.
_BULLET = re.compile(r"^\s*[-*•] ")

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^“”]*+”|‘[^‘’]*+’""")
_ALL_QUOTED = re.compile(rf"(?:(?:{_QUOTED.pattern})[\s{_SEPARATORS}]*+)++")
_ESCAPE = re.compile(r"\\(?:[\\'\"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)|\{(.*)\}|【(.*)】|［(.*)］", re.DOTALL)
_BARE_LIST = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}")
_NAME_KEYS = ("tags", "labels", "标签", "name", "tag", "label", "title", "value")

_key = lru_cache(maxsize=limits.DISTINCT_TAGS)(tag_key)  # A file repeats a few tags many times.


def parse_tags(text: str, known: Collection[str] = ()) -> tuple[str, ...]:
    """The tags in `text`. One whose `tag_key` is in `known` stays whole, though it holds a separator."""
    if len(text) > limits.CELL_CHARACTERS:
        raise UserError(
            _("The tags take more than {limit:,} characters. Give fewer.", limit=limits.CELL_CHARACTERS)
        )
    return distinct_tags(_names(text.strip(), known))


def join_tags(names: Iterable[str]) -> str:
    """Tags as one cell that `parse_tags` reads back: plainly if it can, else as a JSON list."""
    given = list(names)
    # Not a comma: a tag list may well hold "Login, signup" beside "Login" and "Signup".
    plain = "; ".join(given)
    with suppress(UserError):
        if list(_names(plain, ())) == given:
            return plain
    return json.dumps(given, ensure_ascii=False)


def distinct_tags(names: Iterable[str]) -> tuple[str, ...]:
    """One row's tags, each in its first spelling, within the limits."""
    tags: dict[str, str] = {}
    for name in names:
        tag = storable(name).strip()
        if len(tag) > limits.TAG_CHARACTERS:
            raise UserError(
                _(
                    "The tag “{tag}” is longer than {limit} characters. Check that this is a tag.",
                    tag=shorten(tag, 40),
                    limit=limits.TAG_CHARACTERS,
                )
            )
        if key := _key(tag):
            tags.setdefault(key, tag)
        if len(tags) > limits.TAGS_A_ROW:
            raise UserError(_("There are more than {limit} tags. Give fewer.", limit=limits.TAGS_A_ROW))
    return tuple(tags.values())


def tag_name(cell: str) -> str:
    """A cell that holds exactly one tag, separators and all."""
    if tags := distinct_tags([cell]):
        return tags[0]
    raise UserError(_("The tag is missing. Fill it in, or delete the row."))


def count_tags(seen: set[str], tags: Iterable[str]) -> None:
    """Add `tags` to those that a file has shown so far, within the limit."""
    seen.update(map(_key, tags))
    if len(seen) > limits.DISTINCT_TAGS:
        raise UserError(
            _(
                "The file has more than {limit:,} different tags. Check that the column holds tags.",
                limit=limits.DISTINCT_TAGS,
            )
        )


def list_items(text: str) -> list[str] | None:
    """The items of a JSON, Python or NumPy list, or None if `text` is no such list."""
    if text.startswith(("[", "{")):
        try:
            return list(_json_names(JSON.decode(text), depth=1))
        except RecursionError:
            raise too_deep() from None
        except json.JSONDecodeError:
            pass
    # Not ast.literal_eval, which would read NumPy's ['a' 'b'] as the one item "ab".
    if _ALL_QUOTED.fullmatch(items := _inside(_BRACKETED, text)):
        return [storable(_ESCAPE.sub(_unescape, item[1:-1])) for item in _QUOTED.findall(items)]
    return None


def _names(text: str, known: Collection[str]) -> Iterable[str]:
    if (items := list_items(text)) is not None:
        return items
    if known and tag_key(text) in known:
        return [text]
    return _split(_inside(_BARE_LIST, text), known)


def _json_names(value: Json, depth: int) -> Iterator[str]:
    if not isinstance(value, list | dict):
        yield json_text(value)
        return
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, dict):
        # {"name": "BUG", "score": 0.9} names its tag; {"module": "Editor", "type": "BUG"} lists tags by kind;
        # {"BUG": 0.9} scores them.
        named = [value[key] for key in _NAME_KEYS if key in value][:1]
        value = named or [_tag_of(key, item) for key, item in value.items()]
    for item in value:
        yield from _json_names(item, depth + 1)


def _tag_of(key: str, value: Json) -> Json:
    if value is False:
        return None
    return key if value is True or isinstance(value, Number) else value


def _inside(brackets: re.Pattern[str], text: str) -> str:
    match = brackets.fullmatch(text)
    return match[match.lastindex or 0].strip() if match else text


def _unescape(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")


def _split(text: str, known: Collection[str]) -> Iterator[str]:
    pieces = list(_PIECE.finditer(text))
    first = 0
    while first < len(pieces):
        start = pieces[first].start()
        longest_first = reversed(range(first + 1, min(first + _MOST_PIECES, len(pieces)))) if known else ()
        last = next((i for i in longest_first if tag_key(text[start : pieces[i].end()]) in known), first)
        yield _BULLET.sub("", text[start : pieces[last].end()]).strip()
        first = last + 1
