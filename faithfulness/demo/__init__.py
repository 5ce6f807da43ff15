"""The demo, a project of its own."""

import csv
from dataclasses import replace

from faithfulness import paths
from faithfulness.domain import RightTags, Row
from faithfulness.files.tag_cells import parse_tags
from faithfulness.files.tag_list import read_tags
from faithfulness.judges.settings import JudgeSettings
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.review import review_import
from faithfulness.runs import importing, opinions
from faithfulness.runs.judging import Order
from faithfulness.store import settings
from faithfulness.store.runs import Run
from faithfulness.workspace import Workspace

REVIEWER = "model-labelled"
LATEST_RUN = 5
KEY = "demo"
_WEEK_ROWS = 100
_AUDITED_ROWS = (80, 40, 0, 50)
"""Of each week. The third shows what counts are worth in a week with no audit."""
_COLUMNS = ("date", "version", "channel")


def build(workspace: Workspace) -> Project:
    """Four weeks and a second tagger's try at the first, judged by the real local judge."""
    with workspace.first.store.lock(KEY):
        if project := workspace.with_key(KEY):
            if project.read(settings.get, "demo built"):
                return project
            workspace.delete(project)
        project = workspace.create("Demo (2)" if workspace.find("Demo") else "Demo", KEY)
        _fill(project)
        return project


def _fill(project: Project) -> None:
    tag_list.import_tags(project, read_tags((paths.DEMO_DATA / "tags.csv").read_bytes(), "tags.csv"))
    labelled = _records("feedback.csv") + _records("week-4.csv")
    right = {record["id"]: parse_tags(record["right_tags"]) for record in labelled}
    rows = [Row(r["id"], r["feedback"], parse_tags(r["tags"]), {c: r[c] for c in _COLUMNS}) for r in labelled]
    retagged = {record["id"]: parse_tags(record["tags"]) for record in _records("new-tagger.csv")}

    for number, size in enumerate(_AUDITED_ROWS):
        week = rows[number * _WEEK_ROWS :][:_WEEK_ROWS]
        run = _judged(project, week, f"Week {number + 1}")
        if not number:
            _judged(
                project, [replace(r, tags=retagged.get(r.id, r.tags)) for r in week], "Week 1, new tagger"
            )
        sample = audit.draw(project, run.id, size, seed=0)
        review_import.import_reviews(project, [RightTags(r.feedback, right[r.id], REVIEWER) for r in sample])
    opinions.refresh(project, LATEST_RUN)
    project.write(settings.put, "demo built", True)


def _judged(project: Project, rows: list[Row], name: str) -> Run:
    local = JudgeSettings()
    return importing.judge(project, importing.open_or_create(project, rows, local, name=name), Order(local))


def _records(name: str) -> list[dict[str, str]]:
    with (paths.DEMO_DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
