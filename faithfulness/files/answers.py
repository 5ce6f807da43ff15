"""A tagger's answers, as tags with their confidence and reason.

A field holds tags if its name says so, or if its values are on the tag list. A column's answers are read
alike, so a sample of them settles what one alone cannot: which fields those are, and what a score means.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from faithfulness import limits
from faithfulness.domain import PredictedTag
from faithfulness.errors import UserError
from faithfulness.files import prose
from faithfulness.files.annotations import annotated, companions
from faithfulness.files.cells import JSON, Json, Number, flag, json_text, said, storable, too_deep
from faithfulness.files.column_names import name_key
from faithfulness.files.field_contents import roles_by_content
from faithfulness.files.field_names import role, says_whether
from faithfulness.files.prose import key, score
from faithfulness.files.scores import are_shares, likely, ranks_guesses, scale, scores_every_tag
from faithfulness.files.structure import Unreadable, refuse_several_turns, structure, unwrapped

# Where an object without a field of tags keeps its answer, likeliest first.
_WRAPPERS = (
    *("arguments", "args", "parsed", "function", "toolcalls", "name", "名称", "value", "values", "result"),
    *("results", "结果", "prediction", "predictions", "output", "outputs", "answer", "response", "body"),
    *("data", "content", "message", "messages", "scores", "probabilities", "probs"),
)
# As a "type" or "name", these describe the object that they are in: {"type": "module", "name": "Export"}.
_DESCRIPTIONS = frozenset(
    {"text", "message", "function", "ai", "tooluse", "outputtext", "choices", "taxonomy", "label", "labels"}
    | {"tag", "tags", "module", "type", "category", "topic", "模块", "类型", "分类", "标签"}
)
_FLAG_AFFIX = re.compile(
    r"^(?:(?:is|has|tags?|labels?|pred|predicted|p|proba?|score)[_.: ]|是否)+|[_. ]pred(?:icted)?$",
    re.IGNORECASE,
)
_OFFERED = "\0"
"""In place of a parent, marks a tag that is only scored, and predicted if its score is high."""


@dataclass(frozen=True, slots=True)
class Fields:
    """Which of an object's fields hold what."""

    tags: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """Each is named for a tag, and says whether or how likely it applies."""
    confidence: tuple[str, ...] = ()
    reason: tuple[str, ...] = ()
    applies: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()


