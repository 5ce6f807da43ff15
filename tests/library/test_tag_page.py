"""What a tag's page shows and does."""

import pytest
from click.testing import CliRunner

from faithfulness.cli import main
from faithfulness.domain import RightTags, Rule, Tag
from faithfulness.errors import UserError
from faithfulness.library import reasons, tag_list, track_record, tree, tweaks
from faithfulness.quality import trials
from faithfulness.review import review_import
from faithfulness.runs import importing, teaching
from faithfulness.store import rules, tags
from tests.model_server import completion, feedback_of, prompt_of
from tests.support import chosen, imported, review, rows_of, tag_id

TOPICS = [
    "scroll",
    "login",
    "photos",
    "search",
    "export",
    "typing",
    "videos",
    "backup",
    "sharing",
    "payment",
    "menus",
]


def stored(project, name):
    return project.read(tags.by_id)[tag_id(project, name)]


def test_a_confusion_comes_with_rows_from_both_sides_and_their_reasons(project):
    imported(project, rows_of(("It lags", "BUG"), ("It crashed", "BUG"), ("It crawls", "")))
    review(project, "It lags", "BUG", "no", reason="Only slow")
    review(project, "It crashed", "BUG", "yes")
    for text in ("It lags", "It crawls"):
        review(project, text, "Slow", "yes", added=True)
    review_import.import_reviews(project, [RightTags("No tagger saw this", ("Slow",))])
    bug, slow, found = stored(project, "BUG"), stored(project, "Slow"), track_record.of_project(project)
    assert (found.right, found.wrong, found.missed) == ({bug.id: 1}, {bug.id: 1}, {slow.id: 2})
    [confusion] = track_record.confusions(project, bug, 3)
    assert (confusion.other, confusion.given_instead, confusion.lost_to) == (slow, 1, 0)
    assert (confusion.own, confusion.others[0]) == (
        [("It crashed", [], False)],
        ("It lags", ["Only slow"], True),
    )


def test_a_wrong_tag_beside_the_only_right_one_of_its_kind_is_confused_with_it():
    bug, slow, wish, editor = (
        Tag("BUG", "type"),
        Tag("Slow", "type"),
        Tag("Wish", "type"),
        Tag("Editor", "module"),
    )
    assert list(track_record.slips([bug], [editor], [slow])) == [(bug, slow), (None, editor)]
    assert list(track_record.slips([bug], [], [slow, wish, editor])) == [(bug, None)]


def test_the_tree_holds_each_tag_once_even_in_a_circle():
    listed = [
        Tag("Loose", id=1),
        Tag("Refund", "module", id=2, parent="Billing"),
        Tag("Billing", "module", id=3),
        Tag("Hen", id=4, parent="Egg"),
        Tag("Egg", id=5, parent="Hen"),
    ]

    def drawn(words):
        return {
            kind: [(b.tag.id, b.depth) for b in found] for kind, found in tree.by_kind(listed, words).items()
        }

    assert drawn("") == {"module": [(3, 0), (2, 1)], "": [(1, 0), (4, 0), (5, 1)]}
    assert drawn("REFUND") == {"module": [(3, 0), (2, 1)]}


def test_a_repeated_reason_is_offered_until_it_has_been_a_rule(project):
    for text, reason in [("a", "Only slow."), ("b", "only  SLOW"), ("c", "A wish")]:
        review(project, text, "BUG", "no", reason=reason)
    for name in ("BUG", "Editor", "Billing"):
        review(project, "d", name, "no", reason="Spam")
        review(project, "e", name, "no", reason="Spam")
    bug = tag_id(project, "BUG")
    assert [(r.text, r.tag_id, r.rows) for r in reasons.offered(project)] == [
        ("Spam", None, 2),
        ("only  SLOW", bug, 2),
    ]
    project.write(rules.add, "Spam", None, "first")
    rule_id = project.write(rules.add, "Only slow!", bug, "first")
    assert [reason.text for reason in reasons.of_tag(project, bug)] == ["A wish"]
    project.write(rules.remove, rule_id, "first")
    assert (len(reasons.of_tag(project, bug)), reasons.offered(project)) == (2, [])


