"""Finding the header, and the columns that matter, by name and by content."""

import json

import pytest

from faithfulness.domain import PredictedTag, Tag
from faithfulness.errors import UserError
from faithfulness.files import summary
from faithfulness.files.hierarchy import placed
from faithfulness.files.rows import UnclearColumns
from faithfulness.text import tag_key
from tests.files.test_answers import KNOWN
from tests.files.test_rows import pairs, read

OWN = "A7,Mail,It closes when I sync.,Crash\nA8,Comment,Please add a night look.,Topics\nA9,Chat,Too slow,Sync\n"


@pytest.mark.parametrize(
    ("top", "last"),
    [
        ("Ticket,Via,Their words,Filed as\n", "Filed as"),
        ("From,2026-11-01,To,2026-11-07\nTicket,Via,Their words,Filed as\n", "Filed as"),
        ("Week 44\nOwner,Support,Draft\n\nTicket,Via,Their words,Filed as\n", "Filed as"),
        ("Ticket,Via,Their words,\n", "column 4"),
        ("Week 44\nTicket,Via,Their words\n", "column 4"),
    ],
)
def test_a_header_of_own_names_is_offered_and_naming_its_columns_works(top, last):
    with pytest.raises(UnclearColumns) as refusal:
        read(top + OWN)
    assert refusal.value.outline.columns == ("Ticket", "Via", "Their words", last)
    file = read(top + OWN, feedback="Their words", tags=[last])
    assert [row.tags for row in file.rows] == [("Crash",), ("Topics",), ("Sync",)]


def test_short_rows_with_familiar_words_are_not_the_header():
    with pytest.raises(UnclearColumns, match="Via, Words, Filed"):
        read("Via,Words,Filed\nChat,Slow,Sync\nReview,Ugly,Themes\nMail,Dies,Crash")


def test_the_headers_line_can_be_chosen():
    text = "text,tags\nfeedback,label\nSlow,Sync\n"
    assert read(text, header_line=2).skipped == (1,)
    assert len(read(text, header_line=0).rows) == 3
    with pytest.raises(UnclearColumns, match="Line 9 is empty"):
        read(text, header_line=9)


def test_what_was_done_is_said():
    file = read(
        "Week 3\n\nid,text,tag,confidence\n1,Slow,A,0.9\nid,text,tag,confidence\n1,Slow,B,0.6\n2,Dies,[B,\n"
    )
    assert (
        summary.columns_used(file) == "Feedback: text · Tags: tag · Tagger's confidence: confidence · Id: id"
    )
    skipped, merged = summary.lines_changed(file)
    assert (skipped[-5:], merged[:12]) == ("1, 5.", "Merged 1 row")
    assert summary.unreadable(file).endswith("line 7.")
    assert file.rows[0].predictions == (PredictedTag("A", 0.9), PredictedTag("B", 0.6))


def test_a_users_stars_and_reasons_are_not_the_taggers():
    file = read("text,tags,score,refund reason,reasoning\nSlow,Sync,1,Price,It lags\nDies,Crash,5,,")
    assert [row.predictions for row in file.rows] == [(PredictedTag("Sync", None, "It lags"),), ()]


@pytest.mark.parametrize(
    "header", ["title,body", "Summary,Description", "标题,反馈内容", "Review Title,Review Text"]
)
def test_a_title_and_a_body_are_one_feedback(header):
    text = header + ",tags\nNo sync,Since Monday,A\nNo sync,,A\n,Slow,A\nIt is so…,It is so slow,A"
    assert [row.feedback for row in read(text).rows] == [
        "No sync\nSince Monday",
        "No sync",
        "Slow",
        "It is so slow",
    ]
    assert read(text, feedback=header.split(",")[1]).rows[0].feedback == "Since Monday"


@pytest.mark.parametrize(
    "name", ["y_pred", "pred", "GPT-4o", "gpt4o_label", "llm_output", "output", "AI标签", "predicted_class"]
)
def test_a_prediction_wins_over_peoples_labels(name):
    file = read(f"text,label,{name}\nSlow,Sync,Crash\nDies,Crash,Crash\nLost,,Sync")
    assert (file.columns.tags, file.columns.by_people) == ((name,), ("label",))


@pytest.mark.parametrize("known", [(), KNOWN])
def test_two_opinions_without_a_telling_name_are_asked_about(known):
    with pytest.raises(UnclearColumns, match="label, v2"):
        read("text,label,v2\nSlow,Sync,Crash\nDies,Crash,Sync", known=known)


