"""Quotes, spending limits, and runs against a server that misbehaves."""

import math

import pytest

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.errors import JudgeError
from faithfulness.runs import choosing, costs, importing, judging, status
from faithfulness.runs.judging import Order
from faithfulness.store import runs
from tests.model_server import NO_QUOTA, error, feedback_of
from tests.support import chosen, imported, judge_again, judged, query, review, rows_of, wait_until

ROWS = rows_of(*((f"feedback {number}", "BUG" if number % 2 else "Editor") for number in range(60)))


def quoted_requests(project, name=None, again=None):
    order = Order(chosen("llm"), again)
    return importing.quote(project, ROWS, order, name=name, question=DEFAULT_QUESTION).usage.requests


def dollars_spent(run):
    return costs.spent(run, chosen("llm")).dollars


def test_a_quote_counts_only_what_would_be_sent(project, model):
    assert quoted_requests(project) == 60 + 2
    judged(project, ROWS, name="week", limit=20)
    assert quoted_requests(project) == quoted_requests(project, "another") == 40

    run = judged(project, ROWS)
    assert quoted_requests(project) == quoted_requests(project, "another") == 0
    assert quoted_requests(project, again="all") == 0

    review(project, "It crashes", "BUG", "yes")
    assert (quoted_requests(project), quoted_requests(project, again="all")) == (0, 30)
    model.requests.clear()
    judge_again(project, run, "all")
    assert len(model.requests) == 30


def test_a_spending_limit_holds_across_resumes_until_it_is_raised(project, model, monkeypatch):
    monkeypatch.setenv("FAITHFULNESS_PRICE", "100, 10")
    run = judged(project, ROWS, max_cost=1)
    assert 0.8 < dollars_spent(run) <= 1
    assert "spending limit of $1" in run.stopped_because

    monkeypatch.delenv("FAITHFULNESS_PRICE")
    sent = len(model.requests)
    assert judged(project, ROWS).usage.requests == len(model.requests) == sent

    assert 1 < dollars_spent(judged(project, ROWS, max_cost=1.5)) <= 1.5
    run = judged(project, ROWS, max_cost=math.inf)
    assert (status.of_run(project, run.id).state, run.max_cost, len(model.verdict_requests)) == (
        "done",
        None,
        60,
    )


def test_a_limit_without_a_price_is_refused_before_anything_is_sent(project, model):
    with pytest.raises(JudgeError, match="FAITHFULNESS_PRICE"):
        judged(project, ROWS, max_cost=1)
    assert (model.requests, query(project, "SELECT * FROM runs")) == ([], [])


def test_one_models_price_is_not_anothers(workspace, model):
    choosing.save(workspace, chosen("llm", price=(1.0, 2.0)))

    assert choosing.for_script(workspace, "llm").price == (1.0, 2.0)
    assert choosing.for_script(workspace, "llm", "another").price is None


def test_a_pause_gives_up_on_a_hung_request_and_counts_it(project, model, monkeypatch):
    monkeypatch.setattr(judging, "PAUSE_SECONDS", 0.1)
    model.delay = lambda request: 3600 if feedback_of(request) else 0
    run = imported(project, ROWS, "week", "llm")
    judging.start(project, run.id, Order(chosen("llm", concurrency=2)))
    wait_until(lambda: len(model.verdict_requests) == 2)

    judging.pause(project, run.id)

    wait_until(lambda: status.of_run(project, run.id).state == "paused")
    run = project.read(runs.existing, run.id)
    assert (run.usage.requests, run.stopped_because) == (len(model.requests), "")


def test_rows_that_are_always_rejected_do_not_keep_a_run_from_resuming(project, model):
    rejected = {row.feedback for row in ROWS[:40]}

    def misbehave(request, later=None):
        if feedback_of(request) in rejected:
            return error(400, "Bad text")
        return later if feedback_of(request).startswith("feedback 5") else None

    model.misbehave = lambda request: misbehave(request, NO_QUOTA)
    assert "quota" in judged(project, ROWS).stopped_because

    model.misbehave = misbehave
    run = judged(project, ROWS)

    counts = status.of_run(project, run.id).counts
    assert (counts.due, counts.unjudged, run.usage.requests) == (0, 40, len(model.requests))
