import pytest

from faithfulness.domain import Rule
from faithfulness.errors import UserError
from faithfulness.library import tag_list
from faithfulness.runs import teaching
from faithfulness.store import reviews, rules
from tests.support import review, tag_id

RULE = "A slow page is not a bug."


@pytest.fixture
def bug(project):
    review(project, "It is slow", "BUG", "no")
    return tag_id(project, "BUG")


def test_a_rule_teaches_at_once_and_outdates_no_review(project, bug):
    assert not teaching.current(project).rules
    id = project.write(rules.add, f" {RULE}\n", bug, "first")
    assert teaching.current(project).rules == [Rule(RULE, bug, id)]
    assert not project.write(rules.add, RULE.upper(), bug, "second")
    assert not project.read(reviews.outdated_count)


def test_a_verdict_keeps_the_words_that_it_saw_and_a_stale_edit_is_refused(project, bug):
    first = Rule(RULE, bug, project.write(rules.add, RULE, bug, "first"))
    project.write(rules.reword, first, "Only a fault is a bug.", "second")
    with pytest.raises(UserError, match="meanwhile"):
        project.write(rules.reword, first, "From a stale tab.", "first")
    assert project.read(rules.by_ids, [first.id]) == [first]
    assert [rule.text for rule in teaching.current(project).rules] == ["Only a fault is a bug."]
    assert [(w.author, w.reworded) for w in project.read(rules.history)] == [
        ("first", True),
        ("second", False),
    ]


def test_a_merge_carries_rules_over_once(project, bug):
    review(project, "It broke", "Defect", "yes")
    defect = tag_id(project, "Defect")
    for text, tag in [(RULE, bug), (RULE, defect), ("A crash counts.", defect)]:
        project.write(rules.add, text, tag, "first")
    project.write(tag_list.merge, defect, bug)
    assert [(r.text, r.tag_id) for r in project.read(rules.in_use)] == [(RULE, bug), ("A crash counts.", bug)]
