"""Endpoints that cannot be used, and the key."""

import logging
import traceback
from dataclasses import replace

import pytest

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.judges.llm import check_connection, list_models
from tests.judges.llm.support import answer, judge_all, judge_one, llm_judge, rows, verdicts
from tests.model_server import HANG_UP, NO_QUOTA, ModelServer, Response, completion, error, feedback_of

KEY = "sk-test-0123456789"

HOPELESS = {
    "no quota": (NO_QUOTA, "Add credit"),
    "no balance": (error(402, "Insufficient Balance"), "Add credit"),
    "arrears": (error(400, "Access denied", code="Arrearage"), "Add credit"),
    "no key": (error(401, "Unauthorized"), "needs an API key"),
    "unknown model": (error(404, "model 'scripted' not found"), "no model named scripted"),
    "unknown model as a 400": (error(400, "Model Not Exist"), "no model named scripted"),
    "unknown deployment": (error(404, "Missing", code="DeploymentNotFound"), "no model named scripted"),
    "wrong path": (Response(404, b"404 page not found"), "most end in /v1"),
    "forbidden": (error(403, "Region not supported."), "Region not supported"),
    "an error inside a 200": (Response(200, {"error": {"code": 402, "message": "Spent"}}), "Add credit"),
    "a day's wait": (error(429, "Slow down", headers={"Retry-After": 86400}), "1440 minutes"),
    "a distant date": (
        error(503, "Down", headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
        "minutes",
    ),
}


@pytest.mark.parametrize("name", HOPELESS)
def test_a_hopeless_endpoint_stops_the_run_at_once_with_the_remedy(server, judge, name):
    response, remedy = HOPELESS[name]
    server.misbehave = lambda request: response

    with pytest.raises(JudgeError, match=remedy):
        judge_all(judge, rows(100))
    assert len(server.requests) <= 8 + 8  # After a 403, a made-up row is tried.

    with pytest.raises(JudgeError, match=remedy):
        check_connection(server.endpoint())


def test_a_server_that_is_gone_stops_the_run():
    with ModelServer() as server:
        judge = llm_judge(server.endpoint())
        judge_one(judge)

    with pytest.raises(JudgeError, match="Could not connect"):
        judge_all(judge, rows(3))
    with pytest.raises(JudgeError, match="Could not connect"):
        check_connection(server.endpoint())


@pytest.mark.parametrize(
    "setback",
    [
        error(429, "Slow down"),
        error(429, "Slow down", headers={"Retry-After": "0.01"}),
        error(429, "See error-code#token-limit", code="insufficient_quota"),
        error(500, "Oops"),
        Response(502, b"<html>Bad gateway</html>"),
        Response(200, {"error": {"code": 429, "message": "Slow down"}}),
        HANG_UP,
    ],
)
def test_a_passing_failure_is_retried_and_counted(server, judge, setback):
    server.script = [setback] * 3

    judged = judge_one(judge)

    assert (verdicts(judged), judged.usage.requests) == (["yes", "no"], 4)


def test_a_server_that_fails_every_row_stops_the_run(server, judge):
    server.misbehave = lambda request: error(500, "Out of memory")
    assert "Out of memory" in judge_one(judge).judgements[0].error

    with pytest.raises(JudgeError, match="Out of memory"):
        judge_all(judge, rows(1000))
    assert len(server.requests) < 200


def test_a_server_that_never_answers_leaves_the_row_unjudged(server, monkeypatch):
    monkeypatch.setattr("faithfulness.judges.llm.model.ANSWER_SECONDS", 0.05)
    server.delay = 3600

    judged = judge_one(llm_judge(server.endpoint()))

    assert "No answer came" in judged.judgements[0].error
    assert judged.usage.requests == 2


def test_an_error_that_quotes_the_feedback_does_not_stop_the_run(server, judge):
    server.misbehave = lambda request: error(422, "Bad input: it says insufficient balance")

    assert verdicts(judge_one(judge)) == [None, None]


def test_a_rate_limit_that_never_lifts_stops_the_run(server, judge):
    server.misbehave = lambda request: error(429, "Slow down")

    with pytest.raises(JudgeError, match=r"request rate.*Slow down"):
        judge_one(judge)


def test_the_connection_test_judges_a_row(server):
    check_connection(server.endpoint())
    assert len(server.requests) == 1

    server.misbehave = lambda request: completion("Hello!")
    with pytest.raises(JudgeError, match="could not be read"):
        check_connection(server.endpoint())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"base_url": ""}, "must be a URL"),
        ({"base_url": "127.0.0.1/v1"}, "must be a URL"),
        ({"base_url": "http://127.0.0.1:port"}, "must be a URL"),
        ({"base_url": "http://127.0.0.1:99999"}, "must be a URL"),
        ({"model": " "}, "No model"),
        ({"api_key": "sk-…abc"}, "Copy it again"),
        ({"concurrency": 0}, "at least 1"),
    ],
)
def test_bad_settings_are_refused_before_any_request(server, change, cause):
    with pytest.raises(JudgeError, match=cause):
        llm_judge(replace(server.endpoint(), **change))


