import pytest
from hypothesis import given
from hypothesis import strategies as st

from faithfulness.domain import Tag, score
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.judges.statements import plain_statement
from faithfulness.text import fold, language_of, near_duplicates, shingles, tag_key


def test_case_width_and_spacing_make_no_difference():
    assert fold(" The APP\n crashes！") == fold("the app crashes!")
    assert tag_key("ＢＵＧ") == tag_key("bug") != tag_key("bugs")
    assert tag_key("关注 列表") == tag_key("关注列表")


@pytest.mark.parametrize(
    ("text", "language"),
    [("iPhone 上总是闪退", "zh"), ("The 草稿 page will not open", "en"), ("闪退", "zh"), ("👍", "en")],
)
def test_the_larger_share_decides_the_language(text, language):
    assert language_of(text) == language


@given(st.lists(st.sampled_from(["yes", "no", None])))
def test_a_score_is_the_supported_share_or_nothing(verdicts):
    if verdicts and all(verdicts):
        assert score(verdicts) * len(verdicts) == pytest.approx(verdicts.count("yes"))
    else:
        assert score(verdicts) is None


texts = st.lists(st.text("ab 闪退", min_size=1, max_size=8), max_size=8)


@given(texts, texts)
def test_finding_all_near_duplicates_equals_comparing_each_pair(left, right):
    expected = {
        (i, j)
        for i, a in enumerate(left)
        for j, b in enumerate(right)
        if near_duplicates(shingles(a), shingles(b))
    }
    assert set(near_duplicate_pairs(left, right)) == expected


def test_a_type_is_worded_as_a_type_in_the_feedbacks_language():
    tag = Tag("Improvement", "type", "Asks for a change.", aliases=("功能优化",))
    assert plain_statement(tag, "zh") == "这条反馈的类型是「功能优化」。"
    assert plain_statement(tag, "en") == "The feedback's type is “Improvement”: Asks for a change."
