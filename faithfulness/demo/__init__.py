"""The demo, a project of its own."""

import csv
from dataclasses import replace

from faithfulness import paths
from faithfulness.domain import Review, Row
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
AUDITED_RUN = 1
_KEY = "demo"
_AUDIT_ROWS = 150
_COLUMNS = ("date", "version", "channel")


def build(workspace: Workspace) -> Project:
    """Two taggers' runs, judged by the real local judge, with a finished audit of the first."""
    with workspace.first.store.lock(_KEY):
        if project := workspace.with_key(_KEY):
            if project.read(settings.get, "demo built"):
                return project
            workspace.delete(project)
        project = workspace.create("Demo (2)" if workspace.find("Demo") else "Demo", _KEY)
        _fill(project)
        return project


def _fill(project: Project) -> None:
    tag_list.import_tags(project, read_tags((paths.DEMO_DATA / "tags.csv").read_bytes(), "tags.csv"))
    labelled = _records("feedback.csv")
    right = {record["id"]: parse_tags(record["right_tags"]) for record in labelled}
    rows = [Row(r["id"], r["feedback"], parse_tags(r["tags"]), {c: r[c] for c in _COLUMNS}) for r in labelled]
    changes = {record["id"]: parse_tags(record["tags"]) for record in _records("new-tagger.csv")}

    retagged = [replace(row, tags=changes.get(row.id, row.tags)) for row in rows]
    run = _judged(project, rows, "Current tagger")
    _judged(project, retagged, "New tagger")
    sample = audit.draw(project, run.id, _AUDIT_ROWS, seed=0)
    review_import.import_reviews(
        project, [review for row in sample for review in _labels(row, right[row.id])]
    )
    opinions.refresh(project, run.id)
    with project.writing() as db:
        settings.put(db, "demo built", True)


def _judged(project: Project, rows: list[Row], name: str) -> Run:
    local = JudgeSettings()
    return importing.judge(project, importing.open_or_create(project, rows, local, name=name), Order(local))


def _records(name: str) -> list[dict[str, str]]:
    with (paths.DEMO_DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _labels(row: Row, right: tuple[str, ...]) -> list[Review]:
    return [
        Review(
            row.feedback, tag, "yes" if tag in right else "no", reviewer=REVIEWER, added=tag not in row.tags
        )
        for tag in dict.fromkeys(row.tags + right)
    ]
