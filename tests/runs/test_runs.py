import pytest

from faithfulness.domain import Row, Tag
from faithfulness.errors import JudgeError, UserError
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.runs import catalogue, importing, judging, status
from faithfulness.runs.judging import Order
from faithfulness.store import queue, runs
from tests.model_server import FILTERED, NO_QUOTA, feedback_of, prompt_of
from tests.support import (
    chosen,
    erase,
    imported,
    judge_again,
    judged,
    on_disk,
    query,
    records,
    review,
    rows_of,
    tag_id,
    taught,
    verdicts,
    wait_until,
)

MANY = rows_of(*((f"feedback {number}", "BUG") for number in range(60)))


def asked(model):
    return [text for text in map(feedback_of, model.requests) if text]


def test_repeated_feedback_is_judged_once_and_counted_each_time(project, model):
    run = judged(project, rows_of(("闪退", "BUG"), ("闪退 ", "bug,Editor"), ("闪退", "BUG")))
    assert asked(model) == ["闪退"]
    assert verdicts(project, run) == [{"BUG": "no"}, {"BUG": "no", "Editor": "yes"}, {"BUG": "no"}]
    assert [record["feedback"] for record in records(project, run)] == ["闪退", "闪退 ", "闪退"]
    assert {entry.tag.name: entry.uses for entry in tag_list.entries(project)} == {"BUG": 3, "Editor": 1}


def test_rows_without_feedback_or_tags_are_kept_counted_and_unscored(project, model):
    run = judged(project, rows_of(("", "BUG"), ("no tags", ""), ("slow", "BUG")))
    assert (run.rows, run.no_feedback, run.no_tags) == (3, 1, 1)
    assert [(r["score"], r.get("note")) for r in records(project, run)] == [
        (None, "This row has no feedback."),
        (None, "This row has no tags."),
        (0, None),
    ]
    assert [row.id for row in catalogue.incomplete_rows(project, run.id, 10)] == ["1", "2"]


def test_the_same_rows_resume_and_others_make_a_new_run(project, model):
    first = judged(project, MANY[:3], name="week")
    assert judged(project, MANY[:3]).id == judged(project, MANY[:3], name="week").id == first.id
    assert judged(project, MANY[:4]).id != first.id
    assert len(asked(model)) == 4
    with pytest.raises(UserError, match="Another run is named week"):
        judged(project, MANY[:5], name="week")
    assert len(project.read(runs.newest_first)) == 2


def test_trying_a_few_rows_leaves_the_rest_to_resume(project, model):
    run = judged(project, MANY, name="week", limit=20)
    assert (status.of_run(project, run.id).state, len(asked(model))) == ("paused", 20)
    judged(project, MANY)
    assert (status.of_run(project, run.id).state, len(asked(model))) == ("done", 60)
    assert project.read(runs.existing, run.id).usage.requests == len(model.requests)


def test_a_run_can_be_paused_and_is_never_judged_twice_at_once(project, model):
    model.delay = 0.5
    run = imported(project, MANY, "week", "llm")
    order = Order(chosen("llm", concurrency=2))
    judging.start(project, run.id, order)
    wait_until(lambda: project.read(runs.existing, run.id).progress > 0)
    with pytest.raises(UserError, match="being judged right now"):
        judging.start(project, run.id, order)
    assert status.of_run(project, run.id).state == "running"
    judging.pause(project, run.id)
    assert status.of_run(project, run.id).state in ("pausing", "paused")
    wait_until(lambda: not status.is_going(project, run.id))
    stopped = status.of_run(project, run.id)
    assert stopped.state == "paused"
    assert stopped.counts.total - stopped.counts.due == len(asked(model)) < 60


def test_an_interrupted_run_resumes_unless_its_key_is_gone(project, model):
    def interrupted(name, key):
        run = imported(project, MANY[:2], name, "llm")
        with project.writing() as db:
            runs.set_judge(db, run.id, chosen("llm", typed={model.base_url: key}))
            runs.set_goal(db, run.id, "all")
        assert status.of_run(project, run.id).state == "interrupted"
        return run.id

    keyless, keyed = interrupted("keyless", ""), interrupted("keyed", "typed")
    judging.resume_interrupted(project, chosen("llm"))
    wait_until(lambda: status.of_run(project, keyless).state == "done")
    assert status.of_run(project, keyed).state == "paused"
    assert "needs its key again" in project.read(runs.existing, keyed).stopped_because


def test_only_the_failed_row_is_unjudged_and_retried(project, model):
    model.misbehave = lambda request: FILTERED if feedback_of(request) == "feedback 1" else None
    run = judged(project, MANY[:3])
    failed = records(project, run)[1]
    assert (failed["score"], failed["verdicts"][0]["verdict"]) == (None, None)
    assert status.of_run(project, run.id).errors == {failed["verdicts"][0]["error"]: 1}

    model.misbehave, model.requests[:] = lambda request: None, []
    judge_again(project, run, "unjudged")
    assert asked(model) == ["feedback 1"]
    assert verdicts(project, run) == [{"BUG": "no"}] * 3


