"""What the judge reuses, previews, estimates and spends."""

from dataclasses import replace

import pytest

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import dollars_for
from faithfulness.judges.spending import Halted, Spending
from tests.judges.llm.support import (
    BUG,
    CASE,
    PAIR,
    DictMemory,
    answer,
    judge_all,
    judge_one,
    llm_judge,
    rows,
)
from tests.model_server import completion, prompt_of

PRICE = (1.0, 4.0)


def test_a_judgement_names_its_model(judge):
    assert {each.model for each in judge_one(judge).judgements} == {"scripted"}


def test_a_saved_reply_is_reused_only_for_the_same_model_and_prompt(server):
    memory, endpoint = DictMemory(), server.endpoint()
    first = judge_one(llm_judge(endpoint, memory=memory))
    memory.replies[first.exchange.key] = first.exchange.reply
    example = Example(1, "Search is slow.", PAIR.tags[0], "yes")

    again = judge_one(llm_judge(endpoint, memory=memory))
    other_model = judge_one(llm_judge(replace(endpoint, model="other"), memory=memory))
    other_examples = judge_one(llm_judge(endpoint, memory=memory, examples=[example]))

    assert again == replace(first, usage=Usage())
    assert other_model.usage.requests == other_examples.usage.requests == 1


def test_the_preview_is_the_prompt_that_is_sent(server):
    judge = llm_judge(server.endpoint(), examples=[Example(1, "打开就闪退", BUG, "yes")])
    assert "这条反馈的类型是「BUG」" in judge.preview(CASE)
    assert not server.requests

    judged = judge_one(judge, CASE)

    assert judge.preview(CASE) == judged.exchange.prompt == prompt_of(server.requests[-1])


def test_the_estimate_is_near_the_real_use_and_costs_nothing(server):
    def embed(texts):
        pytest.fail("An estimate must not load the encoder.")

    tags = (Tag("Search"), Tag("Praise"))
    cases = [Case(f"Search finds nothing for query {number}.", tags) for number in range(40)]
    examples = [Example(1, "Search is slow.", tags[0], "yes")]

    estimate = llm_judge(server.endpoint(), examples=examples, embed=embed).estimate(cases[:5], 40)
    assert not server.requests

    judge = llm_judge(server.endpoint(), examples=examples)
    real = sum((judged.usage for judged in judge_all(judge, cases)), Usage())
    assert estimate.requests == real.requests == len(server.requests) == 41
    # The scripted server does not count the schema.
    assert real.input_tokens < estimate.input_tokens < 1.6 * real.input_tokens
    assert judge.estimate(cases[:5], 40).requests == 40
    assert judge.estimate([], 0) == Usage()


def until_halted(server, spending, cases):
    finished = []
    with pytest.raises(Halted) as halt:
        for batch in llm_judge(server.endpoint(), spending=spending).judge(cases):
            finished += batch
    return finished, str(halt.value)


@pytest.mark.parametrize("tokens_read", [300, 9000])
def test_a_limit_is_never_passed_and_holds_across_resumes(server, tokens_read):
    server.misbehave = lambda request: completion(answer("yes", "no"), prompt_tokens=tokens_read)
    first = Spending(limit=0.03, price=PRICE)

    finished, why = until_halted(server, first, rows(1000))
    again, _why = until_halted(server, Spending(first.used, 0.03, PRICE), rows(1000))

    assert 0.02 < dollars_for(first.used, PRICE) <= 0.03
    assert first.used == sum((each.usage for each in finished), Usage())
    assert (len(finished), again) == (len(server.requests), [])
    assert "$0.03" in why


def test_a_halt_lets_what_is_out_finish_and_begins_nothing(server):
    spending = Spending()

    def halt_at_the_eighth(request):
        if len(server.requests) >= 8:
            spending.halt()

    server.misbehave, server.delay = halt_at_the_eighth, 0.1

    finished, _why = until_halted(server, spending, rows(100))

    assert len(finished) == len(server.requests) == spending.used.requests < 16
