from dataclasses import replace

import pytest

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.library import tag_list
from faithfulness.quality import precision
from faithfulness.review import reviewing
from faithfulness.runs import status
from faithfulness.store import examples, reviews, tags
from faithfulness.store.reviews import NewReview
from tests.model_server import feedback_of, prompt_of
from tests.support import imported, judge_again, judged, records, review, rows_of, tag_id, taught, verdicts


def edit(project, old_name, **changes):
    tag_list.save(project, [replace(project.read(tags.by_id)[tag_id(project, old_name)], **changes)])


def test_an_alias_is_the_same_tag(project, model):
    tag_list.import_tags(project, [Tag("Follow list", aliases=("关注列表",))])
    assert verdicts(project, judged(project, rows_of(("slow", "关注列表,followlist")))) == [
        {"Follow list": "yes"}
    ]


def test_an_import_fills_in_without_blanking(project):
    tag_list.import_tags(project, [Tag("bug", "type", "Broken.", ("故障",))])
    assert tag_list.import_tags(project, [Tag("BUG", aliases=("缺陷",))]) == 1
    assert tag_list.import_tags(project, [Tag("故障")]) == 0
    [tag] = project.read(tags.by_id).values()
    assert (tag.name, tag.kind, tag.definition, tag.aliases) == ("BUG", "type", "Broken.", ("故障", "缺陷"))


def test_a_name_that_another_tag_has_refuses_the_whole_import(project):
    tag_list.import_tags(project, [Tag("A"), Tag("B")])
    with pytest.raises(UserError, match="merge them"):
        tag_list.import_tags(project, [Tag("C"), Tag("A", aliases=("b",))])
    assert [tag.name for tag in project.read(tags.by_id).values()] == ["A", "B"]


def test_a_rename_keeps_reviews(project):
    review(project, "slow", "BUG", "no")
    edit(project, "BUG", name="Defect")
    assert taught(project) == {("slow", "Defect"): "no"}


def test_a_merge_keeps_reviews_and_shows_a_clash_as_disputed(project, model):
    run = judged(project, rows_of(("one", "Crash,BUG"), ("two", "Crash"), ("two", "BUG"), ("three", "Crash")))
    review(project, "one", "Crash", "yes")
    review(project, "one", "BUG", "no")
    review(project, "three", "Crash", "no", state="pinned")

    assert project.write(tag_list.merge, tag_id(project, "Crash"), tag_id(project, "BUG")) == 1
    assert taught(project) == {("three", "BUG"): "no"}
    assert project.read(examples.search, "pinned")[1] == 1
    assert [list(row) for row in verdicts(project, run)] == [["BUG"]] * 4
    assert records(project, run)[0]["verdicts"][0]["disputed"]
    assert precision.of_run(project, run.id).tags == 4

    review(project, "one", "Crash", "yes", reason="on second thoughts")
    assert taught(project)["one", "BUG"] == "yes"


def test_a_review_made_before_a_merge_can_be_undone_after_it(project, model):
    judged(project, rows_of(("one", "Crash"), ("two", "BUG")))
    crash = tag_id(project, "Crash")
    action = reviewing.save(project, [NewReview(1, crash, "first", "no")])
    project.write(tag_list.merge, crash, tag_id(project, "BUG"))
    project.write(reviews.undo, action)
    assert taught(project) == {}
    reviewing.save(project, [NewReview(1, crash, "first", "yes")])  # From a page drawn before the merge.
    assert taught(project) == {("one", "BUG"): "yes"}


def test_a_changed_definition_outdates_judgements_and_flags_reviews(project, model):
    run = judged(project, rows_of(("one", "BUG,Editor"), ("two", "Editor")))
    review(project, "one", "BUG", "yes")
    edit(project, "BUG", kind="type")
    assert tag_list.out_of_date(project) == ([], 0)

    edit(project, "BUG", definition="Only crashes.")
    assert tag_list.out_of_date(project) == ([run], 1)
    model.requests.clear()
    judge_again(project, run, "outdated")
    assert [feedback_of(request) for request in model.requests] == ["", "one"]
    assert status.of_run(project, run.id).counts.outdated == 0
    assert project.read(examples.search, "outdated")[1] == 1


