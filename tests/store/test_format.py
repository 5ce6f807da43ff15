"""format-1.sqlite was saved by the first release. It is never made again, and every version must open it whole."""

import shutil
from pathlib import Path

import pytest

from faithfulness.store import Store
from faithfulness.usecases import check, choice, library, quality, results, reviewing, runs, tag_list
from tests.support import DESIGN_CASE, query, records, review, taught


@pytest.fixture
def old(tmp_path):
    return Store(Path(shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "old.db")))


def test_its_runs_are_whole(old):
    run = runs.named(old, "model week")
    assert [(r["id"], r["feedback"], r["score"]) for r in records(old, run)] == [
        ("007", DESIGN_CASE, 0.5),
        ("8", "It crashes", 1),
        ("9", "IT  CRASHES", 1),
        ("10", "", None),
    ]
    row, case = next(results.of_rows(old, run.id))
    assert (run.columns, row.columns) == (("date",), ["2026-11-16"])
    assert case.corrected_tags == ["Follow list", "Improvement"]
    examples, exchange = check.evidence(old, case.tags[1].judgement)
    assert [example.feedback for example in examples] == ["排序很乱"]
    assert "只是不合心意" in exchange.prompt
    assert quality.of_run(old, run.id).precision.estimate == 0.75
    assert all(
        0 < v["probability"] < 1 for r in records(old, runs.named(old, "local week")) for v in r["verdicts"]
    )


def test_its_reviews_tags_and_settings_are_whole(old):
    assert taught(old) == {
        ("排序很乱", "BUG"): "no",
        (DESIGN_CASE, "Follow list"): "yes",
        (DESIGN_CASE, "Improvement"): "yes",
        ("It crashes", "BUG"): "yes",
    }
    assert [library.search(old, shelf)[1] for shelf in ("pinned", "retired")] == [1, 1]
    assert [[side.reviewer for side in sides] for sides in library.disputes(old)] == [["first", "second"]]
    assert [event.undone for event in reviewing.history(old, 1)] == [True, False]
    follow, bug, _improvement = tag_list.by_id(old).values()
    assert (follow.aliases, follow.one_a_row, follow.reworded) == (
        ("关注列表",),
        True,
        {"zh": "这条反馈说的是关注页。"},
    )
    assert (bug.kind, bug.definition, bug.aliases) == ("type", "Something is broken.", ("Crash",))
    assert choice.load(old) == choice.Choice("llm", "http://localhost:11434/v1", "scripted", 2, (1.0, 2.0))


def test_it_takes_new_work(old):
    review(old, "Slow", "BUG", "no")
    assert taught(old)["Slow", "BUG"] == "no"
    assert query(old, "PRAGMA foreign_key_check") == []
