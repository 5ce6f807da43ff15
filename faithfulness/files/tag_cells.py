"""Several tags in one cell or text box, within the limits."""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache

from faithfulness import limits
from faithfulness.domain import PredictedTag
from faithfulness.errors import UserError
from faithfulness.files.answers import AnswerReader
from faithfulness.files.cells import storable
from faithfulness.files.prose import key, pieces
from faithfulness.files.structure import Unreadable, structure
from faithfulness.i18n import _
from faithfulness.text import shorten


def parse_answer(text: str, known: Collection[str] = ()) -> tuple[PredictedTag, ...]:
    """The tags in one answer of a tagger. `known` holds the `tag_key` of each listed tag."""
    if len(text) > limits.CELL_CHARACTERS:
        raise UserError(
            _("The tags take more than {limit:,} characters. Give fewer.", limit=limits.CELL_CHARACTERS)
        )
    try:
        return distinct_predictions(AnswerReader(known, [text]).read(text))
    except Unreadable as error:
        raise UserError(_("{problem} Give the tags alone, such as: Editor, BUG", problem=error)) from None


def parse_tags(text: str, known: Collection[str] = ()) -> tuple[str, ...]:
    return tuple(one.tag for one in parse_answer(text, known))


def split_names(text: str) -> tuple[str, ...]:
    """Names that a person listed, such as aliases. Unlike a model's answer, each is taken as it stands."""
    items = structure(text.strip())
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return distinct_tags(map(str, items))
    return distinct_tags(pieces(text.strip()))


def join_tags(names: Iterable[str]) -> str:
    """Tags as one cell that `parse_tags` reads back: plainly if it can, else as a JSON list."""
    return _joined(tuple(names))


@lru_cache(maxsize=limits.DISTINCT_TAGS)
def _joined(names: tuple[str, ...]) -> str:
    # Not a comma: a tag list may well hold "Login, signup" beside "Login" and "Signup".
    plain = "; ".join(names)
    with suppress(UserError):
        if parse_tags(plain) == split_names(plain) == names:
            return plain
    return json.dumps(names, ensure_ascii=False)


def distinct_predictions(found: Iterable[PredictedTag]) -> tuple[PredictedTag, ...]:
    """Like `distinct_tags`. One name under two parents is two tags."""
    distinct: dict[tuple[str, str], PredictedTag] = {}
    for one in found:
        if (tag := _tidy(one.tag)) != one.tag or type(one.tag) is not str:
            one = one._replace(tag=tag)
        if tag:
            distinct.setdefault((key(tag), one.parent), one)
    _check_count(len(distinct))
    return tuple(distinct.values())


def distinct_tags(names: Iterable[str]) -> tuple[str, ...]:
    """One row's tags, each in its first spelling, within the limits."""
    tags: dict[str, str] = {}
    for tag in filter(None, map(_tidy, names)):
        tags.setdefault(key(tag), tag)
    _check_count(len(tags))
    return tuple(tags.values())


@lru_cache(maxsize=limits.DISTINCT_TAGS)
def _tidy(name: str) -> str:
    tag = storable(name).strip()
    if len(tag) > limits.TAG_CHARACTERS:
        raise UserError(
            _(
                "The tag “{tag}” is longer than {limit} characters. Check that this is a tag.",
                tag=shorten(tag, 40),
                limit=limits.TAG_CHARACTERS,
            )
        )
    return tag if key(tag) else ""


def _check_count(tags: int) -> None:
    if tags > limits.TAGS_A_ROW:
        raise UserError(_("There are more than {limit} tags. Give fewer.", limit=limits.TAGS_A_ROW))


def tag_name(cell: str) -> str:
    """A cell that holds exactly one tag, separators and all."""
    if tags := distinct_tags([cell]):
        return tags[0]
    raise UserError(_("The tag is missing. Fill it in, or delete the row."))


def count_tags(seen: set[str], tags: Iterable[str]) -> None:
    """Add `tags` to those that a file has shown so far, within the limit."""
    seen.update(map(key, tags))
    if len(seen) > limits.DISTINCT_TAGS:
        raise UserError(
            _(
                "The file has more than {limit:,} different tags. Check that the column holds tags.",
                limit=limits.DISTINCT_TAGS,
            )
        )
