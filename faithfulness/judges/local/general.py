"""What the judge knows of feedback in general, before it has seen any of a team's."""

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

# The encoder matches topics, but nobody who asks for a feature writes "feature request". A tag whose name
# means much the same as one of these terms also stands for the ways in which users put it.
TRADE_TERMS = {
    ("bug", "defect", "故障"): ("It crashes.", "I keep getting an error.", "程序闪退了。", "总是报错。"),
    ("feature request", "suggestion", "improvement", "功能建议"): (
        "Please add this option.",
        "I wish it could do more.",
        "希望能加上这个选项。",
        "要是可以调整就好了。",
    ),
    ("performance", "性能"): ("It is very slow.", "It lags when loading.", "加载很慢。", "用起来很卡顿。"),
    ("praise", "positive", "好评"): ("I love it.", "Great job, thanks!", "非常好用。", "很满意，谢谢！"),
    ("complaint", "negative", "差评"): ("This is terrible.", "I am fed up.", "太差了。", "非常失望。"),
}
