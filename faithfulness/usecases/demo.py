"""The demo, in a database of its own so that it never teaches a real run."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

from faithfulness import paths
from faithfulness.domain import Review, Row
from faithfulness.files.tag_cells import parse_tags
from faithfulness.files.tag_list import read_tags
from faithfulness.store import Store, settings
from faithfulness.usecases import audit, choice, importing, opinions, review_import, tag_list

REVIEWER = "model-labelled"
_AUDITED_RUN = 1
_AUDIT_ROWS = 150
_COLUMNS = ("date", "version", "channel")


def location(home: Store) -> Path:
    return home.path.with_name(f"{home.path.stem}-demo") / "demo.db"


def is_built(home: Store) -> bool:
    if not location(home).exists():
        return False
    with Store(location(home)).reading() as db:
        return bool(settings.get(db, "demo built"))


def build(home: Store) -> int:
    """Two taggers' runs, judged by the real local judge, with a finished audit of the first, whose id this returns."""
    with home.lock("demo"):
        if not is_built(home):
            remove(home)
            _fill(Store(location(home)))
    return _AUDITED_RUN


def _fill(store: Store) -> None:
    local = replace(choice.from_environment(), judge="local")
    tag_list.import_tags(store, read_tags((paths.DEMO_DATA / "tags.csv").read_bytes(), "tags.csv"))
    labelled = _records("feedback.csv")
    right = {record["id"]: parse_tags(record["right_tags"]) for record in labelled}
    rows = [Row(r["id"], r["feedback"], parse_tags(r["tags"]), {c: r[c] for c in _COLUMNS}) for r in labelled]
    changes = {record["id"]: parse_tags(record["tags"]) for record in _records("new-tagger.csv")}

    retagged = [replace(row, tags=changes.get(row.id, row.tags)) for row in rows]
    run = importing.judge_rows(store, rows, local, {}, name="Current tagger")
    importing.judge_rows(store, retagged, local, {}, name="New tagger")
    sample = audit.draw(store, run.id, _AUDIT_ROWS, seed=0)
    review_import.import_reviews(store, [review for row in sample for review in _labels(row, right[row.id])])
    opinions.refresh(store, run.id)
    with store.writing() as db:
        settings.put(db, "demo built", True)


def remove(home: Store) -> None:
    if location(home).parent.exists():
        shutil.rmtree(location(home).parent)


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