def test_a_judge_that_cannot_begin_leaves_nothing(project, model):
    model.key = "another"
    with pytest.raises(JudgeError, match="key"):
        judged(project, MANY)
    assert [query(project, f"SELECT * FROM {table}") for table in ("runs", "feedback", "tags")] == [
        [],
        [],
        [],
    ]


def test_a_judge_that_stops_midway_keeps_its_work_and_says_why(project, model):
    model.misbehave = lambda request: NO_QUOTA if len(model.requests) > 20 else None
    run = judged(project, MANY)
    assert "quota" in run.stopped_because
    assert 0 < status.of_run(project, run.id).counts.due < 60


def test_judging_again_keeps_earlier_judgements_and_reviews(project):
    run = judged(project, rows_of(("The app crashes", "BUG"), ("Please refund me", "BUG")), "local")
    review(project, "Please refund me", "BUG", "yes")
    judge_again(project, run, "all")
    assert query(project, "SELECT count(*) FROM judgements") == [(4,)]
    assert verdicts(project, run)[1] == {"BUG": "yes"}


def test_deleting_a_run_keeps_reviews_and_drops_all_else(project, model):
    run = judged(project, MANY[:3])
    review(project, "feedback 1", "BUG", "yes")
    catalogue.delete(project, run.id)
    assert taught(project) == {("feedback 1", "BUG"): "yes"}
    assert query(project, "SELECT text FROM feedback") == [("feedback 1",)]
    assert [query(project, f"SELECT * FROM {table}") for table in ("rows", "judgements", "exchanges")] == [
        [],
        [],
        [],
    ]


def test_rows_over_a_kinds_limit_are_counted(project):
    tag_list.import_tags(project, [Tag("A", "module", one_a_row=True), Tag("B", "Module"), Tag("C", "type")])
    run = imported(project, rows_of(("one", "A,B"), ("two", "A,C"), ("three", "B,A,C")))
    assert sum(project.read(queue.crowded, run.id).values()) == 2
    assert project.read(queue.count, queue.Filter(run.id, "over limit")) == 2


def test_rows_with_nothing_to_judge_are_refused(project):
    with pytest.raises(UserError, match="No row has both"):
        imported(project, [Row("1", "slow", ())])


def test_a_running_judge_stops_sending_an_erased_example_and_still_finishes(project, model):
    review(project, "Zebrafinch crashes", "BUG", "yes")
    run = imported(project, MANY, "week", "llm")
    model.delay = 0.1
    judging.start(project, run.id, Order(chosen("llm", concurrency=2)))
    wait_until(lambda: project.read(runs.existing, run.id).progress > 0)
    erase(project, 1)
    sent = len(model.requests)
    wait_until(lambda: not status.is_going(project, run.id))
    assert not any("Zebrafinch" in prompt_of(request) for request in model.requests[sent + 2 :])
    assert sent + 2 < len(model.requests)
    assert status.of_run(project, run.id).state == "done"
    assert b"Zebrafinch" not in on_disk(project)


def test_trying_a_few_rows_never_resumes_by_itself_as_the_whole_run(project, model, tmp_path):
    killed = tmp_path / "killed.db"
    judged(project, MANY, name="week", limit=2,
        on_progress=lambda share, left: killed.exists() or project.store.copy_to(killed),
    )  # fmt: skip
    survivor = Project(killed)
    judging.resume_interrupted(survivor, chosen("llm"))
    assert not status.is_going(survivor, 1)
    assert status.of_run(survivor, 1).state == "interrupted"
    assert project.read(runs.existing, 1).stopped_because == ""


def test_a_new_run_that_cannot_begin_behind_the_page_leaves_nothing_either(project, model):
    model.key = "another"
    job = importing.start(
        project, importing.open_or_create(project, MANY, chosen("llm"), name="week"), Order(chosen("llm"))
    )
    wait_until(lambda: project.jobs.ended(job))
    assert "key" in project.jobs.failure(job)
    assert [query(project, f"SELECT * FROM {table}") for table in ("runs", "feedback", "tags")] == [
        [],
        [],
        [],
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda project: tag_list.save(project, [Tag("Billing")]),
        lambda project: tag_list.import_tags(project, [Tag("BUG", definition="Only crashes.")]),
        lambda project: project.write(tag_list.merge, tag_id(project, "BUG"), tag_id(project, "Defect")),
        lambda project: catalogue.delete(project, 1),
    ],
    ids=["a new tag", "a new definition", "a merge", "a deleted run"],
)
def test_a_change_during_a_run_repeats_nothing_and_every_request_is_counted(project, model, change):
    imported(project, rows_of(("another run", "Defect")), "other")
    model.delay, changes = 0.02, [change]
    run = judged(project, MANY, on_progress=lambda share, left: changes and changes.pop()(project))
    assert sorted(asked(model)) == sorted(row.feedback for row in MANY)
    assert (run.usage.requests, status.of_run(project, run.id).state) == (len(model.requests), "done")
