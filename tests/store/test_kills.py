import random
import time
from contextlib import suppress

from faithfulness.project import Project
from tests import workers
from tests.model_server import feedback_of
from tests.support import imported, query, rows_of


def kill_at_random(draw, work, *args):
    """Everything that the process reported before it died."""
    process, heard = workers.start(work, *args)
    reported = [heard.recv()]
    time.sleep(draw.uniform(0, 0.15))
    process.kill()
    process.join()
    with suppress(EOFError, OSError):
        while True:
            reported.append(heard.recv())
    return set(reported) - {None}


def assert_sound(path):
    project = Project(path)
    assert query(project, "PRAGMA integrity_check") == [("ok",)]
    assert query(project, "PRAGMA foreign_key_check") == []


def test_a_review_reported_saved_survives_40_kills(project):
    imported(project, rows_of(("slow", "BUG")))
    draw, saved = random.Random(1), set()
    for kill in range(40):
        saved |= kill_at_random(draw, workers.review_forever, project.store.path, f"reviewer {kill}")
        assert_sound(project.store.path)
        assert saved <= {action for (action,) in query(project, "SELECT action FROM reviews")}
    assert saved


def test_an_import_is_whole_or_absent_after_each_of_35_kills(project):
    draw, saved = random.Random(2), set()
    for kill in range(35):
        saved |= kill_at_random(draw, workers.import_forever, project.store.path, f"file {kill}")
        assert_sound(project.store.path)
        reviews = dict(query(project, "SELECT reviewer, count(*) FROM reviews GROUP BY 1"))
        rows = dict(
            query(
                project, "SELECT name, count(number) FROM runs LEFT JOIN rows ON run_id = runs.id GROUP BY 1"
            )
        )
        assert saved <= reviews.keys() <= rows.keys()
        assert {*reviews.values(), *rows.values()} <= {200}
    assert saved


def test_a_run_repeats_only_the_requests_in_flight_at_each_of_25_kills(project, model):
    draw, kills, concurrency = random.Random(3), 25, 4
    model.delay = 0.005
    for _ in range(kills):
        kill_at_random(draw, workers.judge_forever, project.store.path, model.base_url)
        assert_sound(project.store.path)
    asked = [feedback_of(request) for request in model.requests if feedback_of(request)]
    [(judgements, cases)] = query(project, "SELECT count(*), count(DISTINCT feedback_id) FROM judgements")
    assert judgements == 2 * cases > 0
    assert len(asked) - cases <= kills * concurrency
    assert query(project, "SELECT count(*) FROM runs") == [(1,)]
