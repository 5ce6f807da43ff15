from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from faithfulness.domain import Case, CompleteReview, Example, Tag
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge
from faithfulness.judges.local.paraphrases import EXAMPLES_A_TAG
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
    [(CRASH, "Camera", "no"), (CRASH, "Refunds", "yes"), (PRICE, "价格", "no"), (PRICE, "夜间模式", "yes")],
)
def test_one_override_carries_over_to_a_paraphrase(embed, demo, in_a_run, texts, name, verdict):
    (reviewed, paraphrase), tag = texts, Tag(name)
    before = (
        LocalJudge(embed, [tag, *demo.tags.values()], demo.cases)
        if in_a_run
        else LocalJudge(embed, [tag], [])
    )
    after = judgement(
        before.learn(Teaching(examples=[Example(7, reviewed, tag, verdict, override=True)])), paraphrase, tag
    )
    assert judgement(before, paraphrase, tag).verdict != verdict
    assert (after.verdict, after.examples, after.unsure) == (verdict, (7,), False)
    assert reviewed in after.reason


def test_an_override_leaves_unlike_feedback_alone(embed):
    tag = Tag("Pricing")
    judge = LocalJudge(embed, [tag], []).learn(
        Teaching(examples=[Example(1, CRASH[0], tag, "yes", override=True)])
    )
    found = judgement(judge, "The fonts in the reader are lovely.", tag)
    assert found.examples == ()
    assert found.verdict == "no" or found.cannot_tell


@pytest.mark.parametrize("row", [0, 1, 50, 200])
def test_a_feedback_never_learns_from_its_own_reviews(demo, row):
    case = demo.cases[row]
    respelled = replace(case, feedback=f" {case.feedback.upper()}")
    own = [example for example in demo.examples if example.feedback == case.feedback]
    others = [example for example in demo.examples if example not in own]
    lacking = next(tag for tag in demo.tags.values() if tag not in case.tags)
    added = Example(9_999, case.feedback, lacking, "yes", added=True)
    unreviewed = demo.judge.learn(Teaching(examples=others))
    reviewed = [
        demo.judge.learn(Teaching(examples=others + reviews))
        for reviews in (own, [*map(flipped, own)], [*own, added])
    ]
    for judge in reviewed:
        assert judgements(judge, [case]) == judgements(unreviewed, [case])
        assert judgements(judge, [respelled]) == judgements(reviewed[0], [respelled])


def test_reviews_improve_the_ranking_even_when_some_are_wrong(demo):
    right = [example.verdict == "yes" for example in demo.examples]
    noisy = [flipped(example) if example.id % 10 == 0 else example for example in demo.examples]
    untaught, misled, taught = (
        roc_auc_score(right, flat(demo.judge.learn(Teaching(examples=examples)), demo.cases))
        for examples in ([], noisy, demo.examples)
    )
    assert 0.7 < untaught < misled < taught


def test_it_learns_that_a_tag_is_wrong_beside_one_tag_and_right_beside_another(embed, demo):
    tag, bad, good = Tag("Team Falcon"), Tag("A", "first"), Tag("B", "second")
    cases = [Case(case.feedback, (tag, (bad, good)[n % 2])) for n, case in enumerate(demo.cases[:120])]
    judge = LocalJudge(embed, [tag, bad, good], cases).learn(
        Teaching(
            examples=[
                Example(n, case.feedback, tag, "yes" if n % 2 else "no") for n, case in enumerate(cases[:40])
            ]
        )
    )
    found = [probabilities[0] for probabilities in judge.probabilities(cases[40:])]
    assert roc_auc_score([good in case.tags for case in cases[40:]], found) > 0.9


def test_marking_only_wrong_tags_does_not_turn_it_against_the_rest(demo):
    right = np.array([example.verdict == "yes" for example in demo.examples])
    judge = demo.judge.learn(
        Teaching(examples=[example for example in demo.examples if example.verdict == "no"])
    )
    accepted_before, accepted = ((flat(each, demo.cases)[right] > 0.5).mean() for each in (demo.judge, judge))
    assert accepted > 0.7 * accepted_before


