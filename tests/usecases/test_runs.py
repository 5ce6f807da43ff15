import time
from dataclasses import replace

import pytest

from faithfulness.domain import Row, Tag
from faithfulness.errors import JudgeError, UserError
from faithfulness.store import Store
from faithfulness.store import runs as stored_runs
from faithfulness.usecases import importing, judging, library, runs, tag_list
from tests.model_server import FILTERED, NO_QUOTA, feedback_of, prompt_of
from tests.support import chosen, imported, judged, on_disk, query, records, review, rows_of, taught, verdicts

MANY = rows_of(*((f"feedback {number}", "BUG") for number in range(60)))


def asked(model):
    return [text for text in map(feedback_of, model.requests) if text]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_repeated_feedback_is_judged_once_and_counted_each_time(store, model):
    run = judged(store, rows_of(("闪退", "BUG"), ("闪退 ", "bug,Editor"), ("闪退", "BUG")))
    assert asked(model) == ["闪退"]
    assert verdicts(store, run) == [{"BUG": "no"}, {"BUG": "no", "Editor": "yes"}, {"BUG": "no"}]
    assert [record["feedback"] for record in records(store, run)] == ["闪退", "闪退 ", "闪退"]
    assert {entry.tag.name: entry.uses for entry in tag_list.entries(store)} == {"BUG": 3, "Editor": 1}


def test_rows_without_feedback_or_tags_are_kept_counted_and_unscored(store, model):
    run = judged(store, rows_of(("", "BUG"), ("no tags", ""), ("slow", "BUG")))
    assert (run.rows, run.no_feedback, run.no_tags) == (3, 1, 1)
    assert [(r["score"], r.get("note")) for r in records(store, run)] == [
        (None, "This row has no feedback."),
        (None, "This row has no tags."),
        (0, None),
    ]
    assert [row.id for row in runs.incomplete_rows(store, run.id, 10)] == ["1", "2"]


def test_the_same_rows_resume_and_others_make_a_new_run(store, model):
    first = judged(store, MANY[:3], name="week")
    assert judged(store, MANY[:3]).id == judged(store, MANY[:3], name="week").id == first.id
    assert judged(store, MANY[:4]).id != first.id
    assert len(asked(model)) == 4
    with pytest.raises(UserError, match="Another run is named week"):
        judged(store, MANY[:5], name="week")
    assert len(runs.newest_first(store)) == 2


def test_trying_a_few_rows_leaves_the_rest_to_resume(store, model):
    run = importing.judge_rows(store, MANY, chosen("llm"), {}, name="week", limit=20)
    assert (runs.status(store, run.id).state, len(asked(model))) == ("paused", 20)
    judged(store, MANY)
    assert (runs.status(store, run.id).state, len(asked(model))) == ("done", 60)
    assert runs.get(store, run.id).usage.requests == len(model.requests)


def test_a_run_can_be_paused_and_is_never_judged_twice_at_once(store, model):
    model.delay = 0.5
    run = runs.open_or_create(store, MANY, chosen("llm"), name="week")[0]
    endpoint = replace(chosen("llm"), concurrency=2).endpoint({})
    judging.start(store, run.id, endpoint)
    wait_until(lambda: runs.get(store, run.id).progress > 0)
    with pytest.raises(UserError, match="being judged right now"):
        judging.judge(store, run.id, endpoint)
    assert runs.status(store, run.id).state == "running"
    judging.pause(store, run.id)
    wait_until(lambda: not judging.is_going(store, run.id))
    status = runs.status(store, run.id)
    assert status.state == "paused"
    assert status.counts.total - status.counts.due == len(asked(model)) < 60


def test_an_interrupted_run_resumes_unless_its_key_is_gone(store, model):
    def interrupted(name, key):
        run = runs.open_or_create(store, MANY[:2], chosen("llm"), name=name)[0]
        with store.writing() as db:
            stored_runs.set_endpoint(db, run.id, replace(model.endpoint(), api_key=key))
            stored_runs.set_going(db, run.id, True)
        assert runs.status(store, run.id).state == "interrupted"
        return run.id

    keyless, keyed = interrupted("keyless", ""), interrupted("keyed", "typed")
    judging.resume_interrupted(store, chosen("llm"))
    wait_until(lambda: runs.status(store, keyless).state == "done")
    assert runs.status(store, keyed).state == "paused"
    assert "needs its key again" in runs.get(store, keyed).message


