"""Each format-N.sqlite was saved by that format's release. It is never made again, and must always open whole."""

import shutil
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.quality import precision
from faithfulness.review import reviewing
from faithfulness.runs import catalogue, check, choosing, exporting, opinions, results, teaching
from faithfulness.store import examples, tags
from faithfulness.workspace import Workspace
from tests import workers
from tests.support import DESIGN_CASE, query, records, review, taught


@pytest.fixture(params=[False, True], ids=["as saved", "after a killed upgrade"])
def old(tmp_path, request):
    path = Path(shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "old.db"))
    if request.param:
        process, _heard = workers.start(workers.die_halfway_through_an_upgrade, path)
        process.join()
        assert process.exitcode == -9
    return Project(path)


def test_its_runs_are_whole(old):
    run = catalogue.named(old, "model week")
    assert [(r["id"], r["feedback"], r["score"]) for r in records(old, run)] == [
        ("007", DESIGN_CASE, 0.5),
        ("8", "It crashes", 1),
        ("9", "IT  CRASHES", 1),
        ("10", "", None),
    ]
    row, case = next(results.of_rows(old, run.id))
    assert (run.columns, row.columns) == (("date",), ["2026-11-16"])
    assert case.supported_tags == ["Follow list", "Improvement"]
    examples, _rules, exchange = check.evidence(old, case.tags[1].judgement)
    assert [example.feedback for example in examples] == ["排序很乱"]
    assert "只是不合心意" in exchange.prompt
    assert precision.of_run(old, run.id).precision.estimate == 0.75
    assert all(
        0 < v["probability"] < 1
        for r in records(old, catalogue.named(old, "local week"))
        for v in r["verdicts"]
    )


def test_its_reviews_tags_and_settings_are_whole(old):
    assert taught(old) == {
        ("排序很乱", "BUG"): "no",
        (DESIGN_CASE, "Follow list"): "yes",
        (DESIGN_CASE, "Improvement"): "yes",
        ("It crashes", "BUG"): "yes",
    }
    assert [old.read(examples.search, shelf)[1] for shelf in ("pinned", "retired")] == [1, 1]
    assert [[side.reviewer for side in sides] for sides in old.read(examples.disputes)] == [
        ["first", "second"]
    ]
    assert [event.undone for event in reviewing.history(old, 1)] == [True, False]
    follow, bug, _improvement = old.read(tags.by_id).values()
    assert (follow.aliases, follow.one_a_row, follow.reworded) == (
        ("关注列表",),
        True,
        {"zh": "这条反馈说的是关注页。"},
    )
    assert (bug.kind, bug.definition, bug.aliases) == ("type", "Something is broken.", ("Crash",))
    assert choosing.load(Workspace(old.store.path)) == JudgeSettings(
        "llm", "http://localhost:11434/v1", "scripted", 2, (1.0, 2.0)
    )


def test_it_takes_new_work(old):
    review(old, "Slow", "BUG", "no")
    assert taught(old)["Slow", "BUG"] == "no"
    assert query(old, "PRAGMA foreign_key_check") == []


def test_an_upgrade_shows_progress_and_keeps_the_demo_as_a_project(tmp_path):
    (tmp_path / "team-demo").mkdir()
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "team-demo" / "demo.db")
    shares = []
    workspace = Workspace(tmp_path / "team.db", shares.append)
    assert [project.name for project in workspace.projects()] == ["Main", "demo"]
    assert len(taught(workspace.named("Demo"))) == 4
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], len(shares) > 5) == (0, 1, True)


def test_the_first_encoders_vectors_are_not_mixed_with_todays(old):
    assert list(query(old, "SELECT key FROM embeddings")) == []


def test_the_first_judges_probabilities_are_not_taken_for_todays(tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "old.db")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE runs SET learned = (SELECT sum(value) FROM settings WHERE name LIKE '%revision')")
    old = Project(path)
    assert not opinions.are_current(old, catalogue.named(old, "local week").id)


def test_format_2_is_whole(tmp_path):
    saved = Project(Path(shutil.copy(Path(__file__).with_name("format-2.sqlite"), tmp_path / "saved.db")))
    run, stored = catalogue.named(saved, "week"), teaching.current(saved)
    assert (run.judge.kind, [record["score"] for record in records(saved, run)]) == ("cascade", [0, 1, None])
    assert {tag.name: (tag.parent, tag.aliases) for tag in stored.tags} == {
        "Billing": ("", ()),
        "Refunds": ("Billing", ()),
        "BUG": ("", ("Crash",)),
    }
    assert [rule.text for rule in stored.rules] == ["Slowness alone is no bug."]
    assert [[tag.name for tag in each.right_tags] for each in stored.complete_reviews] == [
        ["Refunds"],
        ["BUG"],
        [],
    ]
    assert stored.complete_reviews[0].case.confidence == {"BUG": 0.6}
    assert [example.feedback for example in stored.examples if example.pinned] == ["It crashes"]
    found = precision.of_run(saved, run.id)
    assert (found.precision.estimate, found.recall.estimate) == (0.5, 0.5)
    exporting.write_run(saved, run, book := BytesIO(), "xlsx")
    opened = CalamineWorkbook.from_filelike(BytesIO(book.getvalue()))
    header, first, *_others = opened.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert (header[:3], first[:3]) == (["Ticket ID", "Text", "Stars"], ["007", "I want my money back", 1])
