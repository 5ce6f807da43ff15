from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.local import LocalJudge
from faithfulness.judges.local.learning import EXAMPLES_A_TAG
from faithfulness.text import shorten
from tests.judges.local.support import judgement, judgements

CRASH = "The app crashes every time I open the camera.", "Opening the camera always makes the app shut down."
PRICE = "会员太贵了，不值这个钱。", "会员价格太高，不划算。"


def flipped(example):
    return replace(
        example, verdict="no" if example.verdict == "yes" else "yes", override=not example.override
    )


def flat(judge, cases):
    return np.concatenate(judge.probabilities(cases))


@pytest.mark.parametrize("in_a_run", [False, True])
@pytest.mark.parametrize(
    ("texts", "name", "verdict"),
    [(CRASH, "Crash", "no"), (CRASH, "Refunds", "yes"), (PRICE, "价格", "no"), (PRICE, "夜间模式", "yes")],
)
def test_one_override_carries_over_to_a_paraphrase(embed, demo, in_a_run, texts, name, verdict):
    (reviewed, paraphrase), tag = texts, Tag(name)
    before = (
        LocalJudge(embed, [tag, *demo.tags.values()], demo.cases)
        if in_a_run
        else LocalJudge(embed, [tag], [])
    )
    after = judgement(before.learn([Example(7, reviewed, tag, verdict, override=True)]), paraphrase, tag)
    assert judgement(before, paraphrase, tag).verdict != verdict
    assert (after.verdict, after.examples, after.unsure) == (verdict, (7,), False)
    assert reviewed in after.reason


def test_an_override_leaves_unlike_feedback_alone(embed):
    tag = Tag("Pricing")
    judge = LocalJudge(embed, [tag], []).learn([Example(1, CRASH[0], tag, "yes", override=True)])
    found = judgement(judge, "The fonts in the reader are lovely.", tag)
    assert (found.verdict, found.examples) == ("no", ())


@pytest.mark.parametrize("row", [0, 1, 50, 200])
def test_a_feedback_never_learns_from_its_own_reviews(demo, row):
    case = demo.cases[row]
    respelled = replace(case, feedback=f" {case.feedback.upper()}")
    own = [example for example in demo.examples if example.feedback == case.feedback]
    others = [example for example in demo.examples if example not in own]
    lacking = next(tag for tag in demo.tags.values() if tag not in case.tags)
    added = Example(9_999, case.feedback, lacking, "yes", added=True)
    unreviewed = demo.judge.learn(others)
    reviewed = [demo.judge.learn(others + reviews) for reviews in (own, [*map(flipped, own)], [*own, added])]
    for judge in reviewed:
        assert judgements(judge, [case]) == judgements(unreviewed, [case])
        assert judgements(judge, [respelled]) == judgements(reviewed[0], [respelled])


def test_reviews_improve_the_ranking_even_when_some_are_wrong(demo):
    right = [example.verdict == "yes" for example in demo.examples]
    noisy = [flipped(example) if example.id % 10 == 0 else example for example in demo.examples]
    untaught, misled, taught = (
        roc_auc_score(right, flat(demo.judge.learn(examples), demo.cases))
        for examples in ([], noisy, demo.examples)
    )
    assert 0.7 < untaught < misled < taught


def test_it_learns_that_a_tag_is_wrong_beside_one_tag_and_right_beside_another(embed, demo):
    tag, bad, good = Tag("Team Falcon"), Tag("A", "first"), Tag("B", "second")
    cases = [Case(case.feedback, (tag, (bad, good)[n % 2])) for n, case in enumerate(demo.cases[:120])]
    judge = LocalJudge(embed, [tag, bad, good], cases).learn(
        [Example(n, case.feedback, tag, "yes" if n % 2 else "no") for n, case in enumerate(cases[:40])]
    )
    found = [probabilities[0] for probabilities in judge.probabilities(cases[40:])]
    assert roc_auc_score([good in case.tags for case in cases[40:]], found) > 0.9


def test_marking_only_wrong_tags_does_not_turn_it_against_the_rest(demo):
    right = np.array([example.verdict == "yes" for example in demo.examples])
    judge = demo.judge.learn([example for example in demo.examples if example.verdict == "no"])
    accepted_before, accepted = ((flat(each, demo.cases)[right] > 0.5).mean() for each in (demo.judge, judge))
    assert accepted > 0.7 * accepted_before


def test_learning_replaces_the_examples_and_leaves_the_old_judge_as_it_was(demo):
    before = demo.judge.probabilities(demo.cases)
    taught = demo.judge.learn(demo.examples)
    with ThreadPoolExecutor(3) as pool:
        found = [
            *pool.map(lambda judge: judge.probabilities(demo.cases), [demo.judge, taught, taught.learn([])])
        ]
    assert found[0] == found[2] == before != found[1]


def test_a_reason_quotes_no_other_feedback_than_its_listed_examples(demo):
    by_id = {example.id: example.feedback for example in demo.examples}
    judge, quoting = demo.judge.learn(demo.examples), 0
    starts = {shorten(case.feedback, 40).rstrip("…") for case in demo.cases}
    for case in demo.cases:
        for one in judgements(judge, [case]):
            allowed = " ".join(" ".join([case.feedback, *(by_id[id] for id in one.examples)]).split())
            quoted = [start for start in starts if f"“{start}" in one.reason or f"「{start}" in one.reason]
            assert all(start in allowed for start in quoted)
            quoting += any(start not in case.feedback for start in quoted)
    assert quoting > 20


def test_a_pinned_example_outlasts_any_number_of_newer_ones(embed):
    tag = Tag("Crash")
    judge = LocalJudge(embed, [tag], [])
    newer = [Example(2 + n, f"{n}", tag, "no") for n in range(EXAMPLES_A_TAG)]
    for pinned, seen in [(False, False), (True, True)]:
        taught = judge.learn([Example(1, CRASH[0], tag, "no", pinned=pinned), *newer])
        assert (1 in judgement(taught, CRASH[1], tag).examples) == seen


def test_an_added_tag_is_suggested_for_a_paraphrase(embed, demo):
    obscure = Tag("Team Falcon")
    judge = LocalJudge(embed, [obscure, *demo.tags.values()], demo.cases)
    cases = [Case(PRICE[1], ())]
    assert obscure not in dict(judge.suggest(cases, limit=1)[0])
    taught = judge.learn([Example(1, PRICE[0], obscure, "yes", added=True)])
    assert dict(taught.suggest(cases, limit=2)[0])[obscure] > 0.5
