"""TagFaithfulness as a ragas user meets it."""

import asyncio
import math
from dataclasses import replace

import pytest
from pydantic import BaseModel
from ragas import Dataset, experiment
from ragas._analytics import do_not_track
from ragas.metrics.collections import Faithfulness

from faithfulness.domain import Case, Example, Tag, score
from faithfulness.judges.base import Usage
from faithfulness.judges.llm import TagFaithfulness
from tests.judges.llm.support import (
    BUG,
    CASE,
    FEEDBACK,
    PAIR,
    TAGS,
    DictMemory,
    answer,
    judge_all,
    judge_one,
    verdicts,
)
from tests.model_server import asked, completion, feedback_of, prompt_of

ROW = {"user_input": "Which tags?", "response": "关注列表, 功能优化, BUG", "retrieved_contexts": [FEEDBACK]}


def test_it_is_the_ragas_metric_without_telemetry(metric):
    assert isinstance(metric, Faithfulness)
    assert do_not_track()


def test_the_result_keeps_statements_reasons_and_verdicts(server):
    result = TagFaithfulness(server.endpoint(), tags=TAGS).score(**ROW)

    assert result.value == 2 / 3
    assert [each["verdict"] for each in result.verdicts] == ["yes", "yes", "no"]
    for each in result.verdicts:
        assert each["statement"] in result.reason
        assert each["reason"] in result.reason


def test_a_ragas_experiment_gets_the_score_of_a_run(server, tmp_path):
    metric = TagFaithfulness(server.endpoint(), tags=TAGS)
    dataset = Dataset("rows", backend="local/csv", root_dir=str(tmp_path))
    dataset.append({"feedback": FEEDBACK, "tags": '["关注列表", "功能优化", "BUG"]'})
    dataset.append({"feedback": "No tags here", "tags": ""})

    @experiment()
    async def check(row):
        result = await metric.ascore(metric.question, row["tags"], [row["feedback"]])
        return {**row, "score": result.value}

    scores = {row["feedback"]: row["score"] for row in asyncio.run(check.arun(dataset))}

    in_a_run = judge_one(TagFaithfulness(server.endpoint()), CASE)
    assert scores[FEEDBACK] == score(verdicts(in_a_run)) == 2 / 3
    assert math.isnan(scores["No tags here"])
    assert server.requests[1] == server.requests[3]


@pytest.mark.parametrize("memory", [None, DictMemory()])
def test_repeats_cost_no_request(server, memory):
    metric = TagFaithfulness(server.endpoint(), memory=memory)

    results = [*metric.batch_score([ROW] * 5), metric.score(**ROW), metric.score(**ROW)]

    assert [result.value for result in results] == [2 / 3] * 7
    assert len(server.requests) == 2


def test_each_score_call_may_bring_its_own_event_loop(metric):
    values = [metric.score(**ROW | {"retrieved_contexts": [f"反馈{number}"]}).value for number in range(3)]

    assert values == [2 / 3] * 3


@pytest.mark.parametrize(
    "response", ["follow LIST；ｂｕｇ、关注列表、Login, signup", ["Follow list", "bug", "login, signup"]]
)
def test_names_and_aliases_resolve_to_known_tags(server, response):
    metric = TagFaithfulness(server.endpoint(), tags=[*TAGS, Tag("Login, signup")])

    result = metric.score(**ROW | {"response": response})

    assert [each["tag"] for each in result.verdicts] == ["关注列表", "BUG", "Login, signup"]


def test_a_review_wins_and_the_judges_verdict_stays_visible(server):
    reviews = {FEEDBACK: {"bug": "yes"}}
    result = TagFaithfulness(server.endpoint(), tags=TAGS, reviewed=reviews.get).score(**ROW)

    assert result.value == 1
    assert (result.verdicts[2]["source"], result.judgements[2].verdict) == ("review", "no")


