"""Step 1."""

from dataclasses import replace

import pytest

from faithfulness.domain import DEFAULT_QUESTION, Case, Tag
from faithfulness.judges.statements import plain_statement
from tests.judges.llm.support import (
    BUG,
    CASE,
    FEEDBACK,
    TAGS,
    DictMemory,
    judge_all,
    judge_one,
    llm_judge,
    tags_in,
    verdicts,
)
from tests.model_server import asked, completion, feedback_of, prompt_of


def test_step_one_is_told_the_kinds_and_the_one_module_hint_but_not_the_feedback(server):
    judged = judge_one(llm_judge(server.endpoint(), tags=TAGS), CASE)

    [request] = server.statement_requests
    assert asked(request) == {
        "question": DEFAULT_QUESTION,
        "language": "Chinese",
        "known_kinds": ["模块", "类型"],
        "items": [
            {
                "id": 1,
                "tag": "关注列表",
                "kind": "模块",
                "definition": "查看所关注作者的页面",
                "one_a_row": True,
            },
            {"id": 2, "tag": "功能优化", "kind": "类型", "definition": "希望改进现有功能"},
            {"id": 3, "tag": "BUG", "kind": "类型", "definition": "功能没有按设计工作"},
        ],
    }
    assert "never word a type as a module" in prompt_of(request)
    assert FEEDBACK not in prompt_of(request)
    assert judged.judgements[1].statement.startswith("这条反馈的类型是功能优化")
    assert asked(server.requests[1])["items"][1]["statement"] == judged.judgements[1].statement
    assert verdicts(judged) == ["yes", "yes", "no"]


def test_concurrent_rows_ask_for_each_statement_once(server, judge):
    server.delay = 0.01
    tags = [Tag(f"tag {number}") for number in range(7)]
    cases = [Case(f"Feedback {row}", (tags[row % 7], tags[(row + 2) % 7])) for row in range(40)]

    judged = judge_all(judge, cases)

    worded = [tag for request in server.statement_requests for tag in tags_in(request)]
    assert sorted(worded) == [tag.name for tag in tags]
    assert len(server.verdict_requests) == 40
    assert sum(each.usage.requests for each in judged) == len(server.requests)


def test_a_reworded_statement_wins_over_a_stored_one(server):
    memory = DictMemory()
    judge_one(llm_judge(server.endpoint(), memory=memory), CASE)
    reworded = replace(BUG, reworded={"zh": "用户报告了故障。"})

    judged = judge_one(llm_judge(server.endpoint(), memory=memory), Case(FEEDBACK, (TAGS[0], reworded)))

    assert judged.judgements[1].statement == "用户报告了故障。"
    assert len(server.statement_requests) == 1


@pytest.mark.parametrize(
    ("case", "question", "model"),
    [
        (Case(FEEDBACK, (replace(BUG, definition="崩溃"),)), DEFAULT_QUESTION, "scripted"),
        (Case("It crashes.", (BUG,)), DEFAULT_QUESTION, "scripted"),
        (Case(FEEDBACK, (BUG,)), "哪些标签？", "scripted"),
        (Case(FEEDBACK, (BUG,)), DEFAULT_QUESTION, "other"),
    ],
)
def test_a_statement_is_written_again_when_what_it_depends_on_changes(server, case, question, model):
    memory = DictMemory()
    judge_one(llm_judge(server.endpoint(), memory=memory), CASE)

    judge_one(llm_judge(replace(server.endpoint(), model=model), question=question, memory=memory), case)

    assert len(server.statement_requests) == 2


def test_a_kind_is_proposed_only_for_a_tag_without_one(server):
    memory = DictMemory()

    judge_one(llm_judge(server.endpoint(), memory=memory), Case(FEEDBACK, (BUG, Tag("排序"))))

    assert memory.kinds == {"BUG": "", "排序": "topic"}


def test_a_tag_that_the_model_will_not_word_gets_a_plain_statement_that_is_not_stored(server):
    memory = DictMemory()
    partial = completion(
        {"statements": [{"id": 1, "statement": "涉及关注列表。"}, {"id": 3, "statement": " "}]}
    )
    server.misbehave = lambda request: None if feedback_of(request) else partial

    judged = judge_all(llm_judge(server.endpoint(), memory=memory), [CASE, Case("又闪退了", TAGS, 1)])

    assert judged[1].judgements[2].statement == plain_statement(BUG, "zh")
    assert verdicts(judged[1]) == ["yes", "yes", "no"]
    assert list(memory.statements.values()) == ["涉及关注列表。"]
    assert len(server.statement_requests) == 3
