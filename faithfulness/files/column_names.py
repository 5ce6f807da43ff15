"""The usual English and Chinese names of columns, matched whole, so that "corrected tags" is not "tags"."""

import re
from collections.abc import Sequence

from faithfulness.text import fold

Names = Sequence[str]
"""Names as `name_key` gives them, best first. Those in one string, between spaces, are equally good."""

CONTEXTS = "retrievedcontexts contexts context"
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
    "title subject 标题",
)
ID: Names = (
    "id",
    "feedbackid reviewid commentid ticketid rowid issuekey 反馈id 反馈编号 评论id 工单号 工单编号 工单id",
    "issueid key uuid 编号",
    "no 序号",
)

_BY_MODEL = "predicted|prediction|pred|model|llm|ai|gpt|auto|suggested|模型预测|预测|預測|模型|自动|机器|算法"
_TAG_COLUMN = re.compile(
    rf"(?P<before>{_BY_MODEL})?(?:feedback|反馈|问题|功能|所属|[一二三]级|sub)?"
    r"(?:(?P<tags>tag|label|标签|標籤)s?|categor(?:y|ies)|(?:module|type|topic|theme|intent|component)s?"
    r"|模块|类型|分类|类别|主题|意图)"
    rf"(?P<after>{_BY_MODEL})?[\d一二三四五]*"
)
_PREDICTIONS: Names = ("prediction predictions predicted modeloutput 预测 预测结果 打标结果 模型输出",)
_NOT_WORD = re.compile(r"[\W_]+")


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


def tag_columns(header: Sequence[str]) -> list[list[str]]:
    """The best sets of columns that together hold a row's predicted tags. More than one is ambiguous."""
    # In ragas's files "response" holds the tags. In a store's export it is the developer's reply.
    if matching(header, [CONTEXTS]) and (response := matching(header, ["response answer"])):
        return [[column] for column in response]
    ranked: dict[tuple[bool, bool], dict[tuple[str, str], list[str]]] = {}
    for column in header:
        if match := _TAG_COLUMN.fullmatch(name_key(column)):
            model, tags = match["before"] or match["after"] or "", match["tags"] or ""
            ranked.setdefault((bool(model), bool(tags)), {}).setdefault((model, tags), []).append(column)
    by_model, _by_name = best = max(ranked, default=(False, False))
    # Beside a prediction, a plain "label" is the right answer.
    if not by_model and (predictions := matching(header, _PREDICTIONS)):
        return [[column] for column in predictions]
    return list(ranked.get(best, {}).values())
