"""A tag's statement when no model writes one."""

from faithfulness.domain import Tag
from faithfulness.text import Language, fold, language_of

_KINDS: dict[Language, dict[str, str]] = {
    "zh": {"module": "模块", "type": "类型"},
    "en": {"模块": "module", "类型": "type"},
}


def name_in(tag: Tag, language: Language) -> str:
    return next((name for name in (tag.name, *tag.aliases) if language_of(name) == language), tag.name)


def plain_statement(tag: Tag, language: Language) -> str:
    """Wholly in one language where the tag allows: by its alias in that language, and without a foreign definition."""
    if reworded := tag.reworded.get(language):
        return reworded
    name = name_in(tag, language)
    kind = _KINDS[language].get(fold(tag.kind), tag.kind)
    definition = tag.definition.rstrip(".。") if language_of(tag.definition) == language else ""
    if language == "zh":
        claim = f"这条反馈的{kind}是「{name}」" if kind else f"这条反馈属于「{name}」"
        return f"{claim}：{definition}。" if definition else f"{claim}。"
    claim = f"The feedback's {kind} is “{name}”" if kind else f"The feedback is about “{name}”"
    return f"{claim}: {definition}." if definition else f"{claim}."
