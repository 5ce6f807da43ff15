from dataclasses import replace

import pytest

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.store.reviews import NewReview
from faithfulness.usecases import judging, library, quality, reviewing, runs, tag_list
from tests.model_server import feedback_of, prompt_of
from tests.support import chosen, judged, records, review, rows_of, tag_id, taught, verdicts


def edit(store, old_name, **changes):
    tag_list.save(store, [replace(tag_list.by_id(store)[tag_id(store, old_name)], **changes)])


def test_an_alias_is_the_same_tag(store, model):
    tag_list.import_tags(store, [Tag("Follow list", aliases=("关注列表",))])
    assert verdicts(store, judged(store, rows_of(("slow", "关注列表,followlist")))) == [
        {"Follow list": "yes"}
    ]


def test_an_import_fills_in_without_blanking(store):
    tag_list.import_tags(store, [Tag("bug", "type", "Broken.", ("故障",))])
    assert tag_list.import_tags(store, [Tag("BUG", aliases=("缺陷",))]) == 1
    assert tag_list.import_tags(store, [Tag("故障")]) == 0
    [tag] = tag_list.by_id(store).values()
    assert (tag.name, tag.kind, tag.definition, tag.aliases) == ("BUG", "type", "Broken.", ("故障", "缺陷"))


def test_a_name_that_another_tag_has_refuses_the_whole_import(store):
    tag_list.import_tags(store, [Tag("A"), Tag("B")])
    with pytest.raises(UserError, match="merge them"):
        tag_list.import_tags(store, [Tag("C"), Tag("A", aliases=("b",))])
    assert [tag.name for tag in tag_list.by_id(store).values()] == ["A", "B"]


def test_a_rename_keeps_reviews(store):
    review(store, "slow", "BUG", "no")
    edit(store, "BUG", name="Defect")
    assert taught(store) == {("slow", "Defect"): "no"}


def test_a_merge_keeps_reviews_and_shows_a_clash_as_disputed(store, model):
    run = judged(store, rows_of(("one", "Crash,BUG"), ("two", "Crash"), ("two", "BUG"), ("three", "Crash")))
    review(store, "one", "Crash", "yes")
    review(store, "one", "BUG", "no")
    review(store, "three", "Crash", "no", state="pinned")

    assert tag_list.merge(store, tag_id(store, "Crash"), tag_id(store, "BUG")) == 1
    assert taught(store) == {("three", "BUG"): "no"}
    assert library.search(store, "pinned")[1] == 1
    assert [list(row) for row in verdicts(store, run)] == [["BUG"]] * 4
    assert records(store, run)[0]["verdicts"][0]["disputed"]
    assert quality.of_run(store, run.id).tags == 4

    review(store, "one", "Crash", "yes", reason="on second thoughts")
    assert taught(store)["one", "BUG"] == "yes"


def test_a_review_made_before_a_merge_can_be_undone_after_it(store, model):
    judged(store, rows_of(("one", "Crash"), ("two", "BUG")))
    crash = tag_id(store, "Crash")
    action = reviewing.save(store, [NewReview(1, crash, "first", "no")])
    tag_list.merge(store, crash, tag_id(store, "BUG"))
    reviewing.undo(store, action)
    assert taught(store) == {}
    reviewing.save(store, [NewReview(1, crash, "first", "yes")])  # From a page drawn before the merge.
    assert taught(store) == {("one", "BUG"): "yes"}


def test_a_changed_definition_outdates_judgements_and_flags_reviews(store, model):
    run = judged(store, rows_of(("one", "BUG,Editor"), ("two", "Editor")))
    review(store, "one", "BUG", "yes")
    edit(store, "BUG", kind="type")
    assert tag_list.out_of_date(store) == ([], 0)

    edit(store, "BUG", definition="Only crashes.")
    assert tag_list.out_of_date(store) == ([run], 1)
    model.requests.clear()
    judging.judge(store, run.id, chosen("llm").endpoint({}), again="outdated")
    assert [feedback_of(request) for request in model.requests] == ["", "one"]
    assert runs.status(store, run.id).counts.outdated == 0
    assert library.search(store, "outdated")[1] == 1


def test_statements_are_written_once_and_a_rewording_wins(store, model):
    judged(store, rows_of(("one", "BUG")))
    judged(store, rows_of(("two", "BUG")))
    assert [feedback_of(request) for request in model.requests] == ["", "one", "two"]

    tag_list.reword(store, tag_id(store, "BUG"), "en", "Something is broken.")
    run = judged(store, rows_of(("three", "BUG")))
    assert "Something is broken." in prompt_of(model.requests[-1])
    assert records(store, run)[0]["verdicts"][0]["statement"] == "Something is broken."


def test_only_an_unused_tag_can_be_deleted(store):
    review(store, "slow", "BUG", "no")
    tag_list.save(store, [Tag("Spare")])
    tag_list.delete(store, tag_id(store, "Spare"))
    with pytest.raises(UserError, match="Merge it"):
        tag_list.delete(store, tag_id(store, "BUG"))
    assert [tag.name for tag in tag_list.by_id(store).values()] == ["BUG"]


@pytest.mark.parametrize("alias", ["Account", "Login"])
def test_an_import_never_fuses_two_of_its_tags(store, alias):
    review(store, "Cannot sign in", "Login", "yes")
    with pytest.raises(UserError, match=r"another tag|share a name"):
        tag_list.import_tags(store, [Tag("Login", aliases=("Account",)), Tag("Billing", aliases=(alias,))])
    assert taught(store) == {("Cannot sign in", "Login"): "yes"}


def test_a_merge_fills_the_target_and_flags_reviews_made_under_another_definition(store):
    tag_list.import_tags(store, [Tag("A", "type", "One meaning."), Tag("B"), Tag("C", definition="Another.")])
    review(store, "slow", "A", "no")
    tag_list.merge(store, tag_id(store, "A"), tag_id(store, "B"))
    assert (tag_list.by_id(store)[tag_id(store, "B")].definition, tag_list.out_of_date(store)[1]) == (
        "One meaning.",
        0,
    )
    tag_list.merge(store, tag_id(store, "B"), tag_id(store, "C"))
    [merged] = tag_list.by_id(store).values()
    assert (merged.name, merged.kind, merged.definition, merged.aliases) == (
        "C",
        "type",
        "Another.",
        ("B", "A"),
    )
    assert tag_list.out_of_date(store)[1] == 1
