"""The usual English and Chinese names of columns, matched whole, so that "corrected tags" is not "tags"."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from faithfulness.text import fold

Names = Sequence[str]
"""Names as `name_key` gives them, best first. Those in one string, between spaces, are equally good."""

CONTEXTS = "retrievedcontexts contexts context"
TITLE: Names = ("title subject headline reviewtitle feedbacktitle 标题 反馈标题 评论标题 问题标题 標題",)
FEEDBACK: Names = (
    "feedback",
    "feedbacktext feedbackcontent userfeedback customerfeedback feedbacks "
    "反馈内容 用户反馈 客户反馈 用户反馈内容 反馈 意见反馈 "
    "反馈原文 反馈文本 反馈详情 反馈描述 反饋內容 用戶反饋",
    CONTEXTS,
    "text reviewtext reviewbody reviewcontent commenttext commentbody messagetext userreview usercomment "
    "customercomment verbatim 评论内容 评价内容 用户评论 用户评价 问题描述 用户原声 原文 文本",
    "review comment comments content body message description summary "
    "内容 正文 评论 评价 留言 意见 描述 摘要",
    TITLE[0],
)
INPUT: Names = ("input inputs userinput user human query sentence utterance 输入",)
"""What tools call the text that a model was given."""
ID: Names = (
    "id",
    "feedbackid reviewid commentid ticketid rowid issuekey 反馈id 反馈编号 评论id 工单号 工单编号 工单id",
    "issueid key uuid 编号",
    "no 序号",
)

TAG_NOUNS = (
    "tags?|labels?|标签|標籤|categor(?:y|ies)|(?:module|type|topic|theme|intent|component|classification)s?"
    "|模块|类型|分类|类别|主题|意图|模塊|類型|分類|類別"
)
_MODEL = (
    r"predicted|predictions?|preds?|model|llm|ai|gpt\d*o?|claude|gemini|qwen|deepseek|bot|tagger|auto"
    "|suggest(?:ed|ions?)|大?模型(?:预测)?|预测|預測|自动|机器|算法|智能"
)
_TAG_COLUMN = re.compile(
    rf"y?(?P<before>{_MODEL})?(?:feedback|issue|primary|secondary|main|parent|反馈|问题|功能|所属|[一二三]级|sub|子"
    rf"|(?:l|level)\d)*(?:(?P<tags>tags?|labels?|标签|標籤)|{TAG_NOUNS})(?P<after>{_MODEL})?(?:l|level)?[\d一二三四五]*"
)
_PREDICTION = re.compile(
    rf"y?(?:{_MODEL})?(?:predictions?|predicted|preds?|hat|预测|預測)(?:class|结果)?|打标结果|分类结果"
    rf"|(?:{_MODEL})(?:outputs?|results?|json|输出|结果)"
)
_OUTPUT = re.compile(
    rf"(?:raw|parsed)?(?:outputs?|completion|assistant|输出)|(?:{_MODEL})(?:response|answer|回答)"
    r"|(?:llm|ai|gpt|claude|gemini|qwen|deepseek)\d*o?(?:mini)?"
)
_REPLY = re.compile(r"(?:raw)?(?:response|answer|results?|suggestions|回答|结果)")
_PEOPLE = re.compile(
    r"y?(?:gold(?:en)?|true|groundtruth|gt|human|manual|actual|expected|reference|right|correct|reviewed|人工|真实|正确)"
    rf"(?:{TAG_NOUNS}|outputs?|answers?|class|标注)?|(?:{TAG_NOUNS})(?:gold|true|human|人工)|annotations?|.+responses"
)
_NOTE = re.compile(
    rf"y?(?:{_MODEL})?(?:{TAG_NOUNS}|打标|判断)?(?:confidences?(?:score|level)?|conf|scores?|probs?|probabilit(?:y|ies)"
    r"|reasons?|reasoning|rationale|explanation|justification|置信度|可信度|概率|理由|依据|解释)"
)
_NOT_WORD = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    return _NOT_WORD.sub("", fold(name[:100]))


def matching(header: Sequence[str], names: Names) -> list[str]:
    """The columns with the best of these names. More than one means that the file is ambiguous."""
    keys = [name_key(original(column)) for column in header]
    for equals in map(str.split, names):
        if found := [column for column, key in zip(header, keys, strict=True) if key in equals]:
            return found
    return []


def original(column: str) -> str:
    """A repeated column's name without the number that tells it apart."""
    return re.sub(r" \(\d+\)$", "", column)


def shows_verdicts(header: Iterable[str]) -> bool:
    """Whether this is one of our exports, with the judge's results beside the user's columns."""
    return {"verdict_reasons", "corrected_tags"} <= set(map(original, header))


class TagName(NamedTuple):
    """What the name of a column of tags says."""

    model: str
    """The word for the model that made them, if any."""
    noun: str
    """The word for tags, if any. It is empty for a kind, such as "module", since kinds add up."""


def tag_name_parts(name: str) -> TagName | None:
    match = _TAG_COLUMN.fullmatch(name_key(original(name)))
    return TagName(match["before"] or match["after"] or "", match["tags"] or "") if match else None


def is_prediction(name: str) -> bool:
    return bool(_PREDICTION.fullmatch(name_key(name)))


def is_output(name: str) -> bool:
    """Whether it names what a model wrote, which may be tags."""
    return bool(_OUTPUT.fullmatch(name_key(name)))


def is_reply(name: str) -> bool:
    """Whether it names what either a model or a person wrote back."""
    return bool(_REPLY.fullmatch(name_key(name)))


def by_people(name: str) -> bool:
    return bool(_PEOPLE.fullmatch(name_key(original(name))))


def is_bare_note(name: str) -> bool:
    """Whether it names a confidence or a reason, and nothing else that it could be of."""
    return bool(_NOTE.fullmatch(name_key(name)))


def is_confidence(name: str) -> bool:
    """Whether it can only be a confidence. A "score" may be the user's stars."""
    return bool(re.search("confidence|置信度|可信度", name_key(name)))
