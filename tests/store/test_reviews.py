import sqlite3
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from faithfulness.domain import Review
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.review import review_import, reviewing
from faithfulness.store import examples, reviews
from faithfulness.store.reviews import NewReview
from tests.support import curate, imported, judged, query, records, review, rows_of, taught

OLD, NEW = "2026-01-01T00:00:00.000000+00:00", "2026-06-01T00:00:00.000000+00:00"


def test_a_review_wins_wherever_the_feedback_and_tag_appear_again(project, model):
    review(project, "It  CRASHES", "ｂｕｇ", "yes", reason="a crash")
    [verdict] = records(project, judged(project, rows_of(("it crashes", "BUG"))))[0]["verdicts"]
    assert (verdict["verdict"], verdict["source"], verdict["reason"]) == ("yes", "review", "a crash")


def test_a_dispute_shows_the_judges_verdict_and_teaches_nothing_until_settled(project, model):
    run = judged(project, rows_of(("slow", "BUG")))
    review(project, "slow", "BUG", "yes", "first")
    review(project, "slow", "BUG", "no", "second")
    [verdict] = records(project, run)[0]["verdicts"]
    assert (verdict["verdict"], verdict["source"], verdict["disputed"]) == ("no", "judge", True)
    assert taught(project) == {}
    assert len(list(reviewing.exported(project))) == 2

    [sides] = project.read(examples.disputes)
    curating.settle(project, sides[0], sides, "third")
    assert taught(project) == {("slow", "BUG"): "yes"}
    history = reviewing.history(project, sides[0].feedback_id)
    assert [event.who for event in history] == ["third", "second", "first", "scripted"]


def test_an_older_review_never_replaces_a_newer_one(project):
    review(project, "slow", "BUG", "no", time=NEW)
    review(project, "slow", "BUG", "yes", time=OLD, state="retired")
    assert taught(project) == {("slow", "BUG"): "no"}


def test_an_export_imports_whole_and_twice_changes_nothing(project, tmp_path):
    review(project, "slow", "BUG", "no", time=OLD, state="pinned", reason="=1+1", override=True)
    review(project, "fast", "BUG", "no", "first")
    review(project, "fast", "BUG", "yes", "second")
    exported, other = list(reviewing.exported(project)), Project(tmp_path / "other.db")
    assert [review_import.import_reviews(other, exported) for _ in range(2)] == [3, 0]
    assert list(reviewing.exported(other)) == exported


def test_an_import_brings_a_changed_example_state(project, tmp_path):
    review(project, "slow", "BUG", "no")
    other = Project(tmp_path / "other.db")
    review_import.import_reviews(other, list(reviewing.exported(project)))
    curate(project, "retired")
    review_import.import_reviews(other, list(reviewing.exported(project)))
    assert taught(other) == {}


def test_only_a_review_that_differs_from_the_judge_is_an_override(project, model):
    judged(project, rows_of(("slow", "BUG,Speed")))
    review(project, "slow", "BUG", "yes")
    review(project, "slow", "Speed", "yes")
    assert {r.tag: r.override for r in reviewing.exported(project)} == {"BUG": True, "Speed": False}


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE reviews SET verdict = 'no'",
        "DELETE FROM reviews",
        "UPDATE judgements SET verdict = 'yes'",
        "UPDATE judgements SET reason = 'other'",
    ],
)
def test_the_database_itself_refuses_edits(project, model, sql):
    judged(project, rows_of(("slow", "BUG")))
    review(project, "slow", "BUG", "yes")
    with pytest.raises(sqlite3.IntegrityError), project.writing() as db:
        db.execute(sql)


saves = st.tuples(
    st.sampled_from("AB"), st.sampled_from(["yes", "no"]), st.sampled_from(["own", "own", "all"])
)
_files = count()


@settings(
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(st.lists(saves | st.integers(0, 9), max_size=10))
def test_any_saves_and_undos_come_to_what_those_not_undone_say(tmp_path, steps):
    project = Project(tmp_path / f"{next(_files)}.db")
    imported(project, rows_of(("slow", "BUG")))
    standing = {}
    for step in steps:
        if isinstance(step, tuple):
            new = [NewReview(1, 1, *step[:2], replaces=step[2])]
            action = reviewing.save(project, new)
            project.write(reviewing.record, new, late_action=action)  # Sent twice.
            standing[action] = step
        elif standing:
            action = list(standing)[step % len(standing)]
            project.write(reviews.undo, action)
            del standing[action]

    expected = {}
    for reviewer, verdict, replaces in standing.values():
        expected = ({} if replaces == "all" else expected) | {reviewer: verdict}
    assert {r.reviewer: r.verdict for r in reviewing.exported(project)} == expected
    assert bool(taught(project)) == (len(set(expected.values())) == 1)
    assert query(project, "SELECT reviewed FROM cases") == [(bool(expected),)]
    assert query(project, "SELECT count(*) FROM reviews") == [
        (sum(isinstance(step, tuple) for step in steps),)
    ]


def test_a_file_imported_again_does_not_revert_a_correction(project):
    review(project, "slow", "BUG", "yes")
    reviewing.save(project, [NewReview(1, 1, "first", "no")])
    review(project, "slow", "BUG", "yes")
    assert taught(project) == {("slow", "BUG"): "no"}


def test_a_reviewers_last_word_in_a_file_counts_and_the_others_are_kept(project):
    given = [Review("slow", "BUG", verdict, reviewer="first") for verdict in ("yes", "no")]
    assert [review_import.import_reviews(project, given) for _ in range(2)] == [2, 0]
    assert taught(project) == {("slow", "BUG"): "no"}
    assert review_import.import_reviews(project, given[:1]) == 1


def test_a_settlement_settles_wherever_it_is_imported(project, tmp_path):
    review(project, "slow", "BUG", "yes", "first")
    review(project, "slow", "BUG", "no", "second")
    other = Project(tmp_path / "other.db")
    review_import.import_reviews(other, list(reviewing.exported(project)))
    [sides] = project.read(examples.disputes)
    curating.settle(project, sides[0], sides, "third")
    review_import.import_reviews(other, list(reviewing.exported(project)))
    assert taught(other) == {("slow", "BUG"): "yes"}