def test_statements_are_written_once_and_a_rewording_wins(project, model):
    judged(project, rows_of(("one", "BUG")))
    judged(project, rows_of(("two", "BUG")))
    assert [feedback_of(request) for request in model.requests] == ["", "one", "two"]

    tag_list.reword(project, tag_id(project, "BUG"), "en", "Something is broken.")
    run = judged(project, rows_of(("three", "BUG")))
    assert "Something is broken." in prompt_of(model.requests[-1])
    assert records(project, run)[0]["verdicts"][0]["statement"] == "Something is broken."


def test_only_an_unused_tag_can_be_deleted(project):
    review(project, "slow", "BUG", "no")
    tag_list.save(project, [Tag("Spare")])
    tag_list.delete(project, tag_id(project, "Spare"))
    with pytest.raises(UserError, match="Merge it"):
        tag_list.delete(project, tag_id(project, "BUG"))
    assert [tag.name for tag in project.read(tags.by_id).values()] == ["BUG"]


@pytest.mark.parametrize("alias", ["Account", "Login"])
def test_an_import_never_fuses_two_of_its_tags(project, alias):
    review(project, "Cannot sign in", "Login", "yes")
    with pytest.raises(UserError, match=r"another tag|share a name"):
        tag_list.import_tags(project, [Tag("Login", aliases=("Account",)), Tag("Billing", aliases=(alias,))])
    assert taught(project) == {("Cannot sign in", "Login"): "yes"}


def test_a_merge_fills_the_target_and_flags_reviews_made_under_another_definition(project):
    tag_list.import_tags(
        project, [Tag("A", "type", "One meaning."), Tag("B"), Tag("C", definition="Another.")]
    )
    review(project, "slow", "A", "no")
    project.write(tag_list.merge, tag_id(project, "A"), tag_id(project, "B"))
    assert (project.read(tags.by_id)[tag_id(project, "B")].definition, tag_list.out_of_date(project)[1]) == (
        "One meaning.",
        0,
    )
    project.write(tag_list.merge, tag_id(project, "B"), tag_id(project, "C"))
    [merged] = project.read(tags.by_id).values()
    assert (merged.name, merged.kind, merged.definition, merged.aliases) == (
        "C",
        "type",
        "Another.",
        ("B", "A"),
    )
    assert tag_list.out_of_date(project)[1] == 1


def test_undoing_a_review_after_a_merge_brings_back_the_one_before_it(project):
    imported(project, rows_of(("one", "Crash"), ("two", "BUG"), ("three", "Defect")))
    reviewing.save(project, [NewReview(1, 1, "first", "yes")])
    action = reviewing.save(project, [NewReview(1, 1, "first", "no")])
    project.write(tag_list.merge, tag_id(project, "Crash"), tag_id(project, "BUG"))
    project.write(tag_list.merge, tag_id(project, "BUG"), tag_id(project, "Defect"))
    assert taught(project) == {("one", "Defect"): "no"}
    project.write(reviews.undo, action)
    assert taught(project) == {("one", "Defect"): "yes"}


@pytest.mark.parametrize(
    ("source", "target", "parents"),
    [
        ("Payments", "Refunds", {"App": "", "Cards": "Refunds", "Refunds": "App", "Loose": ""}),
        ("Payments", "Cards", {"App": "", "Cards": "App", "Refunds": "Cards", "Loose": ""}),
        ("Refunds", "App", {"App": "", "Payments": "App", "Cards": "Payments", "Loose": ""}),
        ("Cards", "Loose", {"App": "", "Payments": "App", "Refunds": "Loose", "Loose": ""}),
    ],
)
def test_a_merge_leaves_a_tree(project, source, target, parents):
    before = {"App": "", "Payments": "App", "Cards": "Payments", "Refunds": "Cards", "Loose": ""}
    tag_list.import_tags(project, [Tag(name, parent=parent) for name, parent in before.items()])
    project.write(tag_list.merge, tag_id(project, source), tag_id(project, target))
    assert {tag.name: tag.parent for tag in project.read(tags.by_id).values()} == parents
