"""What the LLM judge's tests share."""

import json

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Teaching
from faithfulness.judges.llm import LlmJudge
from tests.model_server import asked

FEEDBACK = "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。"
FOLLOW_LIST = Tag("关注列表", "模块", "查看所关注作者的页面", aliases=("Follow list",), one_a_row=True, id=1)
IMPROVEMENT = Tag("功能优化", "类型", "希望改进现有功能", id=2)
BUG = Tag("BUG", "类型", "功能没有按设计工作", id=3)
TAGS = (FOLLOW_LIST, IMPROVEMENT, BUG)
CASE = Case(FEEDBACK, TAGS)


def worded(name):
    """A tag that needs no step 1, so that a test's first request is for verdicts."""
    return Tag(name, reworded={"en": f"The feedback is about {name}."})


PAIR = Case("Search crashes the app.", (worded("Search"), worded("Praise")))


def rows(count):
    return (Case(f"Feedback number {number}", PAIR.tags, number) for number in range(count))


def llm_judge(endpoint, *, memory=None, embed=None, spending=None, **taught):
    return LlmJudge(endpoint, Teaching(**taught), memory=memory, embed=embed, spending=spending)


def judge_all(judge, cases):
    return sorted((each for batch in judge.judge(cases) for each in batch), key=lambda each: each.case.id)


def judge_one(judge, case=PAIR):
    [judged] = judge_all(judge, [case])
    return judged


def verdicts(judged):
    return [judgement.verdict for judgement in judged.judgements]


def answer(*words):
    """The text of a reply with these verdicts."""
    items = [{"id": id, "reason": "Because.", "verdict": word} for id, word in enumerate(words, 1)]
    return json.dumps({"verdicts": items})


def examples_in(request):
    lines = request["messages"][-1]["content"].splitlines()[:-1]
    return [json.loads(line) for line in lines if line.startswith('{"feedback"')]


def tags_in(request):
    return [item["tag"] for item in asked(request)["items"]]


class DictMemory:
    def __init__(self):
        self.statements, self.kinds, self.replies, self.refused = {}, {}, {}, {}

    def statement(self, key):
        return self.statements.get(key)

    def keep_statement(self, key, statement, proposed_kind):
        self.statements[key] = statement
        self.kinds[key.tag.name] = proposed_kind

    def reply(self, key):
        return self.replies.get(key)

    def refusals(self, base_url, model):
        return self.refused.get((base_url, model), frozenset())

    def keep_refusals(self, base_url, model, refusals):
        self.refused[base_url, model] = refusals