def test_a_stale_edit_keeps_a_colleagues_other_field_and_is_refused_on_the_same_one(project):
    tag_list.save(project, [Tag("BUG")])
    seen = stored(project, "BUG")
    tag_list.edit(project, seen, definition="Broken", kind="")
    tag_list.edit(project, seen, definition="", name="Fault")
    with pytest.raises(UserError, match="meanwhile"):
        tag_list.edit(project, seen, definition="Wrong")
    assert stored(project, "BUG") == Tag("Fault", "", "Broken", ("BUG",), id=seen.id)


def test_a_command_deletes_tags_but_none_that_is_used_or_described(project):
    review(project, "slow", "BUG", "no")
    tag_list.save(project, [Tag("Stray"), Tag("Spare", definition="Kept for later"), Tag("Other", "type")])

    def left_after(*arguments):
        code = CliRunner().invoke(main, ["tags", "delete", *arguments]).exit_code
        return code, [tag.name for tag in project.read(tags.by_id).values()]

    assert left_after("--unused") == (0, ["BUG", "Spare", "Other"])
    assert (
        left_after("spare", "BUG") == left_after("Nothing") == left_after() == (2, ["BUG", "Spare", "Other"])
    )
    assert left_after("spare") == (0, ["BUG", "Other"])


def test_a_rule_is_tried_on_its_tags_rows_but_not_those_it_was_drafted_from(project, model):
    for topic in TOPICS:
        review(project, topic, "Slow", "no")
    review(project, "Another tag's row", "Editor", "yes")
    slow = stored(project, "Slow")
    model.verdict = lambda feedback, tag: "yes"
    model.misbehave = lambda request: (
        completion({"verdicts": [{"id": 1, "reason": "By the rule", "verdict": "no"}]})
        if "One word is no complaint" in prompt_of(request)
        else None
    )
    tweak = tweaks.rule(slow, Rule("One word is no complaint", slow.id), rests_on=[1])
    done = trials.run_trial(project, chosen("llm"), tweak=tweak)
    assert (len(done.outcomes), len(done.fixed), len(done.broken)) == (10, 10, 0)
    assert set(map(feedback_of, model.verdict_requests)) == set(TOPICS[1:])
    assert len(model.requests) <= trials.quote(project, chosen("llm"), tweak=tweak).usage.requests + 1
    assert trials.last_trial(project, "llm", tweak).fixed == done.fixed
    assert not trials.last_trial(project, "llm")
    assert not project.read(rules.in_use)


def test_a_definition_is_tried_without_being_saved(project, model):
    for topic in TOPICS:
        review(project, topic, "Slow", "no")
    trials.run_trial(
        project, chosen("llm"), tweak=tweaks.definition(stored(project, "Slow"), "It takes ages")
    )
    assert sum("It takes ages" in prompt_of(request) for request in model.verdict_requests) == len(TOPICS)
    assert not stored(project, "Slow").definition


def test_the_best_few_keep_the_pins_and_vary(project):
    themes = ["The app crashes on launch", "I was charged twice", "Search finds nothing", "My draft vanished"]
    for theme in themes:
        for ending in ("", " today", " again, sadly"):
            review(project, theme + ending, "BUG", "yes")
    review(project, "Pinned", "BUG", "yes", state="pinned")
    review(project, "A wish", "BUG", "no")
    own = teaching.current(project).examples
    pinned, *varied, wrong = (example.feedback for example in tweaks.best_few(own, project.embed))
    assert (pinned, wrong) == ("Pinned", "A wish")
    assert sorted(text[:12] for text in varied) == sorted(theme[:12] for theme in themes)
    done = trials.run_trial(
        project, chosen("local"), tweak=tweaks.keeping_few(own[0].tag, own, project.embed)
    )
    assert (len(done.outcomes), len(teaching.current(project).examples)) == (14, 14)


def test_a_tag_is_moved_under_another_and_back_but_never_under_itself(project):
    tag_list.save(project, [Tag("Billing"), Tag("Refund")])
    tag_list.edit(project, stored(project, "Refund"), parent="Billing")
    with pytest.raises(UserError, match="under itself"):
        tag_list.edit(project, stored(project, "Billing"), parent="Refund")
    tag_list.edit(project, stored(project, "Refund"), parent="")
    assert not stored(project, "Refund").parent


def test_a_tags_rows_follow_a_check_as_they_do_a_file(project):
    imported(project, rows_of(("slow", "BUG")))
    assert track_record.of_project(project).rows == {1: 1}
    importing.open_or_create(project, rows_of(("crash", "BUG")), chosen("local"), pasted=True)
    assert track_record.of_project(project).rows == {1: 2}
