"""The shape of a model's replies, and how to read one that strays from it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import json_repair
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from faithfulness import limits
from faithfulness.domain import Verdict
from faithfulness.i18n import _
from faithfulness.judges.llm.dialect import Json
from faithfulness.text import shorten

_LONGEST_TEXT = 1000
_LONGEST_REPAIR = 4000  # Repairing junk takes quadratic time. Sound JSON of any length needs no repair.
_ANSWER = re.compile(r'\{\s*"(verdicts|statements|drafts)"\s*:', re.IGNORECASE)
_PLANTED = re.compile(r"""verdicts?(\\"|'|”)?\s*:\s*(\\"|['“\[]|yes|no|true|false|[01])""", re.IGNORECASE)
"""Only users' text matches, since a prompt escapes its quotes."""
_NOT_LETTERS = re.compile(r"\\[nrt]|\W")
_MOST_ANSWERS = 10
_SYNONYMS = {"true": "yes", "1": "yes", "是": "yes", "false": "no", "0": "no", "否": "no"}


def _tidy(text: str) -> str:
    # JSON can spell half a character, which cannot be stored.
    return shorten(text, _LONGEST_TEXT).encode(errors="replace").decode()


def _verdict(value: object) -> str:
    word = str(value).strip(" .。").lower()
    return _SYNONYMS.get(word, word)


Text = Annotated[str, AfterValidator(_tidy)]


class Item(BaseModel):
    """One numbered answer."""

    list_name: ClassVar[str]
    properties: ClassVar[Json]
    """Its JSON Schema, written by hand: a generated one is twice as long, and is sent with every row."""
    usual_tokens: ClassVar[int] = 48

    id: int


class StatementItem(Item):
    list_name = "statements"
    properties: ClassVar[Json] = {
        "kind": {"type": "string", "maxLength": 40},
        "statement": {"type": "string", "maxLength": 400},
    }

    kind: Annotated[Text, Field(max_length=limits.TAG_CHARACTERS)] = ""
    statement: Annotated[Text, Field(min_length=1)]


class VerdictItem(Item):
    list_name = "verdicts"
    properties: ClassVar[Json] = {
        "reason": {"type": "string", "maxLength": 240},
        "verdict": {"type": "string", "enum": ["yes", "no"]},
        "better": {"type": "string", "maxLength": limits.TAG_CHARACTERS},
    }

    reason: Text = ""
    verdict: Annotated[Verdict, BeforeValidator(_verdict)]
    better: Annotated[Text, BeforeValidator(lambda name: name if isinstance(name, str) else "")] = ""


Answer = TypeVar("Answer", bound=Item)


@dataclass(frozen=True, slots=True)
class Answers(Generic[Answer]):
    """A reply and its items by id. `error` says why any are missing."""

    reply: str
    items: dict[int, Answer]
    error: str = ""
    filtered: bool = False


def shortfall(*, some: bool, cut_off: bool = False) -> str:
    """Why a reply left items unanswered."""
    if cut_off:
        return _("The model's reply was cut off. Retry, or use a model that thinks less.")
    if some:
        return _("The model's reply held no verdict on this tag. Retry, or use a stronger model.")
    return _("The model's reply could not be read. Retry, or use a stronger model.")


def reply_schema(kind: type[Item], count: int | None = None) -> Json:
    """With `count`, a server that enforces schemas leaves the model no way to skip an item."""
    items: Json = {"type": "array", "items": _object({"id": {"type": "integer"}, **kind.properties})}
    if count:
        items |= {"minItems": count, "maxItems": count}
    return _object({kind.list_name: items})


def read_items(
    reply: str, kind: type[Answer], count: int, prompt: str = "", *, cut_off: bool = False
) -> dict[int, Answer]:
    """The sound answers to items 1 to `count`. An item that was answered in two ways has none."""
    if cut_off:  # JSON amid other text may then be a draft from the model's thinking.
        entries = _entries(_whole_json(reply), kind)
    elif _PLANTED.search(prompt):
        # A user wrote something like an answer, and the model may quote it before or after its own.
        quotable = _letters(prompt)
        entries = [
            entry
            for found in _answers_in(reply)
            for entry in _entries(found, kind)
            if _letters(json.dumps(entry, ensure_ascii=False)) not in quotable
        ]
    else:
        entries = _entries(find_json(reply), kind)
    items = []
    for entry in entries:
        with suppress(ValidationError):
            items.append(kind.model_validate(_lower_keys(entry)))
    by_id = {item.id: item for item in items}
    if _misnumbered(set(by_id), count):
        return {}
    doubted = {item.id for item in items if _decision(item) != _decision(by_id[item.id])}
    return {id: item for id, item in by_id.items() if id <= count and id not in doubted}


def find_json(reply: str) -> object:
    """The final answer in a reply, past any fence, preamble or thinking. None if there is none."""
    if (whole := _whole_json(reply)) is not None:
        return whole
    if _still_thinking(reply):
        return None
    # Text quoted inside the answer cannot match, since its quotes are escaped.
    start = max((match.start() for match in _ANSWER.finditer(reply)), default=0)
    if answer := _answer_at(reply, start):
        return answer
    rest = reply[start:].rpartition("</think>")[2]
    with suppress(ValueError, RecursionError):
        return json_repair.loads(rest) if len(rest) <= _LONGEST_REPAIR else None
    return None


def _answers_in(reply: str) -> list[object]:
    """All that are sound JSON and not part of the model's thinking."""
    if (whole := _whole_json(reply)) is not None:
        return [whole]
    starts = [match.start() for match in _ANSWER.finditer(reply)]
    if _still_thinking(reply) or len(starts) > _MOST_ANSWERS:
        return []
    return [_answer_at(reply, start) for start in starts]


def _answer_at(reply: str, start: int) -> object:
    with suppress(ValueError, RecursionError):
        answer, end = json.JSONDecoder().raw_decode(reply, start)
        if isinstance(answer, dict) and "</think>" not in reply[end:]:
            return answer
    return None


def _still_thinking(reply: str) -> bool:
    return reply.startswith("<think>") and "</think>" not in reply


def _entries(found: object, kind: type[Item]) -> list[object]:
    entries = _lower_keys(found).get(kind.list_name, found)
    return entries if isinstance(entries, list) else [entries]


def _misnumbered(ids: set[int], count: int) -> bool:
    """Counted from 0 or from 2, each answer would land on its neighbour's tag."""
    asked = set(range(1, count + 1))
    return min(ids, default=0) != 1 or not (ids <= asked or ids >= asked)


def _letters(json_text: str) -> str:
    return _NOT_LETTERS.sub("", json_text).lower()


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