def test_a_wrong_key_is_named_but_never_shown(server, caplog):
    caplog.set_level(logging.DEBUG)
    server.key = "the-right-key"
    judge = llm_judge(Endpoint(server.base_url, "scripted", KEY))

    with pytest.raises(JudgeError, match="refused the API key") as raised:
        judge_one(judge)

    assert len(server.requests) == 1
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text + repr(vars(judge))


@pytest.mark.parametrize(
    "echo",
    [
        error(400, f"Bad {KEY}"),
        Response(500, KEY.encode()),
        completion(answer("yes").replace("Because", KEY)),
    ],
)
def test_an_echoed_key_is_never_kept(server, echo):
    server.key = KEY
    server.misbehave = lambda request: echo

    judged = repr(judge_one(llm_judge(server.endpoint())))

    assert "[key]" in judged
    assert KEY not in judged


def test_a_redirect_is_not_followed(server):
    server.key = KEY
    with ModelServer() as other:
        server.script = [Response(307, b"", {"Location": f"{other.base_url}/chat/completions"})]

        with pytest.raises(JudgeError, match="redirects"):
            judge_one(llm_judge(server.endpoint()))
        assert not other.requests


@pytest.mark.parametrize("key", ["", KEY])
def test_nothing_from_the_environment_is_sent_or_obeyed(server, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Secret: ambient")
    with ModelServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.base_url)
        monkeypatch.setenv("http_proxy", other.base_url)
        monkeypatch.setenv("no_proxy", "")

        assert verdicts(judge_one(llm_judge(Endpoint(server.base_url, "scripted", key)))) == [
            "yes",
            "no",
        ]

    assert "ambient" not in str(server.headers)
    assert server.headers[0].get("authorization") == (f"Bearer {key}" if key else None)


@pytest.mark.parametrize(
    "refusal",
    [error(400, "Bad text"), error(403, "Your input was flagged", code=403), Response(403, b"Blocked")],
)
def test_any_number_of_rows_that_the_server_will_not_take_stops_nothing(server, judge, refusal):
    bad = {case.feedback for case in rows(40)}
    server.misbehave = lambda request: refusal if feedback_of(request) in bad else None

    judged = judge_all(judge, rows(50))

    assert [verdicts(each) for each in judged] == [[None, None]] * 40 + [["yes", "no"]] * 10


def test_a_model_that_is_never_readable_is_not_paid_for_every_row(server, judge):
    server.misbehave = lambda request: completion("Hello!")

    with pytest.raises(JudgeError, match="could not be read"):
        judge_all(judge, rows(1000))
    assert len(server.requests) < 150


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 502, "message": "Upstream is down"}},
        {"error": "Upstream is down"},
        {"choices": [{"finish_reason": "error", "error": {"message": "Upstream is down"}}]},
    ],
)
def test_an_error_inside_a_200_is_shown(server, judge, body):
    server.misbehave = lambda request: Response(200, body)

    assert "Upstream is down" in judge_one(judge).judgements[0].error


def test_an_addresss_query_stays_at_its_end(server):
    judge_one(llm_judge(Endpoint(f"{server.base_url}/?api-version=preview", "scripted")))

    assert server.paths == ["/v1/chat/completions?api-version=preview"]


def test_the_server_lists_its_models(server):
    server.key = KEY
    assert list_models(replace(server.endpoint(), model="")) == ["another", "scripted"]

    with pytest.raises(JudgeError, match="needs an API key"):
        list_models(Endpoint(server.base_url, ""))