class AnswerReader:
    def __init__(self, known: Collection[str], sample: Sequence[Json], fields: Fields | None = None) -> None:
        """`known` holds the `tag_key` of each listed tag. With `fields`, an answer is a row of such cells."""
        self._known, self._row_fields = known, fields
        self._fields = lru_cache(maxsize=1024)(self._sort_fields)
        self._short_text = lru_cache(maxsize=4 * limits.DISTINCT_TAGS)(self._text)
        self._roles = roles_by_content(sample, known) if known else {}
        self._loosely = False
        found = self._survey(sample)
        if any(key(one.tag) not in known for answer in found for one in answer) and known:
            # Among many answers, a lone "Import/Export" is a new tag, and not the way that tags are joined.
            self._loosely = True
            self._short_text.cache_clear()
            loose = self._survey(sample)
            if 10 * sum(a != b for a, b in zip(found, loose, strict=True)) >= len(found):
                found = loose
            else:
                self._loosely = False
                self._short_text.cache_clear()
        self._scale = scale([one.confidence for answer in found for one in answer if one.confidence])
        answers = [answer for answer in found if answer]
        self._scores_every_tag = scores_every_tag(answers)
        self._ranks_guesses = not self._scores_every_tag and ranks_guesses(answers)

    def read(self, answer: Json) -> list[PredictedTag]:
        found = self._found(answer)
        if self._ranks_guesses and are_shares(found):
            return [max(found, key=lambda one: one.confidence or 0)]
        for one in found:
            if one.parent == _OFFERED or (one.confidence and max(one.confidence, self._scale) > 1):
                break
        else:
            if not self._scores_every_tag:
                return found
        found = [one._replace(confidence=self._fraction(one.confidence)) for one in found]
        offered = [one for one in found if self._scores_every_tag or one.parent == _OFFERED]
        dropped = set(offered) - set(likely(offered))
        return [one._replace(parent=one.parent.strip(_OFFERED)) for one in found if one not in dropped]

    def _survey(self, sample: Iterable[Json]) -> list[list[PredictedTag]]:
        found: list[list[PredictedTag]] = []
        for answer in sample:
            found.append([])
            with suppress(UserError):
                found[-1] = self._found(answer)
        return found

    def _found(self, answer: Json) -> list[PredictedTag]:
        if self._row_fields and isinstance(answer, dict):
            for name in self._row_fields.flags:
                if answer[name] and flag(answer[name]) is None and not _is_flag(answer[name]):
                    raise Unreadable(f"{name}: {json_text(answer[name])}")
            return self._named(answer, self._row_fields, self._row_fields.tags, self._row_fields.flags, 0)
        return self._value(answer, 0)

    def _fraction(self, number: float | None) -> float | None:
        if number is None or number < 1:
            return number
        return number / (self._scale if number <= self._scale else 100)

    def _value(self, value: Json, depth: int) -> list[PredictedTag]:
        if isinstance(value, str):
            if value.startswith(('{"', '[{"')):
                with suppress(ValueError, RecursionError):
                    return self._value(JSON.decode(value), depth + 1)
            return self._short_text(value, depth) if len(value) < 200 else self._text(value, depth)
        if depth > limits.NESTING:
            raise too_deep()
        if isinstance(value, dict):
            return self._object(value, depth + 1)
        return self._list(value, depth + 1) if isinstance(value, list) else []

    def _text(self, text: str, depth: int) -> list[PredictedTag]:
        text = storable(text).strip()
        if key(text) in self._known:
            return [PredictedTag(text)]
        if plain := prose.plain_tags(text, self._known, self._loosely):
            return plain
        answer = unwrapped(text)
        if text and not answer:
            raise Unreadable(text)
        fields = {} if answer.startswith(("[", "{")) else prose.labelled_fields(answer, self._known)
        if any(role(name) == "tags" for name in fields):
            fields.setdefault("reason", fields.pop("", None))
            return self._object(fields, depth + 1)
        if (value := structure(answer)) is not None:
            return self._value(value, depth + 1)
        if fields:
            return self._object({name or "tags": item for name, item in fields.items()}, depth + 1)
        return prose.tags_in(answer, self._known, self._loosely)

    def _list(self, items: list[Json], depth: int, among_lists: bool = False) -> list[PredictedTag]:
        match items:
            case [str() as tag, Number() as number, *rest] if not isinstance(tag, Number):
                # Alone, ["Sync", 404] is two tags.
                scored = "." in number or (among_lists and key(number) not in self._known)
                if scored and all(
                    isinstance(item, str) and key(item) not in self._known for item in rest[:1]
                ):
                    return [PredictedTag(tag, score(number), " ".join(map(json_text, rest)))]
        refuse_several_turns(items)
        found: list[PredictedTag] = []
        for item in items:
            if isinstance(item, list) and depth <= limits.NESTING:
                found += self._list(item, depth + 1, among_lists=True)
            else:
                found += [PredictedTag(item)] if isinstance(item, str) else self._value(item, depth)
        return found

    def _sort_fields(self, names: tuple[str, ...]) -> Fields:
        roles = {name: self._roles.get(name) or role(name) for name in names}
        by_key = {name_key(name): name for name in names}

        def having(wanted: str) -> tuple[str, ...]:
            return tuple(name for name in names if roles[name] == wanted)

        return Fields(
            tags=having("tags"),
            flags=tuple(name for name in names if key(flag_name(name, self._known)) in self._known),
            confidence=having("confidence"),
            reason=having("reason"),
            applies=tuple(name for name in names if roles[name] != "tags" and says_whether(name)),
            wrappers=tuple(by_key[wrapper] for wrapper in _WRAPPERS if wrapper in by_key),
            unknown=tuple(name for name in having("unknown") if name_key(name) not in _WRAPPERS),
        )

    def _object(self, value: dict[str, Json], depth: int) -> list[PredictedTag]:
        fields = self._fields(tuple(value))
        if "role" in value and value["role"] in ("system", "developer", "user", "human"):
            return []
        if fields.applies and any(_denies(name, value[name]) for name in fields.applies):
            return []
        tags, flags = fields.tags, fields.flags
        if fields.wrappers or "text" in value:
            tags = tuple(name for name in tags if not self._describes(name, value))
        if flags:
            flags = tuple(name for name in flags if name not in tags or _is_flag(value[name]))
            flags = tuple(name for name in flags if name in fields.unknown or _is_flag(value[name]))
            tags = tuple(name for name in tags if name not in flags)
        if len(tags) > 1 and any(
            isinstance(text := value[name], str) and text.endswith((".", "。")) for name in tags
        ):
            # One may be a sentence.
            tags = tuple(name for name in tags if self._holds_tags(value[name], depth)) or tags
        if not tags and not flags:
            tags = self._wrapped(value, fields)
        if not tags:
            # Nothing else names a tag, so the other flags are tags too, though they are not on the list.
            loose = [name for name in value if role(name) in ("unknown", "tags") and _is_flag(value[name])]
            flags = tuple(name for name in value if name in flags or name in loose)
        elif not flags and len(value) > 2 and all(map(_is_flag, value.values())):
            tags, flags = (), tuple(value)
        if not tags and not flags:
            tags = tuple(name for name in fields.unknown if self._holds_tags(value[name], depth))
            tags = tags or (("title",) if value.keys() - {"id", *fields.confidence} == {"title"} else ())
        if value and not tags and not flags:
            raise Unreadable(json_text(value))
        return self._named(value, fields, tags, flags, depth)

    def _describes(self, name: str, value: dict[str, Json]) -> bool:
        content = value[name]
        return (
            name in ("type", "kind", "name")
            and isinstance(content, str)
            and key(content) not in self._known
            and name_key(content) in _DESCRIPTIONS
        )

    def _wrapped(self, value: dict[str, Json], fields: Fields) -> tuple[str, ...]:
        names = [name for name in fields.wrappers if not self._describes(name, value)]
        names += ["text"] * ("text" in value and self._describes("type", {"type": value.get("type")}))
        return tuple([name for name in names if value[name]][:1] or names[:1])

    def _holds_tags(self, value: Json, depth: int) -> bool:
        with suppress(Unreadable):
            return not isinstance(value, bool | Number) and self._value(value, depth) is not None
        return False

    def _named(
        self, value: dict[str, Json], fields: Fields, tags: Sequence[str], flags: Sequence[str], depth: int
    ) -> list[PredictedTag]:
        """The tags in these fields of an object, each with what its other fields say of it."""
        found: list[PredictedTag] = []
        for name, above, confidence, reason in companions(tuple(tags), fields.confidence, fields.reason):
            own = self._value(value[name], depth)
            if above and (parents := self._value(value[above], depth)):
                parents = parents * len(own) if len(parents) == 1 else parents
                if len(parents) == len(own):
                    own = [one._replace(parent=over.tag) for one, over in zip(own, parents, strict=True)]
            if confidence or reason:
                own = annotated(own, name, value.get(confidence), value.get(reason))
            found += own
        if flags:
            flagged = [one for name in flags for one in self._flagged(name, value[name], depth)]
            _name, _above, confidence, reason = companions(("",), fields.confidence, fields.reason)[0]
            found += annotated(flagged, "", value.get(confidence), value.get(reason))
        return found

    def _flagged(self, name: str, value: Json, depth: int) -> list[PredictedTag]:
        tag = flag_name(name, self._known)
        if (applies := flag(value)) is not None:
            return [PredictedTag(tag, reason=said(json_text(value))[1])] * applies
        if isinstance(value, dict):
            fields = self._fields(tuple(value))
            answers = [flag(value[name]) for name in fields.applies]
            offered = PredictedTag(tag, parent="" if answers else _OFFERED)
            confidence, reason = (
                value[names[0]] if names else None for names in (fields.confidence, fields.reason)
            )
            return [] if False in answers else annotated([offered], name, confidence, reason)
        if isinstance(value, str) and (number := score(value)) is not None:
            return [PredictedTag(tag, number, parent=_OFFERED)]
        if isinstance(value, str) and key(value) not in self._known:
            return [PredictedTag(tag, reason=storable(value))]
        children = [one._replace(parent=tag) for one in self._value(value, depth)]
        return [PredictedTag(tag), *children] if children else []


def flag_name(name: str, known: Collection[str]) -> str:
    """The tag that a flag is named for: "is_feature_request" for the listed "Feature request"."""
    bare = _FLAG_AFFIX.sub("", name)
    spellings = (name, name.replace("_", " "), bare, bare.replace("_", " "))
    return next((spelling for spelling in spellings if key(spelling) in known), name)


def _denies(name: str, value: Json) -> bool:
    """An empty "applies" does. An empty "answer" may be a reply that nobody wrote."""
    return flag(value) is False and (role(name) == "applies" or name == "value" or value not in (None, ""))


def _is_flag(value: Json) -> bool:
    if isinstance(value, dict):
        roles = {"applies" if says_whether(n) and flag(value[n]) is not None else role(n) for n in value}
        telling = roles - {"reason", "other"}
        return bool(telling) and telling <= {"applies", "confidence"}
    if isinstance(value, str):
        return bool(value) and (flag(value) is not None or score(value) is not None)
    return isinstance(value, bool)
