"""Many cases at once."""

import signal
import subprocess
import sys
import threading

import pytest

from faithfulness.domain import Case
from faithfulness.errors import JudgeError
from faithfulness.judges.spending import Spending
from tests.judges.llm.support import CASE, PAIR, judge_all, judge_one, llm_judge, rows, verdicts
from tests.model_server import NO_QUOTA, error, feedback_of

FOREVER = 3600


def test_the_allowed_concurrency_is_kept_full_and_never_passed(server):
    together = threading.Barrier(5, timeout=30)

    def wait_for_the_others(request):
        together.wait()

    server.misbehave = wait_for_the_others

    judged = judge_all(llm_judge(server.endpoint(concurrency=5)), rows(40))

    assert [each.case.id for each in judged] == list(range(40))
    assert (server.most_in_flight, len(server.requests)) == (5, 40)


def test_cases_are_drawn_lazily_and_begun_only_as_results_are_taken(server):
    cases = rows(100_000)
    results = llm_judge(server.endpoint(concurrency=4)).judge(cases)

    next(filter(None, results))
    judge_all(llm_judge(server.endpoint(concurrency=1)), [Case("Meanwhile", PAIR.tags)])

    assert next(cases).id == 8
    assert len(server.requests) <= 4 + 1


def test_one_slow_request_holds_up_no_other(server):
    server.delay = lambda request: FOREVER if feedback_of(request).endswith(" 0") else 0
    results = llm_judge(server.endpoint(concurrency=2)).judge(rows(30))

    finished = []
    while len(finished) < 29:
        finished += [each.case.id for each in next(results)]
    results.close()

    assert finished == list(range(1, 30))


def test_closing_frees_the_judge_for_other_work(server):
    server.delay = lambda request: 0 if feedback_of(request) else FOREVER
    judge = llm_judge(server.endpoint(concurrency=2))
    results = judge.judge([CASE, PAIR])
    assert next(filter(None, results))[0].case == PAIR

    results.close()
    server.delay = 0

    assert verdicts(judge_one(judge, CASE)) == ["yes", "yes", "no"]


def test_ctrl_c_does_not_wait_for_the_server(server):
    arrived = threading.Event()
    server.misbehave = lambda request: arrived.set()
    server.delay = FOREVER
    script = f"""
import signal
from faithfulness.domain import Case, Endpoint, Tag
from tests.judges.llm.support import llm_judge
signal.signal(signal.SIGINT, signal.default_int_handler)
list(llm_judge(Endpoint({server.base_url!r}, "scripted")).judge([Case("Slow", (Tag("Search"),))]))
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as process:
        assert arrived.wait(120)
        process.send_signal(signal.SIGINT)

        assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")


def test_finished_results_come_before_the_error(server):
    server.misbehave = lambda request: NO_QUOTA if int(feedback_of(request).split()[-1]) >= 10 else None
    finished = []

    with pytest.raises(JudgeError):
        for batch in llm_judge(server.endpoint(concurrency=4)).judge(rows(100)):
            finished += [each.case.id for each in batch]

    assert sorted(finished) == list(range(10))


@pytest.mark.parametrize("status", [429, 503])
def test_the_concurrency_falls_under_overload_and_recovers(server, judge, status):
    server.delay = 0.01
    server.misbehave = lambda request: error(status, "Busy") if server.in_flight > 2 else None

    judged = judge_all(judge, rows(60))

    assert sum(verdicts(each) == ["yes", "no"] for each in judged) >= 58
    assert len(server.requests) < 2 * 60

    server.misbehave = lambda request: None
    server.delay, server.most_in_flight = 0.2, 0
    judge_all(judge, (Case(f"Later {number}", PAIR.tags) for number in range(80)))
    assert server.most_in_flight > 4


def test_a_caller_gets_the_turn_while_a_request_hangs_and_may_abandon_it(server):
    server.delay, spending = FOREVER, Spending()
    results = llm_judge(server.endpoint(), spending=spending).judge(rows(3))

    while len(server.requests) < 3:
        assert next(results) == []
    results.close()

    assert spending.used.requests == 3
    assert spending.used.input_tokens > 0


def test_judging_does_not_import_ragas(server):
    script = f"""
import sys
from faithfulness.domain import Endpoint
from tests.judges.llm.support import judge_one, llm_judge, verdicts
print(verdicts(judge_one(llm_judge(Endpoint({server.base_url!r}, "scripted")))), "ragas" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['yes', 'no'] False\n"
