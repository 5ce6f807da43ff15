import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from faithfulness.cli import main
from faithfulness.files.rows import read_rows
from tests.browser.harness import FAITHFULNESS
from tests.model_server import FILTERED, feedback_of
from tests.support import DESIGN_CASE, query

WEEK = f'id,feedback,tags,score\n007,{DESIGN_CASE},"关注列表, 功能优化, BUG",3\n8,=cmd|x,BUG,NA\n9,No tags here,,\n'


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("week.csv").write_text(WEEK, encoding="utf-8")


def run(command, code=0):
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def write_reviews(reviews):
    Path("reviews.jsonl").write_text("\n".join(map(json.dumps, reviews)))
    run("reviews import reviews.jsonl")


def test_the_local_judge_prints_a_row_a_line_in_order():
    printed = lines(run("judge week.csv --format jsonl"))
    assert [row["id"] for row in printed] == ["007", "8", "9"]
    assert printed[2]["score"] is None
    for verdict in printed[0]["verdicts"]:
        assert verdict.keys() >= {"tag", "statement", "reason", "verdict", "probability", "source"}
        assert verdict["verdict"] in ("yes", "no")
        assert 0 < verdict["probability"] < 1


def test_an_unjudged_tag_exits_1_and_the_same_command_carries_on(model):
    model.misbehave = lambda request: FILTERED if feedback_of(request) == "=cmd|x" else None
    first, second, _third = lines(run("judge week.csv --judge llm --format jsonl", code=1))
    assert first["score"] == 2 / 3
    assert second["verdicts"][0]["verdict"] is None
    assert second["verdicts"][0]["error"]
    write_reviews([{"feedback": "=cmd|x", "tag": "BUG", "verdict": "no"}])
    run("judge week.csv --judge llm")  # A person has decided what the judge could not.
    model.misbehave = lambda request: None
    assert "✗ BUG" in run("judge week.csv --judge llm").stdout


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("judge week.csv --judge llm", "FAITHFULNESS_MODEL"),
        ("judge week.csv --tags-column labels", "--tags-column"),
        ("reviews import week.csv", "no “tag” column"),
        ("report nothing", "no runs yet"),
        ("audit nothing --size 5", "no runs yet"),
        ("trial", "at least 10"),
    ],
)
def test_a_refusal_exits_2_with_its_remedy_and_stores_nothing(project, command, words):
    result = run(command, code=2)
    assert words in result.stderr
    assert result.stdout == ""
    assert query(project, "SELECT * FROM feedback") == []


def test_an_estimate_sends_and_stores_nothing(project, model):
    said = run("judge week.csv --estimate").stdout
    assert model.base_url in said
    assert "4 requests" in said  # For each of two rows, its new tags' statements and its verdicts.
    assert (model.requests, query(project, "SELECT * FROM runs")) == ([], [])


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_an_export_holds_the_corrections_and_imports_again_unchanged(model, format):
    run("judge week.csv --judge llm")
    write_reviews(
        [{"feedback": DESIGN_CASE, "tag": "排序", "verdict": "是", "added": True, "reviewer": "first"}]
    )
    exported = Path(f"exported.{format}")
    exported.write_bytes(run(f"export week --format {format}").stdout_bytes)

    original, again = (read_rows(path.read_bytes(), path.name).rows for path in (Path("week.csv"), exported))
    assert [(r.id, r.feedback, r.tags, r.columns["score"]) for r in again] == [
        (r.id, r.feedback, r.tags, r.columns["score"]) for r in original
    ]
    assert "排序" in again[0].columns["corrected_tags"]
    assert "BUG" in again[0].columns["corrected_tags"]  # Only the judge has rejected it.
    assert "BUG" not in again[0].columns["supported_tags"]
    assert float(again[0].columns["faithfulness_score"]) == pytest.approx(2 / 3)
    assert "Run week:" in run(f"judge {exported} --judge llm").stderr


@pytest.mark.parametrize("what", ["tags", "reviews"])
def test_lists_move_to_another_installation(monkeypatch, what):
    Path("tags.csv").write_text("tag,kind,definition,aliases\nBUG,type,=Broken,故障\n", encoding="utf-8")
    run("tags import tags.csv")
    write_reviews([{"feedback": "-1 star", "tag": "故障", "verdict": 0}])
    exported = run(f"{what} export --format csv").stdout_bytes
    Path("moved.csv").write_bytes(exported)
    monkeypatch.setenv("FAITHFULNESS_DB", "other.db")
    run(f"{what} import moved.csv")
    assert run(f"{what} export --format csv").stdout_bytes == exported
    assert b"BUG" in exported


