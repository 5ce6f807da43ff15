from dataclasses import replace

import pytest

from faithfulness.domain import PredictedTag, Row, Tag
from faithfulness.library import tag_list
from faithfulness.runs import catalogue, teaching
from faithfulness.store import examples, queue, reviews, tags
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.reviews import NewReview
from tests.support import imported, review, rows_of, tag_id, taught


@pytest.fixture(autouse=True)
def run(project):
    tag_list.import_tags(project, [Tag("Speed"), Tag("BUG"), Tag("Billing")])
    return imported(project, rows_of(("slow", "BUG"), ("hello", "")))


def complete(project, feedback_id, *right, action="complete"):
    new = [NewReview(feedback_id, tag_id(project, name), "first", "yes") for name in right]
    project.write(reviews.append, action, new, complete=[NewCompleteReview(feedback_id, "first")])


def test_it_decides_the_predicted_tags_and_those_that_a_later_run_predicts(project):
    complete(project, 1, "Speed")
    assert taught(project) == {("slow", "Speed"): "yes", ("slow", "BUG"): "no"}
    later = imported(project, rows_of(("slow", "Billing,Listed later")), "later")
    assert taught(project)["slow", "Billing"] == "no"
    assert ("slow", "Listed later") not in taught(project)
    assert project.read(queue.count, queue.Filter(later.id)) == 1

    project.write(reviews.undo, "complete")
    assert taught(project) == {}
    assert teaching.current(project).complete_reviews == []


def test_an_untagged_row_waits_until_someone_says_that_it_has_no_tags(project, run):
    assert project.read(queue.find, queue.Filter(run.id)) == [1, 2]
    complete(project, 2)
    assert project.read(queue.find, queue.Filter(run.id)) == [1]
    [found] = teaching.current(project).complete_reviews
    assert (found.case.feedback, found.case.tags, found.right_tags) == ("hello", (), ())
    project.write(reviews.undo, "complete")
    assert project.read(queue.find, queue.Filter(run.id)) == [1, 2]


@pytest.mark.parametrize(("reviewer", "right"), [("first", [["Speed", "Billing"]]), ("second", [])])
def test_a_tag_added_later_amends_ones_own_and_disputes_anothers(project, reviewer, right):
    complete(project, 1, "Speed")
    review(project, "slow", "Billing", "yes", reviewer, added=True)
    found = teaching.current(project).complete_reviews
    assert [[tag.name for tag in each.right_tags] for each in found] == right


def test_a_second_one_takes_back_a_tag_of_the_first(project):
    complete(project, 1, "Speed")
    complete(project, 1, "BUG", action="second thoughts")
    assert taught(project) == {("slow", "Speed"): "no", ("slow", "BUG"): "yes"}


def test_it_decides_a_new_spelling_once_that_is_merged_into_a_tag_that_it_covers(project):
    complete(project, 1, "Speed")
    later = imported(project, rows_of(("slow", "Bills")), "later")
    assert project.read(queue.count, queue.Filter(later.id)) == 1
    project.write(tag_list.merge, tag_id(project, "Bills"), tag_id(project, "Billing"))
    assert taught(project)["slow", "Billing"] == "no"
    assert project.read(queue.count, queue.Filter(later.id)) == 0


def test_it_teaches_with_the_confidence_of_the_latest_tagger(project):
    said = (PredictedTag("BUG", 0.3),)
    imported(project, [Row("1", "slow", ("BUG", "Speed"), predictions=said)], "later")
    complete(project, 1, "Speed")
    [taught_by] = teaching.current(project).complete_reviews
    assert taught_by.case.confidence == {"BUG": 0.3}


def test_it_teaches_with_the_tags_of_a_run_that_came_or_went_since(project):
    def predicted():
        return [tag.name for tag in teaching.current(project).complete_reviews[0].case.tags]

    complete(project, 1, "Speed")
    assert predicted() == ["BUG"]
    later = imported(project, rows_of(("slow", "Speed")), "later")
    assert predicted() == ["Speed"]
    catalogue.delete(project, later.id)
    assert predicted() == ["BUG"]


def test_a_no_that_is_written_down_after_a_new_definition_is_out_of_date(project):
    complete(project, 1, "Speed")
    tag_list.save(
        project, [replace(project.read(tags.by_id)[tag_id(project, "Billing")], definition="Refunds too")]
    )
    complete(project, 2, action="since")
    imported(project, rows_of(("slow", "Billing"), ("hello", "Billing")), "later")
    outdated, _total = project.read(examples.search, "outdated")
    assert [(example.feedback, example.tag.name) for example in outdated] == [("slow", "Billing")]
