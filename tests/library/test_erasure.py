import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from faithfulness.cli import main
from faithfulness.domain import Row, Tag
from faithfulness.library import erasure, tag_list
from faithfulness.library.quotations import Quotations
from faithfulness.quality import audit
from faithfulness.runs import check
from faithfulness.store import rules, runs, settings, tags
from faithfulness.workspace import Workspace
from tests.model_server import error
from tests.support import chosen, imported, judged, query, records, review, rows_of, tag_id, taught

SECRET = "Zebrafinch account crashes whenever I attach a photo"
CRASH = "App keeps crashing"


def every_byte(workspace):
    return b"".join(path.read_bytes() for path in workspace.path.parent.rglob("*") if path.is_file()).lower()


def erase_all(workspace, words):
    return erasure.carry_out(workspace, erasure.find(workspace, words)[0])


def three_users(project):
    users = {"heron": ("BUG", "Editor"), "heron2": ("BUG",), "stork": ()}
    return imported(
        project, [Row(f"t-{user}", CRASH, names, {"user": user}) for user, names in users.items()]
    )


def test_no_trace_is_left_in_any_project_and_everything_else_works(workspace, project, model):
    review(project, SECRET, "BUG", "yes", reason="Zebrafinch said so")
    review(project, "Photos fail", "BUG", "yes", reason=f"As in “{SECRET[:30]}”")
    bug = tag_id(project, "BUG")
    tag_list.save(project, [replace(project.read(tags.by_id)[bug], reworded={"en": f"Like\n{SECRET}"})])
    project.write(rules.add, f"A crash counts, as in: {SECRET[:40]}", bug, "first")
    project.write(settings.put, "anything", {"kept": ["as JSON", SECRET]})
    rows = rows_of(
        (SECRET, "BUG"), ("My account crashes whenever I attach a photo", "BUG"), (SECRET.upper(), "")
    )
    made = [judged(project, rows, "llm", "llm"), judged(project, rows, "local", "local")]
    audit.draw(project, made[0].id, 5)
    check.check(project, SECRET, "BUG", "", chosen("llm"))
    other, third = workspace.create("Other"), workspace.create("Third")
    review(other, SECRET, "BUG", "yes")
    third.write(rules.add, f"Mind {SECRET}", None, "first")
    vectors = query(project, "SELECT count(*) FROM embeddings")

    with project.store.connected():  # Another tab is open.
        assert erase_all(workspace, "zebrafinch") == 2
        assert b"zebrafinch" not in every_byte(workspace)
    assert query(project, "SELECT count(*) FROM embeddings") < vectors
    assert (taught(project), taught(other)) == ({("Photos fail", "BUG"): "yes"}, {})
    assert project.read(settings.get, "anything")["kept"][0] == "as JSON"
    assert not project.read(rules.in_use)
    assert [wording.flagged for wording in project.read(rules.history)] == [True]
    assert not project.read(runs.newest_first, pasted=True)
    for run in made:
        assert [record["id"] for record in records(project, run)] == ["2"]
        left = project.read(runs.existing, run.id)
        assert (left.rows, left.no_tags) == (1, 0)
    assert records(project, made[0])[0]["verdicts"][0]["reason"].startswith("Erased")
    with pytest.raises(Exception, match="never edited"), project.writing() as db:
        db.execute("UPDATE judgements SET reason = ''")


def test_a_files_own_cells_and_its_taggers_words_are_searched_and_go(workspace, project, tmp_path):
    tag_list.save(project, [Tag("BUG", "type")])
    answers = [("BUG", "Heron is upset"), ("Zebrafinch trouble", "Made up"), ("BUG", "A crash")]
    texts, users = [CRASH, SECRET, CRASH], ["u1", "u1", "u2"]
    (tmp_path / "week.jsonl").write_text(
        "".join(
            json.dumps({"user": user, "feedback": text, "tags": [{"tag": tag, "reason": reason}]}) + "\n"
            for user, text, (tag, reason) in zip(users, texts, answers, strict=True)
        )
    )
    CliRunner().invoke(main, ["judge", str(tmp_path / "week.jsonl")], catch_exceptions=False)
    (tmp_path / "week.jsonl").unlink()
    assert erasure.find(workspace, "heron")[1] == 1
    erase_all(workspace, "u1")
    assert not re.search(b"heron|zebrafinch", every_byte(workspace))
    assert [record["feedback"] for record in records(project, project.read(runs.named, "week"))] == [CRASH]