def test_a_report_fails_without_an_audit_or_under_its_bar(model):
    Path("many.csv").write_text("feedback,tags\n" + "".join(f"row {n},Editor\n" for n in range(200)))
    run("judge many.csv --judge llm")
    assert json.loads(run("report many --format json --fail-under 0.1", code=1).stdout)["precision"] is None

    drawn = lines(run("audit many --size 50"))
    write_reviews(
        {"feedback": row["feedback"], "tag": row["tags"][0], "verdict": n % 5 > 0}
        for n, row in enumerate(drawn)
    )
    precision = json.loads(run("report many --format json --fail-under 0.5").stdout)["precision"]
    assert 0.5 < precision["low"] < 0.8 < precision["high"]
    assert "of the tags are right" in run("report many --fail-under 0.8", code=1).stdout


def test_the_real_command_resumes_after_kill_9(project, model):
    Path("many.csv").write_text("feedback,tags\n" + "".join(f"row {n},BUG\n" for n in range(100)))
    command = [FAITHFULNESS, "judge", "many.csv", "--judge", "llm", "--concurrency", "4", "--format", "jsonl"]
    model.delay = 0.1
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while len(model.requests) < 20 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert len(model.requests) < 100
    model.delay = 0
    printed = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert [json.loads(line)["score"] for line in printed] == [0] * 100
    assert len(model.requests) <= 1 + 100 + 4


def test_commands_that_need_no_model_load_none(model):
    run("judge week.csv --judge llm")
    script = """
import sys
from faithfulness.cli import main
for command in ("reviews export", "tags export", "export week", "audit week --size 1", "report week", "backup"):
    main(command.split(), standalone_mode=False)
sys.exit(str({"torch", "ragas", "openai", "streamlit", "sklearn", "scipy"} & sys.modules.keys() or ""))
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
        == ""
    )


def test_a_file_name_in_another_encoding_and_a_closed_pipe_end_without_a_traceback(model):
    name = "反馈.csv".encode("gbk")
    Path(os.fsdecode(name)).write_text("feedback,tags\n" + "A long line to fill the pipe,BUG\n" * 5_000)
    command = [FAITHFULNESS, "judge", name, "--judge", "llm"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"id")
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 141


def test_a_command_that_writes_creates_its_project_and_one_that_reads_does_not(model, monkeypatch):
    assert "no project named Notes" in run("--project Notes runs", 2).stderr
    assert "Created the project Notes" in run("--project Notes judge week.csv --judge llm").stderr
    assert (run("projects").stdout, run("runs").stdout) == ("Main\nNotes\n", "")
    monkeypatch.setenv("FAITHFULNESS_PROJECT", "notes")
    name, _date, *rest = run("runs").stdout.strip().split("\t")
    assert (name, rest) == ("week", ["3", "scripted", "done"])


def test_a_refused_command_leaves_no_new_project(model):
    model.key = "another"
    run("--project Notes judge week.csv --judge llm", 2)
    assert run("projects").stdout == "Main\n"


def test_a_spending_limit_needs_a_price_and_outlasts_its_command(model, monkeypatch):
    assert "FAITHFULNESS_PRICE" in run("judge week.csv --judge llm --max-cost 1", code=2).stderr
    monkeypatch.setenv("FAITHFULNESS_PRICE", "1,2")
    run("judge week.csv --judge llm --max-cost nan", code=2)

    for option in ("--max-cost 0.001", ""):
        assert "spending limit of $0.001" in run(f"judge week.csv --judge llm {option}", code=1).stderr
    assert not model.requests
    run("judge week.csv --judge llm --max-cost inf")
    assert "no requests and no cost" in run("judge week.csv --judge llm --estimate").stdout


def test_review_files_of_one_name_are_told_apart_by_their_folders():
    def bring(folder, verdict):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "reviews.csv").write_text(f"feedback,tag,verdict\nslow,BUG,{verdict}")
        run(f"reviews import {folder}/reviews.csv")
        return {review["reviewer"]: review["verdict"] for review in lines(run("reviews export"))}

    assert bring("first", "yes") == bring("copy", "yes") == {"reviews.csv": "yes"}
    assert bring("second", "no") == {"reviews.csv": "yes", "second/reviews.csv": "no"}
    assert bring("first", "no") == {"reviews.csv": "no", "second/reviews.csv": "no"}
    assert bring("second", "yes") == {"reviews.csv": "no", "second/reviews.csv": "yes"}


def test_the_table_marks_a_verdict_that_is_only_a_lean():
    assert re.search(r"[✓✗]\? 功能优化", run("judge week.csv").stdout)