def test_an_output_that_shows_no_sign_of_tags_does_not_win():
    text = "text,tags,AI response,feature suggestion\nSlow,Sync,Thanks,A cache"
    assert read(text, known=KNOWN).columns.tags == ("tags",)
    with pytest.raises(UnclearColumns, match="tags, AI response"):
        read(text)


def test_a_users_name_is_not_their_feedback():
    with pytest.raises(UnclearColumns, match="No column of feedback"):
        read("user,words,tags\nu17,Slow,Sync")


def test_columns_of_listed_tags_add_up():
    file = read("text,where,type,os\nSlow,Sync,Crash,iOS\nLost,Search,Crash,iOS", known=KNOWN)
    assert file.columns.tags == ("where", "type")


def test_a_column_for_each_tag_may_hold_a_new_one_or_be_named():
    text = "text,paid,Sync,Widgets,Crash\nSlow,1,x,x,\nDies,0,,,x"
    expected = [("Slow", ("Sync", "Widgets")), ("Dies", ("Crash",))]
    assert pairs(read(text, known=KNOWN)) == pairs(read(text, tags=["Sync", "Widgets", "Crash"])) == expected


def test_a_field_inside_a_column_can_be_named():
    record = {"text": "Slow", "answer": {"tag": "Sync", "mood": "angry", "confidence": 0.7}}
    file = read(json.dumps(record), tags=["answer.mood"])
    assert file.rows[0].predictions == (PredictedTag("angry", 0.7),)


def test_only_a_filled_cell_is_a_complete_review():
    rows = read("text,gold,tags\nSlow,Sync; Crash,A\nHi,[],A\nDies,,A", reviews=["gold"]).rows
    assert [row.right_tags for row in rows] == [("Sync", "Crash"), (), None]


LEVELS = "反馈内容,一级分类,二级分类\n扣了两次钱,支付,其他\n光标乱跳,编辑器,其他\n想退钱,支付,退款\n说不清,其他,其他"


def listed(*tags):
    return {tag_key(name): tag for tag in tags for name in (tag.name, *tag.aliases)}


def test_one_name_under_two_parents_is_two_tags():
    rows = placed(read(LEVELS).rows, {})
    assert [row.tags for row in rows] == [
        ("支付", "支付/其他"),
        ("编辑器", "编辑器/其他"),
        ("支付", "退款"),
        ("其他", "其他/其他"),
    ]
    assert rows[2].predictions == (PredictedTag("退款", parent="支付"),)


def test_a_later_file_finds_the_same_tags():
    tags = listed(Tag("Pay", aliases=("支付",)), Tag("支付/其他", parent="Pay"), Tag("导入", parent="Pay"))
    answers = [
        '{"category": "Pay", "subcategory": "其他"}',
        "支付、其他",
        '{"category": "搜索", "subcategory": "其他"}',
    ]
    text = "\n".join(json.dumps({"text": "a", "tags": answer}) for answer in answers)
    assert [row.tags[1] for row in placed(read(text, known=tags).rows, tags)] == [
        "支付/其他",
        "支付/其他",
        "搜索/其他",
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp950", "匯出報表很慢，每次都要等很久"),
        ("cp1251", "Приложение не открывается"),
        ("cp949", "로그인이 안 됩니다"),
    ],
)
def test_other_code_pages(encoding, text):
    assert pairs(read(f"feedback,tags\n{text},BUG\n".encode(encoding))) == [(text, ("BUG",))]


def test_an_unknown_code_page_is_refused():
    with pytest.raises(UserError, match="encoding is unknown"):
        read("feedback,tags\nログインできません,BUG\n".encode("cp932"))


@pytest.mark.parametrize("text", ["It is <b>slow</b>", 'It says {"text": "error"}', "[2] <body>Slow</body>"])
def test_feedback_that_quotes_structure_is_not_unpacked(text):
    assert read(json.dumps({"feedback": text, "tags": "A"})).rows[0].feedback == text


def test_a_rare_feedback_that_is_json_stays_whole():
    texts = ["Slow", '{"text": "error"}', "Dies"]
    records = [{"inputs": {"text": text}, "outputs": {"tags": ["A"]}} for text in texts]
    assert [row.feedback for row in read(json.dumps(records)).rows] == texts
