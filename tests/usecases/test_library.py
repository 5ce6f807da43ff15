from faithfulness.usecases import audit, library, reviewing, runs
from tests.model_server import prompt_of
from tests.support import chosen, judged, on_disk, query, records, review, rows_of, taught


def only_example(store, shelf="in use"):
    [example], _total = library.search(store, shelf)
    return example


def test_a_retired_example_leaves_the_prompt_but_its_review_still_wins(store, model):
    review(store, "排序不好用", "BUG", "yes", reason="顺序错了")
    assert "顺序错了" in library.preview_prompt(store, "排序很乱", "bug", chosen("llm"))
    assert library.search(store, "in use", "排序")[1] == 1

    library.set_state(store, [only_example(store)], "retired")
    assert "顺序错了" not in library.preview_prompt(store, "排序很乱", "bug", chosen("llm"))
    assert model.requests == []
    assert records(store, judged(store, rows_of(("排序不好用", "BUG"))))[0]["score"] == 1


def test_the_preview_is_the_prompt_that_is_sent(store, model):
    review(store, "It crashes a lot", "BUG", "yes")
    judged(store, rows_of(("Earlier", "BUG")))
    preview = library.preview_prompt(store, "It crashed again", "BUG", chosen("llm"))
    judged(store, rows_of(("It crashed again", "BUG")))
    assert preview == prompt_of(model.requests[-1])


def test_an_edit_appends_and_leaves_no_dispute(store):
    review(store, "slow", "BUG", "yes", "first", state="pinned")
    library.edit(store, only_example(store), "second", "no", "only slow", "It is broken.")
    example = only_example(store, "pinned")
    assert (example.verdict, example.reason, example.statement) == ("no", "only slow", "It is broken.")
    assert len(reviewing.history(store, example.feedback_id)) == 2


def test_an_example_after_which_people_keep_overriding_seems_to_hurt(store, model):
    review(store, "The editor is ugly", "BUG", "no")
    review(store, "The editor is fine", "Editor", "yes")
    rows = rows_of(*((f"The editor crashes, case {n}", "BUG,Editor") for n in range(12)))
    judged(store, rows)
    for row in rows:
        review(store, row.feedback, "BUG", "yes")
        review(store, row.feedback, "Editor", "yes")
    [(example, outcome)] = library.hurting(store)
    assert (example.feedback, outcome) == ("The editor is ugly", (0, 12))
    assert {(judge, person) for _text, judge, person in library.shown_to(store, example)} == {("no", "yes")}


def test_near_identical_examples_with_opposite_verdicts_are_listed(store):
    review(store, "The app is slow to open", "BUG", "yes")
    review(store, "The app is so slow to open!", "BUG", "no")
    review(store, "Please add a dark theme", "BUG", "no")
    [pair] = library.contradictions(store)
    assert [example.feedback for example in pair] == [
        "The app is slow to open",
        "The app is so slow to open!",
    ]


def test_erasure_leaves_no_trace_on_disk_and_everything_else_working(store, model):
    secret = "Zebrafinch account crashes whenever I attach a photo"
    review(store, secret, "BUG", "yes", reason="Zebrafinch said so")
    rows = rows_of(
        (secret, "BUG"), ("My account crashes whenever I attach a photo", "BUG"), (secret.upper(), "")
    )
    made = [judged(store, rows, "llm", "llm"), judged(store, rows, "local", "local")]
    audit.draw(store, made[0].id, 5)
    vectors = query(store, "SELECT count(*) FROM embeddings")

    with store.connected():  # Another tab is open.
        library.erase(store, only_example(store).feedback_id)
        assert b"zebrafinch" not in on_disk(store).lower()
    assert query(store, "SELECT count(*) FROM embeddings") < vectors
    assert taught(store) == {}
    for run in made:
        assert [record["id"] for record in records(store, run)] == ["2"]
        assert (runs.get(store, run.id).rows, runs.get(store, run.id).no_tags) == (1, 0)