def test_a_missing_verdict_leaves_no_score_unless_a_review_fills_it(server):
    server.misbehave = lambda request: completion(answer("yes", "yes")) if feedback_of(request) else None

    result = TagFaithfulness(server.endpoint()).score(**ROW)
    reviewed = TagFaithfulness(server.endpoint(), reviewed=lambda feedback: {"BUG": "no"}).score(**ROW)

    assert math.isnan(result.value)
    assert "BUG: unjudged. The model's reply held no verdict" in result.reason
    assert reviewed.value == 2 / 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"response": " "}, "no tags"),
        ({"retrieved_contexts": [" "]}, "no feedback"),
        ({"response": [f"tag {number}" for number in range(51)]}, "more than 50 tags"),
    ],
)
def test_a_bad_row_scores_nan_and_says_why(server, metric, change, cause):
    result = metric.score(**ROW | change)

    assert math.isnan(result.value)
    assert cause in result.reason
    assert not server.requests


def test_a_saved_reply_is_reused_only_for_the_same_model_and_prompt(server):
    memory, endpoint = DictMemory(), server.endpoint()
    first = judge_one(TagFaithfulness(endpoint, memory=memory))
    memory.replies[first.exchange.key] = first.exchange.reply
    example = Example(1, "Search is slow.", PAIR.tags[0], "yes")

    again = judge_one(TagFaithfulness(endpoint, memory=memory))
    other_model = judge_one(TagFaithfulness(replace(endpoint, model="other"), memory=memory))
    other_examples = judge_one(TagFaithfulness(endpoint, memory=memory, examples=[example]))

    assert again == replace(first, usage=Usage())
    assert other_model.usage.requests == other_examples.usage.requests == 1


def test_the_preview_is_the_prompt_that_is_sent(server):
    metric = TagFaithfulness(server.endpoint(), examples=[Example(1, "打开就闪退", BUG, "yes")])
    assert "这条反馈的类型是「BUG」" in metric.preview(CASE)
    assert not server.requests

    judged = judge_one(metric, CASE)

    assert metric.preview(CASE) == judged.exchange.prompt == prompt_of(server.requests[-1])


def test_the_estimate_is_near_the_real_use_and_costs_nothing(server):
    def embed(texts):
        pytest.fail("An estimate must not load the encoder.")

    tags = (Tag("Search"), Tag("Praise"))
    cases = [Case(f"Search finds nothing for query {number}.", tags) for number in range(40)]
    examples = [Example(1, "Search is slow.", tags[0], "yes")]

    estimate = TagFaithfulness(server.endpoint(), examples=examples, embed=embed).estimate(cases[:5], 40)
    assert not server.requests

    metric = TagFaithfulness(server.endpoint(), examples=examples)
    real = sum((judged.usage for judged in judge_all(metric, cases)), Usage())
    assert estimate.requests == real.requests == len(server.requests) == 41
    # The scripted server does not count the schema.
    assert real.input_tokens < estimate.input_tokens < 1.6 * real.input_tokens
    assert metric.estimate(cases[:5], 40).requests == 40
    assert metric.estimate([], 0) == Usage()


def test_the_prompts_are_the_metrics_own_to_change(server, metric):
    metric.nli_statement_prompt.instruction += "\n\nBe strict."

    judge_one(metric)

    assert server.requests[0]["messages"][0]["content"].endswith("Be strict.")
    assert asked(server.requests[0])["feedback"] == PAIR.feedback
    assert "Be strict." not in TagFaithfulness(server.endpoint()).preview(PAIR)


def test_the_model_serves_other_ragas_prompts_too(server, metric):
    class Greeting(BaseModel):
        text: str

    server.misbehave = lambda request: completion('```json\n{"text": "hello"}\n```')

    assert metric.llm.generate("Greet", Greeting) == Greeting(text="hello")
    assert asyncio.run(metric.llm.agenerate("Greet", Greeting)) == Greeting(text="hello")