def test_learning_replaces_the_examples_and_leaves_the_old_judge_as_it_was(demo):
    before = demo.judge.probabilities(demo.cases)
    taught = demo.judge.learn(Teaching(examples=demo.examples))
    with ThreadPoolExecutor(3) as pool:
        found = [
            *pool.map(
                lambda judge: judge.probabilities(demo.cases),
                [demo.judge, taught, taught.learn(Teaching(examples=[]))],
            )
        ]
    assert found[0] == found[2] == before != found[1]


def test_a_reason_quotes_no_other_feedback_than_its_listed_examples(demo):
    by_id = {example.id: example.feedback for example in demo.examples}
    judge, quoting = demo.judge.learn(Teaching(examples=demo.examples)), 0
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
        taught = judge.learn(Teaching(examples=[Example(1, CRASH[0], tag, "no", pinned=pinned), *newer]))
        assert (1 in judgement(taught, CRASH[1], tag).examples) == seen


def test_an_added_tag_is_suggested_for_a_paraphrase(embed, demo):
    obscure = Tag("Team Falcon")
    judge = LocalJudge(embed, [obscure, *demo.tags.values()], demo.cases)
    cases = [Case(PRICE[1], ())]
    assert obscure not in dict(judge.suggest(cases, limit=1)[0])
    taught = judge.learn(Teaching(examples=[Example(1, PRICE[0], obscure, "yes", added=True)]))
    assert dict(taught.suggest(cases, limit=2)[0])[obscure] > 0.5


def completely(case, right_tags, last_tag_id=99):
    verdicts = {tag: "yes" if tag in right_tags else "no" for tag in (*case.tags, *right_tags)}
    examples = [
        Example(0, case.feedback, tag, verdict, added=tag not in case.tags)
        for tag, verdict in verdicts.items()
    ]
    return examples, CompleteReview(case, tuple(right_tags), last_tag_id)


def taught_by(judge, reviews):
    examples = [example for several, _ in reviews for example in several]
    return judge.learn(Teaching(examples=examples, complete_reviews=[review for _, review in reviews]))


def test_complete_reviews_teach_which_tag_the_tagger_misses_and_which_it_does_not(demo):
    billing, question = demo.tags["Billing"], demo.tags["Question"]
    cases = [case for case in demo.cases if billing in case.tags and question not in case.tags]
    reviewed, unseen = cases[::2], cases[1::2]

    def chance(reviews):
        return taught_by(demo.judge, reviews).belonging(unseen)[:, demo.judge.tags.index(question)].mean()

    missed = chance([completely(case, [*case.tags, question]) for case in reviewed])
    absent = chance([completely(case, case.tags) for case in reviewed])
    listed_later = chance([completely(case, case.tags, question.id - 1) for case in reviewed])
    assert absent < listed_later < 0.5 < missed


def test_no_tag_of_a_feedback_rests_on_its_complete_review(demo):
    case, others = demo.cases[0], [completely(case, case.tags[:1]) for case in demo.cases[1:60]]
    unreviewed = taught_by(demo.judge, others).belonging([case])
    for right_tags in (case.tags, [demo.tags["Billing"], demo.tags["Praise"]], []):
        judge = taught_by(demo.judge, [*others, completely(case, right_tags)])
        assert judge.belonging([case]) == pytest.approx(unreviewed, abs=2e-4)


def test_the_taggers_confidence_counts_until_reviews_show_it_to_be_backwards(embed, demo):
    right = {(example.feedback, example.tag) for example in demo.examples if example.verdict == "yes"}
    cases = [
        replace(
            case, confidence={tag.name: 0.5 if (case.feedback, tag) in right else 0.9 for tag in case.tags}
        )
        for case in demo.cases
    ]
    judge = LocalJudge(embed, demo.judge.tags, cases)
    tag = cases[0].tags[0]
    pair = [
        Case("The feed is in a strange order.", (tag,), confidence={tag.name: given}) for given in (0.5, 0.9)
    ]
    doubtful, confident = flat(judge, pair)
    assert doubtful < confident
    doubtful, confident = flat(judge.learn(Teaching(examples=demo.examples)), pair)
    assert doubtful > confident
