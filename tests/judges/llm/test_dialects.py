"""Each provider's ways, learned from its answers. The model's name is always "scripted"."""

import json

import pytest

from faithfulness.domain import Case
from tests.judges.llm.support import (
    CASE,
    PAIR,
    DictMemory,
    answer,
    judge_all,
    judge_one,
    llm_judge,
    rows,
    verdicts,
)
from tests.model_server import Response, completion, error, feedback_of, prompt_of


def reply_format(request):
    return request.get("response_format", {}).get("type")


def openai_reasoning(request):
    if "max_tokens" in request:
        message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return error(400, message, code="unsupported_parameter", param="max_tokens")
    for name in {"enable_thinking", "thinking", "chat_template_kwargs"} & set(request):
        return error(400, f"Unknown parameter: '{name}'.", code="unknown_parameter", param=name)
    for name in {"temperature", "top_p"} & set(request):
        return error(400, f"Unsupported value: '{name}' does not support 0.", param=name)
    return None


def azure_without_bounds(request):
    if "maxLength" in json.dumps(request["response_format"]):
        return error(400, "Invalid schema for response_format 'reply': 'maxLength' is not permitted.")
    return None


def deepseek(status):
    def respond(request):
        if reply_format(request) == "json_schema":
            return error(status, "This response_format type is unavailable now")
        if "json" not in prompt_of(request).lower():
            return error(400, "Prompt must contain the word 'json' in some form to use 'response_format'.")
        return None

    return respond


def qwen(request):
    if request.get("enable_thinking") is not False:
        return error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    return (
        error(400, "'response_format' json_schema is invalid")
        if reply_format(request) != "json_object"
        else None
    )


def no_formats(request):
    return Response(400, b"Bad Request") if reply_format(request) else None


def no_system_role(request):
    return error(400, "System role not supported") if request["messages"][0]["role"] == "system" else None


@pytest.mark.parametrize(
    ("provider", "final_format"),
    [
        (openai_reasoning, "json_schema"),
        (azure_without_bounds, "json_schema"),
        (deepseek(400), "json_object"),
        (deepseek(422), "json_object"),
        (qwen, "json_object"),
        (no_formats, None),
        (no_system_role, "json_schema"),
    ],
)
def test_what_a_server_refuses_is_dropped_and_remembered(server, provider, final_format):
    server.misbehave = provider
    memory = DictMemory()

    first = judge_one(llm_judge(server.endpoint(), memory=memory), CASE)
    later = judge_one(llm_judge(server.endpoint(), memory=memory))

    assert verdicts(first) == ["yes", "yes", "no"]
    assert len(server.verdict_requests) == 2
    assert first.usage.requests == len(server.requests) - 1
    assert (verdicts(later), later.usage.requests) == (["yes", "no"], 1)
    assert reply_format(server.requests[-1]) == final_format


def test_one_rows_rejection_teaches_nothing(server, judge):
    server.misbehave = lambda request: (
        error(400, "Bad temperature") if feedback_of(request) == "Hot" else None
    )

    assert verdicts(judge_one(judge, Case("Hot", PAIR.tags))) == [None, None]
    assert verdicts(judge_one(judge)) == ["yes", "no"]
    assert (server.requests[-1]["temperature"], reply_format(server.requests[-1])) == (0, "json_schema")


def test_a_model_that_thinks_by_default_is_asked_not_to(server, judge):
    server.script = [completion(answer("yes", "no"), extra={"reasoning_content": "Let me see."})]

    judge_one(judge)
    judge_all(judge, rows(1))

    assert "thinking" not in server.requests[0]
    assert server.requests[1]["thinking"] == {"type": "disabled"}
    assert server.requests[1]["reasoning_effort"] == "none"
    assert server.requests[1]["chat_template_kwargs"]["enable_thinking"] is False


@pytest.mark.parametrize(
    ("efforts", "sent"), [(("none", "low"), "none"), (("low", "high"), "low"), ((), None)]
)
def test_an_openai_reasoning_model_gets_the_least_effort_that_it_takes(server, judge, efforts, sent):
    def openai(request):
        if request.get("reasoning_effort") not in (None, *efforts):
            return error(400, "Unsupported value.", param="reasoning_effort")
        return openai_reasoning(request)

    server.misbehave = openai
    judge_one(judge)

    assert judge_all(judge, rows(1))[0].usage.requests == 1
    assert server.requests[-1].get("reasoning_effort") == sent


def test_a_model_that_thinks_without_saying_so_is_paid_twice_only_once(server):
    server.misbehave = lambda request: (
        completion("", finish_reason="length") if request["max_tokens"] < 2000 else None
    )

    judged = judge_all(llm_judge(server.endpoint(concurrency=1)), rows(3))

    assert [each.usage.requests for each in judged] == [2, 1, 1]


def test_an_allowance_that_overflows_the_context_is_left_to_the_server(server):
    def vllm(request):
        if request.get("max_tokens", 0) + len(prompt_of(request)) // 4 > 8192:
            return error(400, "This model's maximum context length is 8192 tokens.")
        return completion(answer("yes", "no"), extra={"reasoning": "Hmm."})

    server.misbehave = vllm

    judged = judge_all(llm_judge(server.endpoint(concurrency=1)), rows(3))

    assert [(verdicts(each), each.usage.requests) for each in judged] == [
        (["yes", "no"], n) for n in (1, 2, 1)
    ]


def test_an_unexplained_rejection_is_blamed_on_the_switches_before_the_format(server, judge):
    server.script = [completion(answer("yes", "no"), extra={"reasoning": "Hmm."})]
    server.misbehave = lambda request: Response(400, b"Bad Request") if "thinking" in request else None

    judge_one(judge)

    assert verdicts(judge_all(judge, rows(1))[0]) == ["yes", "no"]
    assert reply_format(server.requests[-1]) == "json_schema"


def test_a_model_that_must_think_is_left_to(server):
    def always_thinks(request):
        for name in {"thinking", "enable_thinking"} & set(request):
            return error(400, f"Unrecognized request argument supplied: {name}")
        return completion(f"<think>Hmm.</think>{answer('yes', 'no')}")

    server.misbehave = always_thinks

    judged = judge_all(llm_judge(server.endpoint(concurrency=1)), rows(3))

    assert [verdicts(each) for each in judged] == [["yes", "no"]] * 3
    assert [each.usage.requests for each in judged] == [1, 3, 1]


def test_a_model_that_skips_items_is_held_to_their_number(server):
    def skips(request):
        return None if "minItems" in json.dumps(request["response_format"]) else completion(answer("yes"))

    server.misbehave = skips

    judged = judge_all(llm_judge(server.endpoint(concurrency=1)), rows(2))

    assert [verdicts(each) for each in judged] == [["yes", "no"]] * 2
    assert [each.usage.requests for each in judged] == [2, 1]


def test_ollama_gets_a_temperature_and_the_limit_that_it_knows(server, judge):
    judge_one(judge)

    assert set(server.requests[0]) == {"model", "temperature", "max_tokens", "response_format", "messages"}
    assert server.requests[0]["temperature"] == 0


@pytest.mark.parametrize("tokens_read", [4096, 2050, 2051])
def test_a_prompt_that_ollama_silently_cut_is_not_judged(server, judge, tokens_read):
    server.misbehave = lambda request: completion(answer("yes", "no"), prompt_tokens=tokens_read)

    long = judge_one(judge, Case("Search crashes. " * 1500, PAIR.tags))

    assert verdicts(long) == [None, None]
    assert "OLLAMA_CONTEXT_LENGTH" in long.judgements[0].error
    assert verdicts(judge_one(judge)) == ["yes", "no"]
