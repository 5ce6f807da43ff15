import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faithfulness.domain import Row
from faithfulness.errors import UserError
from faithfulness.files.rows import PASTED, ColumnsUsed, UnclearColumns, read_rows

PLAIN = 'feedback,tags\n导出报表很慢，每次都要等,"导出, 性能"\n"Sync fails, again; why?",BUG\n'
ROWS = [("导出报表很慢，每次都要等", ("导出", "性能")), ("Sync fails, again; why?", ("BUG",))]
RECORDS = [{"feedback": feedback, "tags": tags} for feedback, tags in ROWS]


def read(text, name="week.csv", **options):
    return read_rows(text.encode() if isinstance(text, str) else text, name, **options)


def pairs(file):
    return [(row.feedback, row.tags) for row in file.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
def test_encodings(encoding):
    assert pairs(read(PLAIN.encode(encoding))) == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "导出报表很慢，每次都要等"), ("cp1252", "It’s a café")]
)
def test_the_only_foreign_line_may_come_last(encoding, text):
    data = ("feedback,tags\n" + "Sync fails,BUG\n" * 20_000 + f"{text},BUG\n").encode(encoding)
    assert read(data).rows[-1].feedback == text


def test_damaged_text_is_refused_by_line():
    with pytest.raises(UserError, match="damaged near line 2"):
        read(PLAIN.encode().replace("很".encode(), "很".encode()[:2]))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r"),
        "Week 12,\nExported by,Support\n,\n" + PLAIN + ",\n  \n",
        "sep=,\n" + PLAIN,
        "```csv\n" + PLAIN + "```\n",
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace(',"导', ', "导').replace("BUG", "BUG\0"),
        PLAIN.replace('\n"Sync', '\nfeedback,tags\n"Sync'),
        ' Tags ;FEEDBACK\n导出, 性能;导出报表很慢，每次都要等\nBUG;"Sync fails, again; why?"',
        "反馈内容\t标签（预测）\n导出报表很慢，每次都要等\t导出|性能\nSync fails, again; why?\tBUG",
        'Text,Tags,\nText,Module,Type\n导出报表很慢，每次都要等,导出,性能\n"Sync fails, again; why?",,BUG',
        json.dumps(RECORDS, indent=2),
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps({"total": 2, "errors": [{"code": 1}], "data": RECORDS}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({key: dict(enumerate(record[key] for record in RECORDS)) for key in RECORDS[0]}),
    ],
)
def test_layouts(text):
    assert pairs(read(text)) == ROWS


def test_one_json_record_whose_tags_are_objects():
    assert pairs(read('{"text": "Slow", "labels": [{"name": "Speed"}]}')) == [("Slow", ("Speed",))]


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("序号,用户反馈,一级分类,二级分类", ColumnsUsed(("用户反馈",), ("一级分类", "二级分类"), "序号")),
        (
            "Issue key,Issue id,Summary,Labels,Labels",
            ColumnsUsed(("Summary",), ("Labels", "Labels (2)"), "Issue key"),
        ),
        ("title,body,tag1,tag_2", ColumnsUsed(("title", "body"), ("tag1", "tag_2"), None)),
        ("text,label,prediction", ColumnsUsed(("text",), ("prediction",), None)),
        (
            "text,tags,predicted_module,predicted_type",
            ColumnsUsed(("text",), ("predicted_module", "predicted_type"), None),
        ),
        ("text,gold tags,Tags (corrected),人工标签,tags,type", ColumnsUsed(("text",), ("tags",), None)),
        ("review,response,category", ColumnsUsed(("review",), ("category",), None)),
        ("contexts,answer,label", ColumnsUsed(("contexts",), ("answer",), None)),
        (
            "id,feedback,tags,ID,Feedback,predicted_tags,corrected_tags",
            ColumnsUsed(("feedback",), ("tags",), "id"),
        ),
    ],
)
def test_columns_are_recognised(header, columns):
    assert read(header + "\nx").columns == columns


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("feedback,stars", "No column of predicted tags"),
        ("feedback,corrected_tags", "No column of predicted tags"),
        ("review,response", "No column of predicted tags"),
        ("Said,Filed under", "No column of feedback"),
        ("Comment,Description,Labels", "Comment, Description"),
        ("text,tags,labels", "tags, labels"),
    ],
)
def test_unclear_columns_offer_the_header(header, cause):
    names = header.split(",")
    with pytest.raises(UnclearColumns, match=cause) as refusal:
        read("Week 12\n" + ";".join(names) + "\n" + ";".join("x" * len(names)))
    assert refusal.value.outline.columns == tuple(names)


