"""What the name of a field in a tagger's answer says about its content."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from faithfulness.files.column_names import TAG_NOUNS, by_people, name_key

Role = Literal["tags", "confidence", "reason", "applies", "trait", "other", "unknown"]
"""A trait, such as a sentiment, is a tag only where the tag list says so. Something other never is."""

_ROLES: dict[Role, str] = {
    "other": (
        r"(?:alternat|candidate|rejected|excluded|considered|available|allowed|possible|finish|stop).*"
        r"|(?:not(?!e|if)|runnerup|secondchoice|ruledout|removed|discarded|排除|不适用).*"
        r"|.*(?:(?<!ac)(?<!dis)count|tokens|version|keywords?|summary|translation|关键词|摘要|总结|备选|候选)"
        r"|title|text|sequence|feedback|review|comment|inputs?|prompt|query|description|notes?|quotes?|errors?"
        r"|id|uuid|index|model|agent|role|object|usage|meta(?:data)?|logprobs|language|lang|rating|stars"
        r"|(?:created|updated)(?:at)?|date|time(?:stamp)?|start|end|fromname|toname|refusal|code|success|ok"
        r"|标题|原文|反馈|反馈内容|描述|备注|语言|错误|编号"
    ),
    "confidence": r".*(?:confidences?(?:level|score)?|scores?|probs?|probabilit(?:y|ies)|certainty"
    r"|置信度|可信度|信心|概率|得分|分数)|conf|p",
    "reason": r".*(?:reasons?|reasoning|rationale|explanations?|justification|analysis|thoughts?|thinking"
    r"|evidence|理由|原因|解释|依据|分析|说明)|why",
    "applies": r"(?:is)?(?:applies|applicable|present|selected|match(?:ed|es)?|relevant)|verdict"
    r"|(?:是否)?(?:适用|命中|符合)",
    "trait": r".*(?:sentiment|polarity|emotions?|tone|priority|severity|urgency|status|情感|情绪|优先级|严重程度)",
    "tags": rf".*(?:{TAG_NOUNS}|areas?|aspects?|features?|kinds?|class(?:es)?|choices|taxonomy)"
    r"(?:names?|list|列表|名称)?(?:l|level)?\d*|(?:l|level)\d|[一二三]级",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_MAY_DENY = re.compile(r"(?:is)?(?:assigned|applied|detected|included)|value|answer|decision")
_LEVELS = {
    3: re.compile(r"subsub|三级|(?:level|lvl?|l)3"),
    2: re.compile(r"sub|child|二级|子|(?:level|lvl?|l)2"),
    1: re.compile(r"parent|main|一级|父|主(?!题)|(?:level|lvl?|l)1"),
}
_NOT_LEVELLED = re.compile(r"label\d+$")  # "label2" ends in "l2".


@lru_cache(maxsize=4096)
def role(name: str) -> Role:
    if by_people(name):
        return "other"
    key = name_key(name)
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(key)), "unknown")


def says_whether(name: str) -> bool:
    """Whether a no in this field denies the tag beside it. Unless its role is to, it may hold tags instead."""
    return role(name) == "applies" or bool(_MAY_DENY.fullmatch(name_key(name)))


def parent_field(name: str, siblings: Iterable[str]) -> str | None:
    """The field one level above `name`: "category" for "subcategory", or 一级分类 for 二级分类."""
    level, stem = _level(name)
    return next((other for other in siblings if _level(other) == (level - 1, stem)), None)


def _level(name: str) -> tuple[int, str]:
    key = name_key(name)
    for level, marker in () if _NOT_LEVELLED.search(key) else _LEVELS.items():
        if marker.search(key):
            return level, _singular(marker.sub("", key, count=1))
    return 1, _singular(key)


def _singular(key: str) -> str:
    return re.sub("ies$", "y", key).removesuffix("s")
