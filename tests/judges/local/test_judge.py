from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge, encoded_texts
from faithfulness.judges.local.likeness import Text
from faithfulness.judges.local.reference import Reference
from faithfulness.judges.local.tag_list import mention
from faithfulness.limits import CELL_CHARACTERS
from tests.judges.local.support import judgements


def test_verdicts_agree_with_their_probabilities(demo):
    judge = demo.judge.learn(Teaching(examples=demo.examples[:100]))
    found = judgements(judge, demo.cases)
    assert [one.probability for one in found] == [p for row in judge.probabilities(demo.cases) for p in row]
    assert all((one.probability >= 0.5) == (one.verdict == "yes") for one in found)
    assert all(one.unsure for one in found if 0.4 < one.probability < 0.6)
    assert sum(one.unsure for one in found) < len(found) / 2


def test_cases_are_drawn_lazily(demo):
    assert next(demo.judge.judge(cycle(demo.cases)))[0].case == demo.cases[0]


def test_the_reference_rows_answer_about_a_row_as_if_they_lacked_that_row(embed, demo):
    feedback = [case.feedback for case in demo.cases[:100]]
    texts = [*map(Text.of, feedback, embed(feedback))]
    marks = np.array(
        [[tag in case.tags for tag in demo.tags.values()] for case in demo.cases[:100]], np.float32
    )
    whole, without = (
        Reference(texts[start:], marks[start:], marks[0], embed(list(demo.tags))) for start in (0, 1)
    )
    first, points = texts[:1], (texts[0].vector[None], np.array([0]))
    assert whole.shares(first) == pytest.approx(without.shares(first), abs=1e-3)
    assert whole.typicality(*points, first) == pytest.approx(without.typicality(*points, first), abs=1e-3)
    assert whole.wording(first) == pytest.approx(without.wording(first), abs=0.03)
    assert whole.familiarity(first) == pytest.approx(without.familiarity(first))


def test_suggestions_are_ranked_and_hold_the_missing_tag(demo):
    wrong = {example.feedback for example in demo.examples if example.verdict == "no"}
    cases = [case for case in demo.cases if case.feedback not in wrong and len(case.tags) == 2]
    suggestions = demo.judge.suggest([Case(case.feedback, case.tags[1:]) for case in cases], limit=3)
    for case, found in zip(cases, suggestions, strict=True):
        assert len(found) == 3
        assert case.tags[1] not in dict(found)
        assert [p for _, p in found] == sorted(dict(found).values(), reverse=True)
    assert (
        np.mean([case.tags[0] in dict(found) for case, found in zip(cases, suggestions, strict=True)]) > 0.7
    )


def test_nothing_to_judge_is_no_error(embed):
    judge = LocalJudge(embed, [], []).learn(Teaching(examples=[]))
    assert judge.probabilities([Case("No tags here.", ())]) == judge.suggest([Case("Nor here.", ())]) == [[]]
    assert list(judge.judge([])) == judge.suggest([]) == []


def test_erasure_can_name_every_text_embedded_for_a_feedback(embed):
    tag, asked = Tag("Search"), set()
    LocalJudge(lambda texts: asked.update(texts) or embed(texts), [tag], [])
    general = set(asked)
    feedback = (
        "搜索结果总是和关键词没有关系，翻了好几页都找不到。" * 3
        + "Also the filter resets whenever I go back."
    )
    cases = [Case(feedback, (tag,))]
    judge = LocalJudge(lambda texts: asked.update(texts) or embed(texts), [tag], cases)
    judge = judge.learn(Teaching(examples=[Example(1, feedback, tag, "yes")]))
    judgements(judge, cases)
    judge.suggest(cases)
    assert asked - general == set(encoded_texts(feedback)) > {feedback}


@settings(max_examples=25)
@given(st.lists(st.text(max_size=200), min_size=1, max_size=4), st.text(min_size=1, max_size=8))
def test_any_text_gets_a_verdict_and_a_reason(embed, texts, name):
    tag = Tag(name)
    cases = [Case(text, (tag,)) for text in texts]
    judge = LocalJudge(embed, [tag], cases[1:]).learn(Teaching(examples=[Example(1, texts[-1], tag, "no")]))
    assert all(one.verdict and one.reason and 0 < one.probability < 1 for one in judgements(judge, cases))


@settings(max_examples=25)
@given(st.text("ab 。.\n好", min_size=1, max_size=60), st.integers(1, CELL_CHARACTERS // 60))
def test_passages_lose_no_character_and_fit_the_encoder(unit, repeats):
    whole, *passages = encoded_texts(unit * repeats)
    assert all(len(passage) <= 200 for passage in passages or [" ".join(whole.split())])
    assert "".join("".join(passages or [whole]).split()) == "".join(whole.split())


@pytest.mark.parametrize(
    ("tag", "feedback", "expected"),
    [
        (Tag("crash"), "It CRASHES daily", "CRASHES"),
        (Tag("ad"), "Bad, please add more", ""),
        (Tag("BUG"), "又有bug了", "bug"),
        (Tag("Follow list", aliases=("关注列表",)), "iOS关注列表UI", "关注列表"),
        (Tag("C++"), "The C++ sample", "C++"),
    ],
)
def test_a_mention_is_a_whole_name(tag, feedback, expected):
    assert mention((tag.name, *tag.aliases), feedback) == expected