def test_the_users_choice_wins():
    text = "id,feedback,tags,Said,Under,Under\n9,a,b,c,d,e"
    (row,) = read(text, feedback="said", tags=["Under"], id="").rows
    assert row == Row("1", "c", ("d", "e"), {"id": "9", "feedback": "a", "tags": "b"})
    with pytest.raises(UnclearColumns, match="no column “Typo”"):
        read(text, tags=["Under", "Typo"])
    with pytest.raises(UnclearColumns, match="both"):
        read(text, feedback="Said", tags=["Said"])


def test_text_is_never_retyped():
    assert read("id,text,tags,v,\n007,NA,null,1.10,x").rows == [
        Row("007", "NA", ("null",), {"v": "1.10", "column 5": "x"})
    ]
    record = '{"id": 1e3, "text": "cut \\ud83d\\u0000", "tags": [1.10], "v": {"a": [2.50, null]}, "w": null}'
    assert read(record).rows == [Row("1e3", "cut \ufffd", ("1.10",), {"v": '{"a": [2.50, null]}', "w": ""})]


def test_rows_merge_only_on_equal_id_and_text():
    text = "id,text,tag\n1,闪退,A\n2,闪退,A\n1,闪退,B\n1,卡顿,C\n,闪退,D\n,闪退,D"
    assert [(row.id, row.tags) for row in read(text).rows] == [
        ("1", ("A", "B")),
        ("2", ("A",)),
        ("1", ("C",)),
        ("4", ("D",)),
        ("5", ("D",)),
    ]
    assert len(read(text, id="").rows) == 6


def test_rows_without_feedback_or_tags_are_kept():
    assert read("text,tags\nSlow\n\n ,BUG").rows == [Row("1", "Slow", ()), Row("2", "", ("BUG",))]


def test_ragas_data_sets_give_their_question():
    text = (
        "user_input,retrieved_contexts,response\nWhich?,\"['Slow', 'Very']\",Speed\nWhich?,[Pro] fails,BUG\n"
    )
    file = read(text)
    assert (file.question, pairs(file)) == ("Which?", [("Slow\nVery", ("Speed",)), ("[Pro] fails", ("BUG",))])
    assert read(text + "Other?,[],BUG").question is None
    assert read("question,text,tags\nHow was it?,Slow,Speed").question is None


def test_a_paste_may_lack_its_header():
    text = '"Pro" is dear\tPrice\n"Two\nlines"\t评论\n"Unclosed, too\tBUG\n'
    assert pairs(read(text, PASTED)) == [
        ('"Pro" is dear', ("Price",)),
        ("Two\nlines", ("评论",)),
        ('"Unclosed, too', ("BUG",)),
    ]
    assert len(read("标签\t反馈\nBUG\t闪退", PASTED).rows) == 1


def test_a_wider_paste_without_a_header_needs_a_choice():
    text = "Slow\tSpeed\tMon\n\t\tTue\n"
    with pytest.raises(UnclearColumns) as refusal:
        read(text, PASTED)
    first, second, _third = refusal.value.outline.columns
    assert pairs(read(text, PASTED, feedback=first, tags=[second])) == [("Slow", ("Speed",)), ("", ())]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("feedback,tags\n", "no rows"),
        (PLAIN + '"Unclosed,BUG\nNext,BUG\n', "Line 4: a quotation mark"),
        (PLAIN + "Slow, very slow,Speed\n", "Line 4: There are more cells"),
        (PLAIN + "Slow," + "x" * 201, "Line 4: The tag"),
        ('{"text": "a", "tags": "b"}\n{"text": ', "Line 2 is not valid JSON"),
        ('{"text": "a", "tags": "b"}\n7', "other than records"),
        ("<html><table>", "web page"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


PIECES = [
    *"\",;\t\r\n[]{}:\\' a1中\0",
    "feedback",
    "tags",
    "id",
    '"text"',
    '"tags"',
    "contexts",
    "\\ud800",
    "null",
]


@settings(max_examples=600)
@given(
    st.sampled_from(["", "id,text,tags\n", "contexts\tresponse\n", '{"text": "a", "tags": ']),
    st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode()) | st.binary(),
    st.sampled_from(["a.csv", "a.json", PASTED]),
)
def test_any_bytes_are_refused_or_can_be_stored(start, rest, name):
    with suppress(UserError):
        for row in read(start.encode() + rest, name).rows:
            assert b"\0" not in "".join([row.id, row.feedback, *row.tags, *row.columns.values()]).encode()
