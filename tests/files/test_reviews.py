import pytest

from faithfulness.domain import Review, RightTags
from faithfulness.errors import UserError
from faithfulness.files.reviews import read_reviews, review_records
from tests.files.test_writing import FORMATS, written


def read(*lines):
    return read_reviews("\n".join(["feedback,tag,verdict,time,state", *lines]).encode(), "team/march.csv")


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back(format):
    time = "2026-03-16T09:30:00.000120+00:00"
    reviews = [
        Review("=闪退\n了", "A, B", "no", "-1", "@me", "It fails.", True, False, time, "pinned"),
        Review(" Slow ", "007", "yes", reviewer="me"),
    ]
    assert read_reviews(written(format, *review_records(reviews)), f"reviews.{format}") == reviews


@pytest.mark.parametrize(
    "words", ["Yes/no", "TRUE/False", "1/0", "1.0/0.0", "是/否", "对/错", "正确。/不对", "✔️/×"]
)
def test_verdicts_as_people_write_them(words):
    assert [review.verdict for review in read(*(f"a,b,{word}" for word in words.split("/")))] == ["yes", "no"]


def test_chinese_columns_and_a_missing_reviewer():
    reviews = read_reviews("反馈内容,标签,是否正确,理由\n闪退,BUG,对,崩溃".encode(), "team\\三月.csv")
    assert reviews == [Review("闪退", "BUG", "yes", "崩溃", "三月.csv")]


def test_times_become_utc_and_one_clear_date_settles_the_rest():
    reviews = read("a,b,yes,2026-03-16T01:00+08:00", "a,b,yes,01/02/2026 3:04 PM", "a,b,yes,16/03/2026")
    assert [review.time for review in reviews] == [
        "2026-03-15T17:00:00.000000+00:00",
        "2026-02-01T15:04:00.000000+00:00",
        "2026-03-16T00:00:00.000000+00:00",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a,b,maybe", "“maybe” is neither"),
        ("a,b,", "The verdict is missing"),
        (",b,yes", "The feedback is missing"),
        ("a,,yes", "The tag is missing"),
        ("a,b,yes,01/02/2026", "The day and month of “01/02/2026”"),
        ("a,b,yes,soon", "“soon” is not a date"),
        ("a,b,yes,,open", "“open” is not"),
    ],
)
def test_refusals_name_the_line_and_value(line, cause):
    with pytest.raises(UserError, match=f"Line 3: {cause}"):
        read("a,b,yes,2026-03-16", line)


def sheet(cells):
    lines = (f"Feedback {number},{cell}" for number, cell in enumerate(cells))
    return read_reviews("\n".join(["feedback,right_tags", *lines]).encode(), "sheet.csv")


@pytest.mark.parametrize("cells", [["BUG"] * 30 + [""] * 10, ["", "", "BUG"] * 5])
def test_a_sheet_that_seems_unfinished_is_refused_until_its_empty_cells_say_none(cells):
    with pytest.raises(UserError, match=f"empty in 10 of {len(cells)} rows"):
        sheet(cells)
    assert sum(not review.right_tags for review in sheet(cell or "[]" for cell in cells)) == 10


def test_empty_cells_here_and_there_mean_that_no_tag_belongs():
    assert [review.right_tags for review in sheet(["BUG", "", "BUG"] * 20)] == [("BUG",), (), ("BUG",)] * 20


def test_an_export_in_which_no_tag_belongs_reads_back():
    reviews = [RightTags(f"Hello {number}", (), "me") for number in range(12)]
    assert read_reviews(written("csv", *review_records(reviews)), "reviews.csv") == reviews