def test_only_the_failed_row_is_unjudged_and_retried(store, model):
    model.misbehave = lambda request: FILTERED if feedback_of(request) == "feedback 1" else None
    run = judged(store, MANY[:3])
    failed = records(store, run)[1]
    assert (failed["score"], failed["verdicts"][0]["verdict"]) == (None, None)
    assert runs.status(store, run.id).errors == {failed["verdicts"][0]["error"]: 1}

    model.misbehave, model.requests[:] = lambda request: None, []
    judging.judge(store, run.id, chosen("llm").endpoint({}), again="unjudged")
    assert asked(model) == ["feedback 1"]
    assert verdicts(store, run) == [{"BUG": "no"}] * 3


def test_a_judge_that_cannot_begin_leaves_nothing(store, model):
    model.key = "another"
    with pytest.raises(JudgeError, match="key"):
        judged(store, MANY)
    assert [query(store, f"SELECT * FROM {table}") for table in ("runs", "feedback", "tags")] == [[], [], []]


def test_a_judge_that_stops_midway_keeps_its_work_and_says_why(store, model):
    model.misbehave = lambda request: NO_QUOTA if len(model.requests) > 20 else None
    run = judged(store, MANY)
    assert "quota" in run.message
    assert 0 < runs.status(store, run.id).counts.due < 60


def test_judging_again_keeps_earlier_judgements_and_reviews(store):
    run = judged(store, rows_of(("The app crashes", "BUG"), ("Please refund me", "BUG")), "local")
    review(store, "Please refund me", "BUG", "yes")
    judging.judge(store, run.id, None, again="all")
    assert query(store, "SELECT count(*) FROM judgements") == [(4,)]
    assert verdicts(store, run)[1] == {"BUG": "yes"}


def test_deleting_a_run_keeps_reviews_and_drops_all_else(store, model):
    run = judged(store, MANY[:3])
    review(store, "feedback 1", "BUG", "yes")
    runs.delete(store, run.id)
    assert taught(store) == {("feedback 1", "BUG"): "yes"}
    assert query(store, "SELECT text FROM feedback") == [("feedback 1",)]
    assert [query(store, f"SELECT * FROM {table}") for table in ("rows", "judgements", "exchanges")] == [
        [],
        [],
        [],
    ]


def test_rows_over_a_kinds_limit_are_counted(store):
    tag_list.import_tags(store, [Tag("A", "module", one_a_row=True), Tag("B", "Module"), Tag("C", "type")])
    run = imported(store, rows_of(("one", "A,B"), ("two", "A,C"), ("three", "B,A,C")))
    assert runs.rows_over_limit(store, run.id) == 2


def test_rows_with_nothing_to_judge_are_refused(store):
    with pytest.raises(UserError, match="No row has both"):
        imported(store, [Row("1", "slow", ())])


def test_a_running_judge_stops_sending_an_erased_example_and_still_finishes(store, model):
    review(store, "Zebrafinch crashes", "BUG", "yes")
    run = runs.open_or_create(store, MANY, chosen("llm"), name="week")[0]
    model.delay = 0.1
    judging.start(store, run.id, replace(chosen("llm"), concurrency=2).endpoint({}))
    wait_until(lambda: runs.get(store, run.id).progress > 0)
    library.erase(store, 1)
    sent = len(model.requests)
    wait_until(lambda: not judging.is_going(store, run.id))
    assert not any("Zebrafinch" in prompt_of(request) for request in model.requests[sent + 2 :])
    assert sent + 2 < len(model.requests)
    assert runs.status(store, run.id).state == "done"
    assert b"Zebrafinch" not in on_disk(store)


def test_trying_a_few_rows_never_resumes_by_itself_as_the_whole_run(store, model, tmp_path):
    killed = tmp_path / "killed.db"
    importing.judge_rows(
        store, MANY, chosen("llm"), {}, name="week", limit=2,
        on_progress=lambda share, left: killed.exists() or store.copy_to(killed),
    )  # fmt: skip
    survivor = Store(killed)
    judging.resume_interrupted(survivor, chosen("llm"))
    assert not judging.is_going(survivor, 1)
    assert runs.status(survivor, 1).state == "interrupted"
    assert runs.get(store, 1).message == ""
