from dataclasses import replace

import pytest

from faithfulness.errors import UserError
from faithfulness.library import curating, prompt_use
from faithfulness.review import reviewing
from faithfulness.store import examples, reviews
from faithfulness.store.reviews import NewReview
from tests.model_server import prompt_of
from tests.support import chosen, curate, judged, records, review, rows_of, taught


def only_example(project, shelf="in use"):
    [example], _total = project.read(examples.search, shelf)
    return example


def edit(project, example, reviewer, **changes):
    curating.revise(project, [(example, replace(example, **changes))], reviewer)


def test_a_retired_example_leaves_the_prompt_but_its_review_still_wins(project, model):
    review(project, "排序不好用", "BUG", "yes", reason="顺序错了")
    assert "顺序错了" in prompt_use.preview(project, "排序很乱", "bug", chosen("llm"))
    assert project.read(examples.search, "in use", "排序")[1] == 1

    curate(project, "retired")
    assert "顺序错了" not in prompt_use.preview(project, "排序很乱", "bug", chosen("llm"))
    assert model.requests == []
    assert records(project, judged(project, rows_of(("排序不好用", "BUG"))))[0]["score"] == 1


def test_the_preview_is_the_prompt_that_is_sent(project, model):
    review(project, "It crashes a lot", "BUG", "yes")
    judged(project, rows_of(("Earlier", "BUG")), question="Is it urgent?")
    preview = prompt_use.preview(project, "It crashed again", "BUG", chosen("llm"))
    judged(project, rows_of(("It crashed again", "BUG")), question="Is it urgent?")
    assert preview == prompt_of(model.requests[-1])


def test_an_edit_appends_and_leaves_no_dispute(project):
    review(project, "slow", "BUG", "yes", "first", state="pinned")
    edit(
        project, only_example(project), "second", verdict="no", reason="only slow", statement="It is broken."
    )
    example = only_example(project)
    assert (example.verdict, example.reason, example.statement) == ("no", "only slow", "It is broken.")
    assert len(reviewing.history(project, example.feedback_id)) == 2


def test_an_example_after_which_people_keep_overriding_seems_to_hurt(project, model):
    review(project, "The editor is ugly", "BUG", "no")
    review(project, "The editor is fine", "Editor", "yes")
    rows = rows_of(*((f"The editor crashes, case {n}", "BUG,Editor") for n in range(12)))
    judged(project, rows)
    for row in rows:
        review(project, row.feedback, "BUG", "yes")
        review(project, row.feedback, "Editor", "yes")
    [(example, outcome)] = curating.hurting(project)
    assert (example.feedback, outcome) == ("The editor is ugly", (0, 12))
    assert {
        (judge, person)
        for _text, judge, person in project.read(examples.shown_to, example.feedback_id, example.tag.id)
    } == {("no", "yes")}


def test_near_identical_examples_with_opposite_verdicts_are_listed(project):
    review(project, "The app is slow to open", "BUG", "yes")
    review(project, "The app is so slow to open!", "BUG", "no")
    review(project, "Please add a dark theme", "BUG", "no")
    [pair] = curating.contradictions(project)
    assert [example.feedback for example in pair] == [
        "The app is slow to open",
        "The app is so slow to open!",
    ]


def test_a_correct_review_of_a_retired_example_teaches_again(project):
    review(project, "slow", "BUG", "yes")
    curate(project, "retired")
    action = reviewing.save(project, [NewReview(1, 1, "first", "no")])
    assert taught(project) == {("slow", "BUG"): "no"}
    project.write(reviews.undo, action)
    assert only_example(project, "retired").verdict == "yes"


def test_a_pin_stays_with_its_review_through_new_words_but_not_a_flip(project):
    review(project, "slow", "BUG", "yes")
    curate(project, "pinned")
    edit(project, only_example(project), "first", reason="it hangs")
    before = only_example(project, "pinned")
    assert before.reason == "it hangs"
    reviewing.save(project, [NewReview(1, 1, "first", "no")])
    project.write(reviews.curate, [(before.id, "pinned")])  # From a page drawn before the flip.
    assert (only_example(project).verdict, only_example(project).pinned) == ("no", False)


def test_a_stale_edit_or_pin_changes_nothing_and_says_so(project):
    review(project, "slow", "BUG", "yes")
    stale = only_example(project)
    edit(project, stale, "second", verdict="no")
    with pytest.raises(reviewing.Stale):
        edit(project, stale, "first", reason="it hangs")
    assert curating.set_state(project, [stale], "pinned") == 0
    assert taught(project) == {("slow", "BUG"): "no"}


def test_new_words_do_not_bring_back_what_a_colleague_has_retired(project):
    review(project, "slow", "BUG", "yes", state="pinned")
    stale = only_example(project)
    curate(project, "retired")
    edit(project, stale, "first", reason="it hangs")
    assert only_example(project, "retired").reason == "it hangs"


def test_a_written_example_teaches_or_is_refused(project):
    review(project, "slow", "BUG", "yes", state="retired")
    with pytest.raises(UserError, match="the other way"):
        curating.write(project, "slow", "BUG", "no", "", "second")
    curating.write(project, "Slow", "bug", "yes", "", "second")
    assert taught(project) == {("slow", "BUG"): "yes"}
