import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faithfulness.errors import UserError
from faithfulness.files.tag_cells import distinct_tags, join_tags, parse_tags
from faithfulness.text import tag_key

TRICKY = st.text("ab7 ,，、;|\n\t\\\"'“”[]{}()-*:") | st.text(max_size=30)


@pytest.mark.parametrize(
    "text",
    [
        *(f"导出{separator}BUG" for separator in [",", " ， ", "、", ";", "；", "|", "\r\n", "\t", ",,"]),
        '["导出", "BUG"]',
        '["\\u5bfc\\u51fa", null, "BUG"]',
        "['导出', 'BUG',]",
        "['导出' 'BUG']",
        "('导出', 'BUG')",
        "[导出, BUG]",
        "{导出,BUG}",
        "【“导出”，“BUG”】",
        '"导出", "BUG"',
        "- 导出\n- BUG",
        '[{"name": "导出", "score": 0.9}, {"name": "BUG"}]',
        '{"module": "导出", "types": ["BUG"]}',
        '{"tags": ["导出", "BUG"], "reason": "It fails"}',
        '{"导出": true, "登录": false, "BUG": 0.9}',
        "导出, BUG, bug, ＢＵＧ, 导 出",
    ],
)
def test_tags_are_read_however_they_are_typed(text):
    assert parse_tags(text) == ("导出", "BUG")


@pytest.mark.parametrize(
    "tag", ["Billing/Refunds", "007", "null", "NA", "[iOS] crash [old]", "Won't fix", "(none)"]
)
def test_one_tag_stays_as_written(tag):
    assert parse_tags(tag) == (tag,)


@pytest.mark.parametrize("text", ["", " , ", "[]", "[ ]", "{}"])
def test_no_tags(text):
    assert parse_tags(text) == ()


def test_a_known_tag_keeps_its_separator():
    known = {tag_key("Login, signup"), tag_key("Login")}
    assert parse_tags("BUG, login，Signup, Speed", known) == ("BUG", "login，Signup", "Speed")
    assert parse_tags(join_tags(["Login", "signup"]), known) == ("Login", "signup")


def test_python_escapes_are_undone():
    assert parse_tags(repr(['it\'s "x"', "a\xa0b", "c\\d"])) == ('it\'s "x"', "a\xa0b", "c\\d")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",".join(map(str, range(51))), "more than 50 tags"),
        ("x" * 201, "longer than 200"),
        ("a," * 20_000, "32,767"),
        ("[" * 21 + "]" * 21, "nested"),
        ("[" * 30_000, "nested"),
    ],
    ids=range(5),
)
def test_limits(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_tags(text)


@settings(max_examples=400)
@given(st.lists(TRICKY, max_size=4))
def test_joined_tags_read_back(names):
    tags = distinct_tags(names)
    assert parse_tags(join_tags(tags)) == tags
