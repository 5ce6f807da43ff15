import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from faithfulness.domain import Review, RightTags
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.quality import audit, precision
from faithfulness.review.review_import import import_reviews
from faithfulness.store import audits, examples, tags
from tests.support import imported, review, rows_of


@pytest.fixture
def run(project):
    project.write(tags.add, ["Speed"])
    return imported(project, rows_of(*((f"row {n}", "BUG" if n % 4 else "") for n in range(40))))


@pytest.fixture
def drawn(project, run):
    return audit.draw(project, run.id, 40, seed=0)


def progress(project, run):
    found = project.read(audit.progress, run.id)
    return found.reviewed, len(found.usable), len(found.complete)


def confirm(project, rows, blind):
    given = [
        Review(row.feedback, tag, "yes", reviewer="first", blind=blind) for row in rows for tag in row.tags
    ]
    import_reviews(project, given)


def test_verdicts_on_the_predicted_tags_give_precision_and_complete_reviews_the_rest(project, run, drawn):
    confirm(project, drawn, blind=True)
    assert progress(project, run) == (30, 30, 0)
    assert precision.of_run(project, run.id).precision.estimate == 1
    import_reviews(project, [RightTags(row.feedback, row.tags) for row in drawn[:10] + drawn[11:]])
    assert progress(project, run)[1:] == (30, 10)


def test_reviews_made_with_the_judge_showing_fill_nothing(project, run, drawn):
    confirm(project, drawn, blind=False)
    import_reviews(project, [RightTags(row.feedback, row.tags, blind=False) for row in drawn])
    assert progress(project, run) == (0, 0, 0)
    assert precision.of_run(project, run.id).precision is None


def test_a_later_look_at_the_judge_costs_a_row_only_if_it_changes_a_verdict(project, run, drawn):
    import_reviews(project, [RightTags(row.feedback, row.tags, "first") for row in drawn])
    last = next(row for row in reversed(drawn) if row.tags)
    review(project, last.feedback, "BUG", "yes", reason="It is broken", blind=False)
    assert progress(project, run) == (40, 30, 40)
    review(project, drawn[5].feedback, "Speed", "yes", blind=False)
    assert progress(project, run)[1:] == (30, 5)
    review(project, last.feedback, "BUG", "no", blind=False)
    assert progress(project, run)[1] == 29


def test_the_time_left_follows_the_teams_pace(project, run, drawn):
    assert audit.remainder(100, project.read(audit.seconds_a_row)) == "100 rows left, about 20 minutes"
    times = [f"2026-03-16T09:00:{3 * n:02}.000000+00:00" for n in range(10)]
    import_reviews(
        project, [RightTags(row.feedback, (), "first", time) for row, time in zip(drawn, times, strict=False)]
    )
    assert audit.remainder(90, project.read(audit.seconds_a_row)) == "90 rows left, about 5 minutes"


def test_an_audit_of_format_1_gains_its_share_of_untagged_rows(tmp_path):
    """It had drawn half of 1,000 tagged rows, and none of 1,000 untagged ones."""
    path = Path(shutil.copy(Path(__file__).parents[1] / "store" / "format-1.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            """INSERT INTO runs (id, name, pasted, digest, question, columns, judge, model, rows, no_feedback, no_tags,
                                 created_at) VALUES (99, 'old', 0, '', '', '[]', 'local', '', 2000, 0, 1000, '')"""
        )
        db.executemany(
            "INSERT INTO rows VALUES (99, ?1, ?1, 1, NULL, iif(?1 < 1000, '[1]', '[]'), '[]')",
            zip(range(2000)),
        )
        db.executemany("INSERT INTO audit_rows VALUES (99, ?1 + 1, ?1)", zip(range(500)))
    rows = Project(path).read(audits.rows, 99)
    assert [row.number for row in rows if row.tagged] == list(range(500))
    assert 400 < sum(not row.tagged for row in rows) < 600
    assert 170 < sum(not row.tagged for row in rows[:500]) < 330


@pytest.mark.parametrize(("blind", "complete"), [(True, 40), (False, 39)])
def test_settling_a_dispute_between_blind_reviews_keeps_the_row(project, run, drawn, blind, complete):
    import_reviews(project, [RightTags(row.feedback, row.tags, "first") for row in drawn])
    review(project, drawn[-1].feedback, "Speed", "yes", "second", blind=blind)
    [sides] = project.read(examples.disputes)
    curating.settle(project, sides[0], sides, "third")
    assert progress(project, run)[2] == complete
