"""A tag's statement when no model writes one."""

from faithfulness.domain import Tag
from faithfulness.text import Language


def plain_statement(tag: Tag, language: Language) -> str:
    if reworded := tag.reworded.get(language):
        return reworded
    definition = tag.definition.rstrip(".。")
    if language == "zh":
        claim = f"这条反馈的{tag.kind}是「{tag.name}」" if tag.kind else f"这条反馈属于「{tag.name}」"
        return f"{claim}：{definition}。" if definition else f"{claim}。"
    claim = (
        f"The feedback's {tag.kind} is “{tag.name}”" if tag.kind else f"The feedback is about “{tag.name}”"
    )
    return f"{claim}: {definition}." if definition else f"{claim}."
