"""The shape of a model's replies, and how to read one that strays from it."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, ClassVar, TypeVar

import json_repair
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from faithfulness import limits
from faithfulness.domain import Verdict
from faithfulness.judges.llm.dialect import Json
from faithfulness.text import shorten

_LONGEST_TEXT = 1000
_LONGEST_REPAIR = 4000  # Repairing junk takes quadratic time. Sound JSON of any length needs no repair.
_ANSWER = re.compile(r'\{\s*"(verdicts|statements)"\s*:', re.IGNORECASE)
_SYNONYMS = {"true": "yes", "1": "yes", "是": "yes", "false": "no", "0": "no", "否": "no"}


def _tidy(text: str) -> str:
    # JSON can spell half a character, which cannot be stored.
    return shorten(text, _LONGEST_TEXT).encode(errors="replace").decode()


def _verdict(value: object) -> str:
    word = str(value).strip(" .。").lower()
    return _SYNONYMS.get(word, word)


_Text = Annotated[str, AfterValidator(_tidy)]


class Item(BaseModel):
    """One numbered answer."""

    list_name: ClassVar[str]
    properties: ClassVar[Json]
    """Its JSON Schema, written by hand: a generated one is twice as long, and is sent with every row."""

    id: int


class StatementItem(Item):
    list_name = "statements"
    properties: ClassVar[Json] = {
        "kind": {"type": "string", "maxLength": 40},
        "statement": {"type": "string", "maxLength": 400},
    }

    kind: Annotated[_Text, Field(max_length=limits.TAG_CHARACTERS)] = ""
    statement: Annotated[_Text, Field(min_length=1)]


class VerdictItem(Item):
    list_name = "verdicts"
    properties: ClassVar[Json] = {
        "reason": {"type": "string", "maxLength": 240},
        "verdict": {"type": "string", "enum": ["yes", "no"]},
    }

    reason: _Text = ""
    verdict: Annotated[Verdict, BeforeValidator(_verdict)]


Answer = TypeVar("Answer", bound=Item)


def reply_schema(kind: type[Item], count: int | None = None) -> Json:
    """With `count`, a server that enforces schemas leaves the model no way to skip an item."""
    items: Json = {"type": "array", "items": _object({"id": {"type": "integer"}, **kind.properties})}
    if count:
        items |= {"minItems": count, "maxItems": count}
    return _object({kind.list_name: items})


def read_items(reply: str, kind: type[Answer], count: int, *, cut_off: bool = False) -> dict[int, Answer]:
    """The sound answers to items 1 to `count`. An item that was answered in two ways has none."""
    # In a reply that was cut off, JSON amid other text may be a draft from the model's thinking.
    found = _whole_json(reply) if cut_off else find_json(reply)
    entries = _lower_keys(found).get(kind.list_name, found)
    items = []
    for entry in entries if isinstance(entries, list) else [entries]:
        with suppress(ValidationError):
            items.append(kind.model_validate(_lower_keys(entry)))
    by_id = {item.id: item for item in items}
    if 0 in by_id:  # Counted from 0, so each answer would land on its neighbour's tag.
        return {}
    doubted = {item.id for item in items if _decision(item) != _decision(by_id[item.id])}
    return {id: item for id, item in by_id.items() if 1 <= id <= count and id not in doubted}


def find_json(reply: str) -> object:
    """The answer in a reply, past any fence, preamble or thinking. None if there is none."""
    if (whole := _whole_json(reply)) is not None:
        return whole
    if reply.startswith("<think>") and "</think>" not in reply:
        return None
    # The last answer is the final one. Text quoted inside it cannot match, since its quotes are escaped.
    start = max((match.start() for match in _ANSWER.finditer(reply)), default=0)
    with suppress(ValueError, RecursionError):
        answer, end = json.JSONDecoder().raw_decode(reply, start)
        if isinstance(answer, dict) and "</think>" not in reply[end:]:
            return answer
    rest = reply[start:].rpartition("</think>")[2]
    with suppress(ValueError, RecursionError):
        return json_repair.loads(rest) if len(rest) <= _LONGEST_REPAIR else None
    return None


def _whole_json(reply: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(reply)
    return None


def _lower_keys(entry: object) -> dict[str, Any]:
    fields = entry.items() if isinstance(entry, dict) else ()
    return {name.lower(): value for name, value in fields if value is not None}


def _decision(item: Item) -> str:
    return item.verdict if isinstance(item, VerdictItem) else ""


def _object(properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
