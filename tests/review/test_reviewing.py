import pytest

from faithfulness.review import reviewers, reviewing
from faithfulness.runs import results
from faithfulness.store import reviews, rules
from tests.support import imported, review, rows_of, taught


@pytest.fixture
def look(project):
    """What a reviewer would save on the tag as it stands now."""
    run = imported(project, rows_of(("slow", "BUG")))

    def answer(reviewer, verdict):
        [result] = project.read(results.of_cases, run.id, [1])[1].tags
        return [reviewing.review_of(result, 1, reviewer, verdict)]

    return answer


def standing(project):
    return {(each.reviewer, each.verdict) for each in reviewing.exported(project)}


def test_a_stale_page_neither_disputes_nor_overwrites(project, look):
    disagrees, agrees, own = look("second", "no"), look("second", "yes"), look("first", "yes")
    review(project, "slow", "BUG", "yes", reason="It hangs")
    for stale in (disagrees, own):
        with pytest.raises(reviewing.Stale):
            reviewing.save(project, stale)
    reviewing.save(project, agrees)
    assert standing(project) == {("first", "yes"), ("second", "yes")}


def test_only_the_dispute_that_was_shown_is_settled(project, look):
    review(project, "slow", "BUG", "yes")
    reviewing.save(project, look("second", "no"))
    assert taught(project) == {}
    late = look("fourth", "no")
    reviewing.save(project, look("third", "yes"))
    assert standing(project) == {("third", "yes")}
    project.write(reviewing.record, late, late_action="sent late")
    assert standing(project) == {("third", "yes"), ("fourth", "no")}


def test_a_withdrawal_leaves_no_verdict_and_can_be_undone(project, look):
    reviewing.save(project, look("first", "yes"))
    action = reviewing.save(project, [look("first", "no")[0]._replace(withdraws=True)])
    assert standing(project) == set()
    project.write(reviews.undo, action)
    assert standing(project) == {("first", "yes")}


def test_a_new_name_takes_ones_reviews_along(project, look):
    reviewing.save(project, look("first", "yes"))
    project.write(reviews.rename_reviewer, "first", "renamed")
    reviewing.save(project, look("renamed", "no"))
    assert standing(project) == {("renamed", "no")}


def test_a_new_name_takes_ones_rules_along(workspace, project):
    for author in ("guest", "second"):
        project.write(rules.remove, project.write(rules.add, "Only crashes.", None, author), author)
    reviewers.hand_over(workspace, "guest", "first")
    signed = [(wording.author, wording.ended_by) for wording in project.read(rules.history)]
    assert signed == [("first", "first"), ("second", "second")]
