"""From a tagger's file, through the command, to the file that comes back."""

import csv
import json
import re
import resource
import subprocess
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest
import python_calamine as calamine

from faithfulness.runs import results
from faithfulness.store import complete_reviews
from tests.browser.harness import FAITHFULNESS
from tests.cli.test_commands import lines, run
from tests.files.workbook import workbook

ANSWER = '{"module": "Editor", "type": "BUG", "confidence": 0.93, "reasoning": "It closes"}'
HEADINGS = ["Ticket id", "Sent", "Title", "Body", "Stars", "Paid", "Model output", "Note", "Note"]
LINES = [
    ["007", date(2026, 3, 16), "闪退", "Closes on a photo", 2, True, ANSWER, "=1+1", 13800138000],
    [8, datetime(2026, 3, 17, 9, 30), "Too dear", "", 4.5, False, "Billing", "", "1.10"],
]


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_workbook(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    data = workbook({"Data": [["Week 12"], HEADINGS, *LINES]}, lambda sheet: sheet.write_string("H3", "=1+1"))
    Path("week.xlsx").write_bytes(data)


def sheet(name):
    return calamine.load_workbook(name).get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_the_workbook_that_comes_back_is_the_users_own():
    said = run("judge week.xlsx --judge llm").stderr
    assert "Feedback: Title, Body · Tags: Model output · Id: Ticket id" in said
    assert "Skipped 1 line" in said
    run("export week --output back.xlsx")
    header, *rows = sheet("back.xlsx")
    assert header == [*HEADINGS, *results.COLUMNS]
    assert [row[: len(HEADINGS)] for row in rows] == LINES
    assert rows[0][header.index("verdicts")].startswith("Editor: ")
    with zipfile.ZipFile("back.xlsx") as archive:
        assert b'<autoFilter ref="A1:' in archive.read("xl/worksheets/sheet1.xml")
        assert b'wrapText="1"' in archive.read("xl/styles.xml")

    run("judge back.xlsx --judge llm --name again")
    run("export again --output again.xlsx")
    assert sheet("again.xlsx") == [header, *rows]
    first, _second = lines(run("export week --format jsonl"))
    assert (first["id"], first["tags"], first["Title"]) == ("007", ["Editor", "BUG"], "闪退")


def test_libreoffice_opens_it_with_its_types(tmp_path):
    run("judge week.xlsx --judge llm")
    run("export week --output back.xlsx")
    # Text is quoted, and numbers and dates are not.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,true"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", as_csv, "back.xlsx"], check=True)
    text = Path("back.csv").read_text(encoding="utf-8")
    assert '\n"007",2026-03-16,"闪退","Closes on a photo",2,TRUE,' in text
    assert '"=1+1",13800138000,' in text
    assert re.search(r'\n8,2026-03-17 09:30:00,"Too dear",,4.5,FALSE,"Billing",,"1.10",', text)


def test_a_csv_comes_back_with_numbers_and_dates_and_every_merged_line():
    Path("long.csv").write_text(
        "id,day,version,text,tag\n1,2026-03-16,1.10,Slow,A\n1,2026-03-16,1.2,Slow,B\n"
    )
    assert "Merged 1 row" in run("judge long.csv --judge llm").stderr
    run("export long --output back.xlsx")
    assert [row[:5] for row in sheet("back.xlsx")[1:]] == [
        [1, date(2026, 3, 16), "1.10", "Slow", "A"],
        [1, date(2026, 3, 16), "1.2", "Slow", "B"],
    ]


@pytest.mark.parametrize("command", ["export long --output old.xlsx", "export long --output old.csv"])
def test_a_full_disk_is_a_plain_refusal_that_keeps_the_old_file(command):
    notes = "".join(f"Slow,A,{n}{'x' * 30_000}\n" for n in range(20))
    Path("long.csv").write_text(f"text,tags,note\n{notes}")
    run("judge long.csv --judge llm")
    old = Path(command.split()[-1])
    old.write_text("last week's")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    done = subprocess.run(
        [FAITHFULNESS, *command.split()], capture_output=True, text=True, preexec_fn=little_room
    )
    assert (done.returncode, done.stderr) == (2, f"Error: {old}: File too large.\n")
    assert old.read_text() == "last week's"


def test_an_ending_that_names_no_format_is_refused_unless_one_is_given():
    Path("week.csv").write_text("feedback,tags\nToo dear,Billing\n")
    run("judge week.csv --judge llm")
    assert "No format ends in .json" in run("export week --output back.json", 2).stderr
    assert not Path("back.json").exists()
    run("export week --output back.json --format jsonl")
    assert json.loads(Path("back.json").read_text(encoding="utf-8"))["feedback"] == "Too dear"


def test_made_up_tags_are_named_every_week_and_counted_in_the_report():
    Path("tags.csv").write_text("tag\nEditor\nBUG\nBilling\n")
    run("tags import tags.csv")
    for week in ("one", "two"):
        Path(f"{week}.csv").write_text(f"feedback,tags\nWeek {week},Editor; Bugs\nToo dear,Billing; BUG\n")
        assert "  Bugs (1), nearest: BUG" in run(f"judge {week}.csv --judge llm").stderr
    run("report two --output two.txt")
    assert "invented 25% of its tags: 1 of 4" in Path("two.txt").read_text(encoding="utf-8")


def test_peoples_labels_come_in_as_complete_reviews_only_when_asked(project):
    with Path("both.csv").open("w", newline="") as file:
        rows = [
            ["Dies", "BUG; Editor", "BUG; Billing"],
            ["Too dear", "Billing", "Billing"],
            ["Hi", "", "BUG"],
        ]
        csv.writer(file).writerows([["text", "label", "y_pred"], *rows])
    assert "--reviews-column" in run("judge both.csv --judge llm").stderr
    assert not project.read(complete_reviews.covered)
    asked = "judge both.csv --judge llm --reviews-column label"
    assert "2 complete reviews read, 2 new" in run(asked).stderr
    assert "0 new" in run(asked).stderr
    exported = run("export both --format jsonl").stdout.splitlines()
    assert json.loads(exported[0])["corrected_tags"] == ["BUG", "Editor"]
