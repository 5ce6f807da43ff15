import io
import zipfile

import pytest

from faithfulness import backup, load_metric
from faithfulness.errors import UserError
from faithfulness.runs import status
from faithfulness.workspace import Workspace, folder_beside
from tests.model_server import prompt_of
from tests.support import imported, review, rows_of, taught


def names(workspace):
    return [project.name for project in workspace.projects()]


def test_projects_keep_their_reviews_apart_and_other_processes_see_them(workspace):
    review(workspace.create("../笔记  App"), "slow", "BUG", "no")
    other = Workspace(workspace.path)
    assert names(other) == ["Main", "../笔记 App"]
    assert (taught(other.first), taught(other.named("../笔记 app"))) == ({}, {("slow", "BUG"): "no"})


@pytest.mark.parametrize("name", [" ", "x" * 61, "a\x00", "MAIN", "notes"])
def test_a_name_that_is_empty_long_or_taken_is_refused(workspace, name):
    workspace.create("Notes")
    with pytest.raises(UserError, match="name"):
        workspace.create(name)
    assert names(workspace) == ["Main", "Notes"]


def test_a_link_outlasts_a_renaming(workspace):
    project = workspace.create("Notes")
    workspace.rename(project, "Journal")
    assert workspace.with_key(project.key).name == "Journal"
    assert workspace.with_key("../faithfulness") is None
    with pytest.raises(UserError, match="The projects are: Main, Journal"):
        workspace.named("Notes")


def test_deleting_leaves_no_file_but_waits_for_a_run_and_spares_the_first(workspace):
    project = workspace.create("Notes")
    run = imported(project, rows_of(("slow", "BUG")))
    with status.exclusively(project, run.id), pytest.raises(UserError, match="Pause it first"):
        workspace.delete(project)
    for _twice in range(2):
        workspace.delete(project)
    assert list(folder_beside(workspace.path).iterdir()) == []
    with pytest.raises(UserError, match="cannot be deleted"):
        workspace.delete(workspace.first)


def test_a_backup_holds_every_project(workspace, tmp_path):
    review(workspace.create("Notes"), "slow", "BUG", "no")
    backup.write(workspace, tmp_path / "copy.db")
    backup.write_zip(workspace, zipped := io.BytesIO())
    zipfile.ZipFile(zipped).extractall(tmp_path / "unzipped")
    for first in (tmp_path / "copy.db", tmp_path / "unzipped" / "faithfulness.db"):
        assert taught(Workspace(first).named("Notes")) == {("slow", "BUG"): "no"}


def test_the_metric_loads_a_projects_own_examples(workspace, model):
    review(workspace.create("Notes"), "It crashes a lot", "BUG", "yes")
    for project, shown in (("Notes", True), (None, False)):
        load_metric(project=project).score(user_input="", response="BUG", retrieved_contexts=["It crashed"])
        assert ("It crashes a lot" in prompt_of(model.requests[-1])) == shown
