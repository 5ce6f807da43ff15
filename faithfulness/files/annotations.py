"""Giving each tag of an answer its own part of the confidence and the reason."""

from collections.abc import Sequence
from functools import lru_cache

from faithfulness.domain import PredictedTag
from faithfulness.files.cells import Json, Number, json_text, storable
from faithfulness.files.column_names import name_key
from faithfulness.files.field_names import parent_field
from faithfulness.files.prose import key, score
from faithfulness.files.structure import opened


@lru_cache(maxsize=1024)
def companions(
    tags: tuple[str, ...], confidence: tuple[str, ...], reason: tuple[str, ...]
) -> list[tuple[str, str | None, str, str]]:
    """For each field of tags: those of their parent, their confidence and their reason."""

    def belonging(name: str, names: tuple[str, ...]) -> str:
        owners = {other: [tag for tag in tags if tag and name_key(tag) in name_key(other)] for other in names}
        own = [other for other in names if name in owners[other]]
        shared = sorted((other for other in names if not owners[other]), key=lambda n: "score" in n.lower())
        return next(iter(own + shared), "")

    return [(n, parent_field(n, tags), belonging(n, confidence), belonging(n, reason)) for n in tags]


def annotated(tags: list[PredictedTag], field: str, confidence: Json, reason: Json) -> list[PredictedTag]:
    found = []
    for position, (tag, own_confidence, own_reason, parent) in enumerate(tags):
        sure = confidence if type(confidence) is Number else _share(confidence, tags, position, field)
        why = own_reason or _share(reason, tags, position, field)
        if (
            own_confidence is None
            and sure
            and (own_confidence := score(sure.rstrip(".。"))) is None
            and sure[0].isalpha()
            and sure != "NaN"
        ):
            why = f"({sure}) {why}".strip()  # A word such as "high" is no number, and is kept as a word.
        found.append(PredictedTag(tag, own_confidence, why, parent))
    return found


def _share(value: Json, tags: Sequence[PredictedTag], position: int, field: str) -> str:
    """One tag's part of a confidence or reason that is given for all, in their order, by tag or by field."""
    if isinstance(value, str):
        if not value.startswith(("[", "{")):
            return storable(value).strip()
        value = opened(value)
    if isinstance(value, list):
        value = value[position] if len(value) == len(tags) else " ".join(map(json_text, value))
    elif isinstance(value, dict):
        by_key = {key(name): item for name, item in value.items()}
        value = by_key.get(key(tags[position].tag), by_key.get(key(field)))
    return json_text(value).strip()
