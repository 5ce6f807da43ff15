import csv
import shutil
from dataclasses import replace

import pytest

from faithfulness.domain import RightTags, Row
from faithfulness.paths import DEMO_DATA
from faithfulness.project import Project
from faithfulness.review import review_import
from faithfulness.runs import costs, importing, results
from faithfulness.runs.judging import Order
from faithfulness.store import judgements, runs
from tests.model_server import FILTERED, feedback_of
from tests.support import chosen, judge_again, judged, records, rows_of

with (DEMO_DATA / "feedback.csv").open(encoding="utf-8") as file:
    DEMO = list({row["feedback"]: row for row in csv.DictReader(file) if row["tags"]}.values())[:150]
ROWS = [Row(row["id"], row["feedback"], tuple(row["tags"].split("; "))) for row in DEMO]
RIGHT = {row["feedback"]: row["right_tags"].split("; ") for row in DEMO}


@pytest.fixture(scope="module")
def judged_locally(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cascade") / "faithfulness.db")
    judged(project, ROWS, "local")
    return project.store.path.parent


@pytest.fixture
def project(tmp_path, judged_locally):
    shutil.copytree(judged_locally, tmp_path / "copy")
    return Project(tmp_path / "copy" / "faithfulness.db")


@pytest.fixture
def oracle(model):
    model.verdict = lambda feedback, tag: "yes" if tag in RIGHT[feedback] else "no"
    return model


def asked(model):
    return [feedback for request in model.requests if (feedback := feedback_of(request))]


def mistakes(project, run):
    """The judge's own, whatever people said since."""
    cases = (case for _row, case in results.of_rows(project, run.id))
    return sum((r.judge_verdict == "yes") != (r.tag.name in RIGHT[c.feedback]) for c in cases for r in c.tags)


def review_completely(project, rows):
    reviews = [RightTags(row.feedback, tuple(filter(None, RIGHT[row.feedback])), "first") for row in rows]
    review_import.import_reviews(project, reviews)


def test_it_asks_about_the_doubtful_rows_only_and_no_more_than_it_quoted(project, oracle):
    local = project.read(runs.newest_first)[0]
    quoted = importing.quote(project, ROWS, Order(chosen("cascade")), name=None, question=local.question)
    run = judged(project, ROWS, "cascade")
    assert 30 < len(asked(oracle)) <= 45 <= quoted.usage.requests
    assert mistakes(project, run) < mistakes(project, local) - 10
    assert project.read(judgements.counts, run.id).due == 0
    for record in records(project, run):
        for verdict in record["verdicts"]:
            assert (verdict["probability"] >= 0.5) == (verdict["verdict"] == "yes")
            assert ("model" in verdict or "contested" in verdict) == (record["feedback"] in asked(oracle))


def test_a_few_rows_all_go_to_the_model(project, model):
    run = judged(project, rows_of(("The page is slow.", "Performance"), ("Make it blue.", "BUG")), "cascade")
    found = [(v["verdict"], v.get("model")) for record in records(project, run) for v in record["verdicts"]]
    assert found == [("yes", "scripted"), ("no", "scripted")]


def test_reviews_take_a_poor_models_say_away_without_paying_again(project, model):
    model.verdict = lambda feedback, tag: "no" if tag in RIGHT[feedback] else "yes"
    local, run = project.read(runs.newest_first)[0], judged(project, ROWS, "cascade")
    assert mistakes(project, run) > mistakes(project, local) + 10
    review_completely(project, ROWS[:100])
    for each in (local, run):
        judge_again(project, each, "all")
    assert mistakes(project, run) <= mistakes(project, local) + 2
    assert len(asked(model)) == len(set(asked(model)))
    overruled = [
        v for r in records(project, run) for v in r["verdicts"] if v.get("contested") and "model" not in v
    ]
    assert len(overruled) > 20


def test_asking_again_pays_for_new_rows_only_and_then_for_none(project, oracle):
    run = judged(project, ROWS, "cascade")
    first = set(asked(oracle))
    review_completely(project, [row for row in ROWS if row.feedback in first])
    quoted, before = costs.quote_run(project, run, chosen("cascade"), "all"), len(oracle.requests)
    judge_again(project, run, "all")
    assert len(asked(oracle)) == len(set(asked(oracle))) > len(first)
    assert len(oracle.requests) - before <= quoted.usage.requests + 2  # Statements come as tags do.
    before = len(oracle.requests)
    assert costs.quote_run(project, run, chosen("cascade"), "all").usage.requests == 0
    judge_again(project, run, "all")
    assert len(oracle.requests) == before


def test_at_the_spending_limit_every_row_has_a_verdict_and_a_higher_limit_goes_on(project, oracle):
    judge = replace(chosen("cascade"), price=(100, 100), concurrency=1)
    run = judged(project, ROWS, judge, max_cost=1.5)
    paid = len(asked(oracle))
    assert 0 < paid < 30 and "spending limit" in run.stopped_because
    assert project.read(judgements.without_verdict, run.id) == 0 < project.read(judgements.counts, run.id).due
    judged(project, ROWS, judge)
    assert len(asked(oracle)) == paid
    judged(project, ROWS, judge, max_cost=100)
    assert 30 < len(asked(oracle)) == len(set(asked(oracle))) <= 45
    assert project.read(judgements.counts, run.id).due == 0


def test_where_the_model_fails_the_local_verdict_stands_and_says_so(project, model):
    model.misbehave = lambda request: FILTERED if "slow" in feedback_of(request) else None
    run = judged(project, rows_of(("The page is slow.", "Performance"), ("Make it blue.", "BUG")), "cascade")
    verdict = records(project, run)[0]["verdicts"][0]
    assert (verdict["verdict"], "model" in verdict) == ("yes", False)
    assert verdict["reason"].endswith("scripted gave no verdict.")
