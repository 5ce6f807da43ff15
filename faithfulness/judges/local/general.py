"""What the judge knows of feedback in general, before it has seen any of a team's."""

import re
from typing import NamedTuple

# A tag fits when it is closer to the feedback than just any topic would be. These stand for any topic,
# and for the displeasure that most feedback shares whatever its topic.
ANY_TOPIC = (
    *("price", "bug", "login", "delivery", "design", "speed"),
    *("support", "search", "notifications", "privacy", "content", "praise"),
    *("价格", "故障", "登录", "物流", "界面", "速度", "客服", "搜索", "通知", "隐私", "内容", "好评"),
    *(
        "It is broken.",
        "Not good enough.",
        "This is so annoying.",
        "Please do something.",
        "I can't use it.",
    ),
    *("又出问题了。", "不太满意。", "真的很烦。", "希望能改一下。", "没法用。"),
)


class TradeTerm(NamedTuple):
    """The encoder matches topics, but nobody who asks for a feature writes "feature request".

    A tag whose name means much the same as one of `names` also stands for the ways in which users put it.
    """

    names: tuple[str, ...]
    sayings: tuple[str, ...]
    cues: tuple[str, ...] = ()
    """Words that count as a mention of the tag."""


TRADE_TERMS = (
    TradeTerm(
        ("bug", "defect", "故障"),
        ("It crashes.", "I keep getting an error.", "程序闪退了。", "总是报错。"),
        (
            *("crash", "error", "glitch", "broken", "freeze", "fail", "not working", "stopped working"),
            *(
                "doesn't work",
                "won't open",
                "闪退",
                "崩溃",
                "报错",
                "打不开",
                "失败",
                "白屏",
                "黑屏",
                "没反应",
            ),
        ),
    ),
    TradeTerm(
        ("feature request", "suggestion", "improvement", "enhancement", "功能建议", "功能优化", "新需求"),
        (
            "Please add this option.",
            "I wish it could do more.",
            "希望能加上这个选项。",
            "要是可以调整就好了。",
        ),
        (
            *(
                "please add",
                "i wish",
                "would love",
                "would like",
                "would be nice",
                "would be great",
                "should add",
            ),
            *("could you add", "option to", "希望", "建议", "能不能", "能否", "想要", "就好了"),
        ),
    ),
    TradeTerm(
        ("performance", "性能"),
        ("It is very slow.", "It lags when loading.", "加载很慢。", "用起来很卡顿。"),
        ("slow", "slowly", "laggy", "sluggish", "卡顿", "很慢", "太慢", "耗电"),
    ),
    TradeTerm(
        ("question", "how-to", "咨询"),
        ("How do I do this?", "Where can I find it?", "请问怎么操作？", "在哪里设置？"),
        ("how do i", "how can i", "where do i", "where can i", "请问", "如何", "在哪"),
    ),
    TradeTerm(
        ("support", "客服"),
        ("Nobody has replied to me.", "The help desk was no use.", "客服一直不回复。", "联系不上人工。"),
    ),
    TradeTerm(
        ("praise", "positive", "好评"), ("I love it.", "Great job, thanks!", "非常好用。", "很满意，谢谢！")
    ),
    TradeTerm(
        ("complaint", "negative", "差评"), ("This is terrible.", "I am fed up.", "太差了。", "非常失望。")
    ),
)

# A tag with such a name fits when no other does, so its own wording says nothing. The encoder cannot be asked:
# it finds "service general" closer to "general" than "others" is to "other".
CATCH_ALL = re.compile(
    r"(others?|general|misc|miscellaneous|uncategori[sz]ed|unclassified|unknown|none|none of the above|n/a"
    r"|其他|其它|综合|通用|未分类|未分類|その他|기타|otros?|outros?|autres?|divers|sonstiges?|altro|overig|другое|прочее)"
    r"( ?(issues?|problems?|topics?|feedback|问题|問題|反馈|类|類))?"
)
