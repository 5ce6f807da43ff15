from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from faithfulness.files.reviews import review_records
from faithfulness.files.rows import read_rows
from faithfulness.quality import audit
from faithfulness.review import review_file, reviewing
from faithfulness.store import reviews, tags
from faithfulness.store.reviews import NewReview
from tests.files.test_writing import written
from tests.support import imported, rows_of, taught


@pytest.fixture(autouse=True)
def run(project):
    return imported(project, rows_of(("It won't open", "BUG,Editor"), ("slow", "BUG")))


def take(project, *lines, name="reviews.csv", reviewer="", header="feedback,tag,verdict,time"):
    return review_file.take(project, "\n".join([header, *lines]).encode(), name, reviewer)


def in_beijing(hours_ago):
    return f"{datetime.now(UTC) + timedelta(hours=8 - hours_ago):%Y-%m-%d %H:%M}"


def correct(project, verdict):
    reviewing.save(project, [NewReview(2, 1, "reviews.csv", verdict)])


def test_times_that_lie_ahead_keep_their_order_and_are_new_once(project):
    newer, older = f"slow,BUG,yes,{in_beijing(1)}", f"slow,BUG,no,{in_beijing(2)}"
    assert take(project, newer, older).new == 2
    take(project, f"slow,BUG,no,{in_beijing(3)}")
    assert taught(project) == {("slow", "BUG"): "yes"}
    correct(project, "no")
    assert take(project, newer, older).new == 0
    take(project, f"slow,BUG,yes,{in_beijing(0.5)}")
    assert taught(project) == {("slow", "BUG"): "no"}


def test_a_second_download_corrects_the_first_and_says_so(project):
    take(project, "slow,BUG,yes", name="w1.csv")
    [remark] = take(project, "slow,BUG,no", name="w1 (1).csv").remarks
    assert remark.startswith("It reverses 1 earlier verdict by “w1.csv”.")
    assert taught(project) == {("slow", "BUG"): "no"}


def test_two_peoples_files_of_one_name_dispute(project):
    take(project, "slow,BUG,yes", reviewer="first")
    assert take(project, "slow,BUG,no", reviewer="second").remarks == ["1 tag is now disputed."]


def test_a_disputed_audit_row_is_not_called_lacking(project, run):
    audit.draw(project, run.id, 2)
    take(project, "slow,BUG,yes", "It won't open,Editor; BUG,yes", reviewer="first")
    assert take(project, "slow,BUG,no", reviewer="second").remarks == [
        "1 tag is now disputed.",
        "The audit of run waits until a dispute on 1 row is settled.",
    ]


@pytest.mark.parametrize(
    ("columns", "chosen"), [("title,body", ()), ("Summary,Description", ()), ("title,body", ["body"])]
)
def test_a_title_and_a_body_match_the_run_that_was_made_of_them(project, columns, chosen):
    lines = ["Crash,It shuts at once,BUG", ",No title,BUG", "It hangs…,It hangs for ever,BUG"]
    rows = read_rows("\n".join([f"{columns},tags", *lines]).encode(), "week.csv", feedback=chosen).rows
    imported(project, rows, "titled")
    assert take(project, *lines, header=f"{columns},right_tags") == (3, 3, [])
    assert taught(project) == {(row.feedback, "BUG"): "yes" for row in rows}


def test_what_matched_nothing_and_what_the_audit_lacks_are_named(project, run):
    audit.draw(project, run.id, 2)
    assert take(project, "It won’t open,BUG,yes", "slow,BUG,no", "slow,Sped,yes").remarks == [
        "1 feedback matches no row of any run, and only teaches the judge: “It won’t open”",
        "These tags were not on the list, and have been added: “Sped”",
        "The audit of run still lacks 1 row: “1: It won't open”",
    ]
    assert take(project, "It won't open,Editor; BUG,yes") == (2, 2, [])


@pytest.mark.parametrize(
    ("header", "line"), [("feedback,tag,verdict", "slow,BUG,yes"), ("feedback,right_tags", "slow,BUG")]
)
def test_after_a_definition_changes_an_export_says_so_and_a_file_is_a_second_look(
    workspace, project, header, line
):
    take(project, line, header=header)
    project.write(tags.update, replace(project.read(tags.by_id)[1], definition="Something is broken"))
    export, other = written("csv", *review_records(reviewing.exported(project))), workspace.create("other")
    for each in (project, other):
        review_file.take(each, export, "export.csv")
        assert each.read(reviews.outdated_count) == 1
    assert [take(project, line, header=header).new for _ in range(2)] == [1, 0]
    assert project.read(reviews.outdated_count) == 0


@pytest.mark.parametrize(("columns", "line"), [("tag,verdict", "slow,BUG,yes"), ("right_tags", "slow,BUG")])
def test_a_correction_that_is_dated_too_early_says_so_and_works_without_its_date(project, columns, line):
    take(project, "slow,BUG,no")
    [remark] = take(project, f"{line},2020-03-16", header=f"feedback,{columns},timestamp").remarks
    assert remark.startswith("1 review is dated before its reviewer's other verdict")
    take(project, line, header=f"feedback,{columns}")
    assert taught(project) == {("slow", "BUG"): "yes"}


def test_reviews_written_on_an_export_fill_no_audit(project, run):
    audit.draw(project, run.id, 2)
    header = "feedback,verdict_reasons,corrected_tags,right_tags"
    receipt = take(project, "slow,BUG: It is slow.,BUG,BUG", header=header)
    assert taught(project) == {("slow", "BUG"): "yes"}
    assert "still lacks 2 rows" in receipt.remarks[0]
    assert receipt.remarks[1].endswith("fill no audit.")