def test_an_error_that_quotes_the_prompt_goes(workspace, project, model):
    review(project, SECRET, "BUG", "yes")
    model.misbehave = lambda request: (
        error(400, f"Rejected: {SECRET[:14]}") if "Refuse me" in json.dumps(request) else None
    )
    run = judged(project, rows_of(("Fine", "BUG"), ("Refuse me", "BUG")))
    project.write(runs.set_goal, run.id, None, f"The server said: {SECRET[:14]}")
    assert query(project, "SELECT count(*) FROM judgements WHERE error LIKE '%Zebrafinch%'") == [(1,)]
    erase_all(workspace, SECRET)
    assert b"zebrafinch" not in every_byte(workspace)


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("It froze\nat once", "froze at"),
        ("订单１２３４５", "12345"),
        ("CAFÉ closed", "café"),
        ("打开就\n闪退", "就闪退"),
    ],
)
def test_the_search_ignores_case_width_and_line_breaks(workspace, project, stored, typed):
    imported(project, rows_of((stored, "BUG"), ("Something else", "BUG")))
    assert [match.holding.feedback for match in erasure.find(workspace, typed)[0]] == [stored]


def test_the_search_counts_what_it_does_not_list(workspace, project, monkeypatch):
    three_users(project)
    monkeypatch.setattr(erasure, "LISTED", 1)
    [match], total = erasure.find(workspace, "heron2")
    assert (match.column, match.whole, total) == ("user", True, 1)
    assert erasure.find(workspace, "crashing")[1] == 3


def test_one_users_rows_go_alone(workspace, project):
    run = three_users(project)
    review(project, CRASH, "BUG", "yes")
    found, _total = erasure.find(workspace, "heron")
    assert [(match.holding.id, match.whole) for match in found] == [("t-heron", True), ("t-heron2", False)]
    [loss] = erasure.losses(workspace, found[:1])
    assert (len(loss.rows), len(loss.feedback_ids), loss.reviews, loss.kept_for) == (1, 0, 0, 2)

    for _twice in range(2):
        erasure.carry_out(workspace, found[:1])
    assert every_byte(workspace).count(b"heron") == every_byte(workspace).count(b"heron2")
    assert [record["id"] for record in records(project, run)] == ["t-heron2", "t-stork"]
    assert query(project, "SELECT rows, reviewed FROM cases") == [(2, 1)]
    assert query(project, "SELECT tag_id, rows FROM predictions") == [(tag_id(project, "BUG"), 1)]

    erase_all(workspace, "t-")
    assert CRASH.lower().encode() not in every_byte(workspace)
    assert not project.read(runs.newest_first)


def test_the_copy_made_before_an_upgrade_goes_too(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "store" / "format-1.sqlite", tmp_path / "old.db")
    workspace = Workspace(tmp_path / "old.db")
    [(text,)] = query(workspace.first, "SELECT text FROM feedback ORDER BY length(text) DESC LIMIT 1")
    assert erasure.upgrade_copies(workspace)
    erase_all(workspace, text)
    assert text.encode().lower() not in every_byte(workspace)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("See: ZEBRAFINCH account\ncrashes when", "See: #"),
        (json.dumps("说「我是王小明，住在幸福路八号」"), json.dumps("说「#」")),
        (f'Like "{CRASH}!"', 'Like "#"'),
        ("The app keeps crashing", "The app keeps crashing"),
        ("It crashes whenever I attach a photo", "It crashes whenever I attach a photo"),
    ],
)
def test_only_words_that_no_other_feedback_has_are_cut(text, left):
    erased = [SECRET, CRASH, "我是王小明，住在幸福路八号"]
    assert Quotations(erased, ["My account crashes whenever I attach a photo"]).cut(text, "#") == left
