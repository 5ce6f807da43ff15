"""The definitions, rivals and rules in a prompt, and what a tag's prompts use."""

from dataclasses import replace

import pytest

from faithfulness.domain import Case, Example, Rule, Tag
from faithfulness.judges.base import Teaching
from faithfulness.judges.llm.use import prompt_use
from tests.judges.llm.support import BUG, CASE, FEEDBACK, TAGS, judge_one, llm_judge
from tests.model_server import asked, completion, prompt_of

CARD = Tag("Card lost", definition="The card is gone.", aliases=("Lost",), id=11)
LIST = [
    *(Tag(f"Topic {id}", definition=f"Subject number {id}.", id=id) for id in range(20, 50)),
    Tag("Card stolen", definition="The card is gone by theft.", id=12),
    Tag("Refund", definition="Wants money returned.", id=13),
    CARD,
]


def test_step_two_gets_the_definition_word_for_word_whatever_the_statement_kept(server, judge):
    long = replace(BUG, definition="功能没有按设计工作。\n" * 300)
    server.script = [completion({"statements": [{"id": 1, "statement": "这是别的标签。"}]})]

    judge_one(judge, Case(FEEDBACK, (long,)))

    assert asked(server.requests[1])["items"][0]["definition"] == long.definition


def test_a_definition_that_the_statement_holds_is_not_sent_twice(server, judge):
    judge_one(judge, CASE)

    assert prompt_of(server.requests[1]).count(BUG.definition) == 1


def test_the_rivals_are_the_tags_nearest_to_the_feedback_and_to_its_own(server):
    judge_one(llm_judge(server.endpoint(), tags=LIST), Case("I want my money returned.", (CARD,)))

    rivals = asked(server.requests[1])["other_tags"]
    assert list(rivals)[:2] == ["Refund", "Card stolen"]
    assert rivals["Refund"] == "Wants money returned."
    assert sum(map(bool, rivals.values())) == 4 < len(rivals) < len(LIST) - 1


@pytest.mark.parametrize(
    ("verdict", "named", "kept"),
    [
        ("no", "refund", "Refund"),
        ("no", "Made up", ""),
        ("no", "Lost", ""),
        ("no", None, ""),
        ("yes", "Refund", ""),
    ],
)
def test_a_better_tag_is_a_listed_one_in_place_of_a_wrong_one(server, verdict, named, kept):
    server.verdict, server.better = lambda feedback, tag: verdict, lambda feedback, tag: named

    [judgement] = judge_one(llm_judge(server.endpoint(), tags=LIST), Case("Pay me.", (CARD,))).judgements

    assert (judgement.verdict, judgement.better_tag) == (verdict, kept)


def test_a_prompt_holds_the_rules_of_its_tags_and_each_verdict_names_its_own(server):
    rules = [
        Rule("不顺手不算故障。", BUG.id, 1),
        Rule("反话按本意算。", None, 2),
        Rule("Not this one.", CARD.id, 3),
    ]

    judged = judge_one(llm_judge(server.endpoint(), tags=TAGS, rules=rules), CASE)

    assert '{"tag":"BUG","rule":"不顺手不算故障。"}\n{"rule":"反话按本意算。"}\n' in prompt_of(
        server.requests[1]
    )
    assert [each.rules for each in judged.judgements] == [(2,), (2,), (1, 2)]


def test_many_rules_keep_to_their_share_and_the_nearest_go_first(server):
    rules = [Rule("A card left in a taxi is lost.", CARD.id, 0)]
    rules += [
        Rule(f"Ruling number {id} concerns something else, at some length.", CARD.id, id)
        for id in range(1, 60)
    ]
    examples = [Example(1, "Gone.", CARD, "yes"), Example(2, "Broken.", CARD, "no")]

    judge = llm_judge(server.endpoint(), rules=rules, examples=examples)
    [judgement] = judge_one(judge, Case("I left it in a taxi.", (CARD,))).judgements

    assert (judgement.rules[0], judgement.examples) == (0, (1, 2))
    assert 5 < len(judgement.rules) < 15


def test_every_pin_is_shown_while_there_is_room_and_the_rest_are_named(server):
    pins = [
        Example(id, f"Pinned case {id}. " * 9, CARD, "yes", "A reason. " * 9, pinned=True) for id in range(30)
    ]
    case = Case("Pinned case 2, or nearly.", (CARD,))

    few = prompt_use(Teaching(LIST, pins[:4]), CARD, [case, replace(case, feedback=pins[0].feedback)])
    many = prompt_use(Teaching(LIST, pins), CARD, [case])

    assert (few.prompts, few.examples, few.crowded_pins) == (2, {0: 1, 1: 2, 2: 2, 3: 2}, set())
    assert many.crowded_pins == set(range(30)) - set(many.examples) != set()
    prompt = llm_judge(server.endpoint(), tags=LIST, examples=pins).preview(case)
    assert set(many.examples) == {id for id in range(30) if f"Pinned case {id}." in prompt}


def test_a_tag_without_rows_still_has_a_prompt():
    use = prompt_use(Teaching(LIST, rules=[Rule("Mislaid counts.", CARD.id, 5)]), CARD, [])

    assert (use.rules, use.crowded_rules) == ({5: 1}, set())
