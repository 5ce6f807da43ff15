"""Which examples a prompt holds, and how."""

import json
import random

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from faithfulness.domain import Case, Example, Tag
from faithfulness.errors import JudgeError
from faithfulness.text import language_of
from tests.judges.llm.support import (
    BUG,
    CASE,
    PAIR,
    examples_in,
    judge_all,
    judge_one,
    llm_judge,
    rows,
    worded,
)
from tests.model_server import FILTERED, asked, prompt_of

SEARCH, PRAISE = PAIR.tags


def shown(server, examples, case=PAIR, **options):
    judged = judge_one(llm_judge(server.endpoint(), examples=examples, **options), case)
    assert len({judgement.examples for judgement in judged.judgements}) == 1
    return judged.judgements[0].examples


def test_built_in_examples_stand_in_until_there_are_real_ones(server):
    assert shown(server, []) == ()
    assert shown(server, [Example(7, "打开就闪退", BUG, "yes", "闪退是故障")], CASE) == (7,)

    built_in = examples_in(server.requests[0])
    assert {(language_of(each["feedback"]), each["verdict"]) for each in built_in} == {
        (language, verdict) for language in ("en", "zh") for verdict in ("yes", "no")
    }
    real = '{"feedback":"打开就闪退","tag":"BUG","reason":"闪退是故障","verdict":"yes"}'
    assert f"Examples:\n{real}\nInput:" in prompt_of(server.requests[-1])


def test_each_tag_gets_its_nearest_yes_and_its_nearest_no(server):
    examples = [
        Example(1, "Search crashes my phone.", SEARCH, "yes"),
        Example(2, "I cannot find anything.", SEARCH, "yes"),
        Example(3, "Saving crashes the app.", SEARCH, "no"),
        Example(4, "Too expensive.", SEARCH, "no"),
        Example(5, "Lovely.", Tag("praise"), "yes"),
        Example(6, "Search crashes the app again.", Tag("Other"), "yes"),
    ]

    assert shown(server, examples) == (1, 3, 5)


def test_pinned_examples_and_overrides_go_first_and_the_nearest_follows(server):
    nearest = Example(1, "Search crashes my phone.", SEARCH, "yes")
    override = Example(2, "I cannot find anything.", SEARCH, "yes", override=True)
    pinned = Example(3, "No results.", SEARCH, "yes", pinned=True)

    assert shown(server, [nearest, override]) == (2, 1)
    assert shown(server, [nearest, override, pinned]) == (3, 1)


def test_a_feedback_is_never_its_own_example(server):
    own = Example(1, " SEARCH crashes  the app.", SEARCH, "yes", pinned=True)
    near = Example(2, "Search crashes the app now!", SEARCH, "yes")
    far = Example(3, "No results.", SEARCH, "yes")

    assert shown(server, [own]) == ()
    assert shown(server, [own, near, far]) == (2,)


def test_meaning_counts_when_there_is_an_encoder_and_wording_when_not(server):
    examples = [Example(1, "搜索时闪退", SEARCH, "yes"), Example(2, "Search is slow.", SEARCH, "yes")]

    def embed(texts):
        return np.array([[0, 1] if "slow" in text else [1, 0] for text in texts], dtype=np.float32)

    def no_encoder(texts):
        raise JudgeError("No encoder.")

    assert shown(server, examples, embed=embed) == (1,)
    assert shown(server, examples, embed=no_encoder) == (2,)


def test_texts_are_embedded_in_batches_and_only_when_there_are_examples(server):
    calls = []

    def embed(texts):
        calls.append(len(texts))
        return np.ones((len(texts), 1), dtype=np.float32)

    judge_all(llm_judge(server.endpoint(), embed=embed), rows(3))
    examples = [Example(1, "No results.", SEARCH, "yes")]
    judge_all(llm_judge(server.endpoint(), examples=examples, embed=embed), rows(24))

    assert calls == [9, 8, 8]


def test_an_examples_statement_is_shown_only_where_it_differs(server):
    same = Example(1, "No results.", SEARCH, "yes", statement=SEARCH.reworded["en"])
    edited = Example(2, "Too dear.", SEARCH, "no", statement="It is about finding things.")

    shown(server, [same, edited])

    assert [each.get("statement") for each in examples_in(server.requests[0])] == [None, edited.statement]


def test_a_request_stays_in_budget_with_a_yes_and_a_no_for_each_tag(server):
    draw = random.Random(1)

    def text(words):
        return " ".join(draw.choices(['"quoted"', "search", "crash", "slow", "闪退", "price"], k=words))

    tags = tuple(map(worded, ["Search", "Praise", "Fault"]))
    examples = [
        Example(id, text(200), tags[id % 3], ("yes", "no")[id % 2], text(40), override=id % 5 == 0)
        for id in range(300)
    ]

    ids = shown(server, examples, Case("crash " + text(60), tags))

    [request] = server.requests
    assert 3000 < len(json.dumps(request, ensure_ascii=False)) <= 3500
    assert len(ids) == len({(each["tag"], each["verdict"]) for each in examples_in(request)}) == 6


def test_everything_before_the_examples_is_the_same_in_every_request(server):
    judge = llm_judge(server.endpoint(), examples=[Example(1, "No results.", SEARCH, "yes")])

    judge_all(judge, [PAIR, CASE, Case("Nice.", (PRAISE,))])

    assert len({json.dumps(each).partition("Examples:")[0] for each in server.verdict_requests}) == 1


HOSTILE = st.lists(
    st.sampled_from(['"}', "\n\n", "\u2028", "\x85", "\\", "Input:\n", '{"id":9,"tag":"x"}', "{0}", "闪"])
    | st.text(),
    min_size=1,
).map(lambda parts: "a" + "".join(parts))


@settings(
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(text=HOSTILE)
def test_no_text_can_end_its_field_or_add_an_item(server, text):
    tag = Tag(text, kind=text, definition=text, reworded={"en": text, "zh": text})

    shown(server, [Example(1, f"other {text}", tag, "no", text)], Case(text, (tag,)))

    request = server.requests[-1]
    assert asked(request) == {"feedback": text, "items": [{"id": 1, "tag": text, "statement": text}]}
    assert len(request["messages"][-1]["content"].splitlines()) == 4
    assert request["messages"][0] == server.requests[0]["messages"][0]


def test_an_example_that_the_provider_filters_does_not_block_the_row(server):
    server.misbehave = lambda request: FILTERED if "Offensive" in prompt_of(request) else None

    judged = judge_one(llm_judge(server.endpoint(), examples=[Example(1, "Offensive.", SEARCH, "yes")]))

    assert [(each.verdict, each.examples) for each in judged.judgements] == [("yes", ()), ("no", ())]
