"""TagFaithfulness as a ragas user meets it."""

import asyncio
import json
import math

import pytest
from openai import AsyncOpenAI, OpenAI
from pydantic import BaseModel
from ragas import Dataset, experiment
from ragas._analytics import do_not_track
from ragas.llms import llm_factory
from ragas.metrics.collections import Faithfulness

from faithfulness.domain import Example, Tag, score
from faithfulness.errors import JudgeError
from faithfulness.judges.llm import TagFaithfulness
from tests.judges.llm.support import (
    BUG,
    CASE,
    FEEDBACK,
    TAGS,
    DictMemory,
    answer,
    examples_in,
    judge_one,
    llm_judge,
    rows,
    verdicts,
)
from tests.model_server import FILTERED, ModelServer, asked, completion, feedback_of, prompt_of

ROW = {"user_input": "Which tags?", "response": "关注列表, 功能优化, BUG", "retrieved_contexts": [FEEDBACK]}


@pytest.fixture
def metric(server):
    return TagFaithfulness(server.endpoint())


def factory_llm(server, client=AsyncOpenAI):
    return llm_factory("scripted", client=client(base_url=server.base_url, api_key="any"))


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

    in_a_run = judge_one(llm_judge(server.endpoint(), tags=TAGS), CASE)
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
        ({"response": None}, "no tags"),
        ({"response": math.nan}, "no tags"),
        ({"response": [None, math.nan]}, "no tags"),
        ({"response": "BUG \ud83d"}, "half a character"),
        ({"retrieved_contexts": None}, "no feedback"),
        ({"retrieved_contexts": math.nan}, "no feedback"),
        ({"retrieved_contexts": [None, math.nan]}, "no feedback"),
        ({"retrieved_contexts": ["Nice \ud83d"]}, "half a character"),
        ({"user_input": "\ud83d"}, "half a character"),
        ({"retrieved_contexts": [" "]}, "no feedback"),
        ({"response": [f"tag {number}" for number in range(51)]}, "more than 50 tags"),
    ],
)
def test_a_bad_row_scores_nan_and_says_why(server, metric, change, cause):
    result = metric.score(**ROW | change)

    assert math.isnan(result.value)
    assert cause in result.reason
    assert not server.requests


def test_the_prompts_are_the_metrics_own_to_change(server, metric):
    metric.score(**ROW)
    metric.statement_generator_prompt.instruction += "\n\nBe brief."
    metric.nli_statement_prompt.instruction += "\n\nBe strict."

    metric.score(**ROW)

    assert "Be brief." in server.requests[2]["messages"][0]["content"]
    assert "Be strict." in server.requests[3]["messages"][0]["content"]
    assert asked(server.requests[3])["feedback"] == FEEDBACK
    assert "Be strict." not in TagFaithfulness(server.endpoint()).nli_statement_prompt.instruction


def test_ragass_own_ascore_takes_the_two_steps(server, metric):
    assert asyncio.run(Faithfulness.ascore(metric, **ROW)).value == 2 / 3
    assert [bool(feedback_of(request)) for request in server.requests] == [False, True]


@pytest.mark.parametrize("client", [AsyncOpenAI, OpenAI])
def test_a_row_is_scored_through_an_llm_from_llm_factory(server, client):
    metric = TagFaithfulness(
        llm=factory_llm(server, client), tags=TAGS, examples=[Example(1, "闪退", BUG, "yes")]
    )

    results = [metric.score(**ROW), metric.score(**ROW | {"retrieved_contexts": ["又闪退了"]})]

    assert [result.value for result in results] == [2 / 3] * 2
    assert results[0].judgements[0].examples == (1,)
    assert [request["top_p"] for request in server.requests] == [0.1] * 3  # Only ragas's LLM sends it.
    for feedback in ("换个循环", "再换一个"):
        assert asyncio.run(metric.ascore(**ROW | {"retrieved_contexts": [feedback]})).value == 2 / 3


def test_the_llm_may_be_replaced_but_not_removed(server, metric):
    with ModelServer() as other:
        metric.score(**ROW)
        metric.llm = factory_llm(other)
        assert metric.score(**ROW).value == 1

    metric.llm = None
    with pytest.raises(ValueError, match="InstructorLLM"):
        metric.score(**ROW)


def test_another_llms_failure_spoils_one_row_unless_all_would_meet_it(server):
    metric = TagFaithfulness(llm=factory_llm(server, OpenAI))
    server.misbehave = lambda request: FILTERED if feedback_of(request) else None
    assert math.isnan(metric.score(**ROW).value)

    server.misbehave = lambda request: completion(answer("yes"))
    assert math.isnan(metric.score(**ROW).value)

    server.key = "another"
    with pytest.raises(JudgeError, match="Incorrect API key"):
        metric.score(**ROW)


def test_adapted_prompts_keep_yes_and_no(server, metric):
    def translate(request):
        _head, found, texts = prompt_of(request).partition("Statements to translate:")
        return completion({"statements": [f"fr {text}" for text in json.loads(texts)]}) if found else None

    server.misbehave = translate
    for name in ("statement_generator_prompt", "nli_statement_prompt"):
        adapting = getattr(metric, name).adapt("French", metric.llm, adapt_instruction=True)
        setattr(metric, name, asyncio.run(adapting))

    assert metric.score(**ROW).value == 2 / 3
    first, second = server.requests[-2:]
    assert asked(first)["language"] == "French"
    assert prompt_of(second).startswith("fr ")
    assert {(each["reason"][:2], each["verdict"]) for each in examples_in(second)} == {
        ("fr", "yes"),
        ("fr", "no"),
    }


def test_ascore_obeys_the_concurrency(server):
    server.delay = 0.01
    metric = TagFaithfulness(server.endpoint(concurrency=3))
    inputs = [
        {"user_input": "", "response": "Search", "retrieved_contexts": [row.feedback]} for row in rows(20)
    ]

    assert [result.value for result in asyncio.run(metric.abatch_score(inputs))] == [1] * 20
    assert server.most_in_flight <= 3


def test_the_model_serves_other_ragas_prompts_too(server, metric):
    class Greeting(BaseModel):
        text: str

    server.misbehave = lambda request: completion('```json\n{"text": "hello"}\n```')

    assert metric.llm.generate("Greet", Greeting) == Greeting(text="hello")
    assert asyncio.run(metric.llm.agenerate("Greet", Greeting)) == Greeting(text="hello")
