"""The Check page: paste, judge, override, learn."""

from threading import Event

import pytest
from playwright.sync_api import expect

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.judges.settings import JudgeSettings
from faithfulness.review import reviewing
from faithfulness.runs import choosing
from faithfulness.runs.check import check as paste
from faithfulness.workspace import Workspace
from tests.browser.harness import free_port
from tests.browser.shared_app import model_of
from tests.browser.steps import button, check, choose, enter, field, go_to, sees, settle, tag_card, visit
from tests.model_server import ModelServer, prompt_of
from tests.support import DESIGN_CASE, erase, query, wait_until

pytest_plugins = ["tests.browser.shared_app"]

SIMILAR = "关注页只能按关注时间排序，喜欢的作者发了新文章我总是看不到。"
CORRECTION = "这是我们团队定下的规则"


@pytest.mark.parametrize("judge", ["local", "llm"])
def test_a_correction_outlives_a_restart_and_is_shown_to_the_judge(page, site, request, judge):
    server = request.getfixturevalue("llm") if judge == "llm" else None
    card = tag_card(page, "BUG")
    visit(page, site)
    check(page, DESIGN_CASE, "['关注列表', '功能优化', 'BUG']")
    field(card, "Reason").fill(CORRECTION)
    button(card, "Override").click()
    expect(button(card, "Undo")).to_be_enabled()

    site.restart()
    page.reload()
    expect(card).to_contain_text(CORRECTION)
    check(page, SIMILAR, "关注列表、BUG")
    sees(page.locator(".tf-feedback"), SIMILAR)
    card.get_by_text("What the judge saw: 1 example").click()
    expect(card.locator("details")).to_contain_text(DESIGN_CASE)
    sees(card.locator("details"), CORRECTION)
    if server:
        sent = prompt_of(server.verdict_requests[-1])
        assert SIMILAR in sent and DESIGN_CASE in sent and CORRECTION in sent
        expect(card.locator("details")).to_contain_text('"verdicts"')


def test_the_score_follows_an_override_and_its_undo(page, site, llm):
    page.set_viewport_size({"width": 1366, "height": 768})
    card = tag_card(page, "BUG")
    visit(page, site)
    button(page, "A Chinese example").click()
    sees(page, "2 of 3 tags supported")
    expect(button(card, "Override")).to_be_in_viewport(ratio=1)

    button(card, "Override").click()
    sees(page, "3 of 3 tags supported")
    sees(card, "scripted ✗ Wrong")
    enter(card, "Reason", CORRECTION)
    sees(card, CORRECTION)
    button(card, "Undo").click()
    expect(field(card, "Reason")).to_have_value("")
    settle(page)
    button(card, "Undo").click()
    sees(page, "2 of 3 tags supported")


def test_a_tag_that_the_judge_cannot_tell_is_scored_apart_and_still_on_the_first_screen(page, site):
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(page, site)
    button(page, "A Chinese example").click()
    sees(tag_card(page, "BUG"), "Can't tell yet, leans")
    sees(page, "1 of 1 tag supported")
    sees(page, "Can't tell yet: 2")
    override = button(tag_card(page, "BUG"), "Override")
    expect(override).to_be_in_viewport(ratio=1)
    override.click()
    sees(page, "Can't tell yet: 1")


@pytest.mark.parametrize("way_back", ["own row", "Runs", "Tags"])
def test_a_sample_leaves_nothing_in_the_project_and_own_work_goes_there(page, site, data, llm, way_back):
    visit(page, site)
    button(page, "A Chinese example").click()
    button(tag_card(page, "BUG"), "Override").click()
    sees(page, "3 of 3 tags supported")
    check(page, SIMILAR, "BUG")
    sees(page, "What the judge saw: 1 example")
    assert not query(data, "SELECT id FROM tags UNION SELECT id FROM feedback UNION SELECT id FROM runs")

    if way_back == "own row":
        check(page, "The soup was cold", "Food")
        sees(page, "1 of 1 tag supported")
        assert query(data, "SELECT name FROM tags") == [("Food",)]
    else:
        go_to(page, way_back)
    expect(page.get_by_role("combobox", name="Project")).to_have_value("Main")


def test_a_reworded_statement_and_an_edited_question_reach_the_model(page, site, llm):
    visit(page, site)
    check(page, DESIGN_CASE, "BUG")
    button(page, "Reword").click()
    assert DEFAULT_QUESTION in prompt_of(llm.statement_requests[0])
    field(page, "Statement").fill("有东西坏了。")
    button(page, "Save and check again").click()
    sees(tag_card(page, "BUG").locator(".tf-line"), "有东西坏了。")
    assert "有东西坏了。" in prompt_of(llm.verdict_requests[-1])
    page.keyboard.press("Escape")

    button(page, "Tagging question").click()
    expect(field(page, "What the tagger was asked")).to_have_value(DEFAULT_QUESTION)
    field(page, "What the tagger was asked").fill("这条反馈属于哪些类别？")
    check(page, SIMILAR, "BUG，关注列表")
    sees(page, "1 of 2 tags supported")
    assert "有东西坏了。" in prompt_of(llm.verdict_requests[-1])
    assert "这条反馈属于哪些类别？" in prompt_of(llm.statement_requests[-1])


def test_each_error_names_its_cause_and_keeps_what_was_typed(page, site, data):
    def refused(feedback, tags, cause):
        check(page, feedback, tags)
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(field(page, "Feedback")).to_have_value(feedback)
        expect(field(page, "Predicted tags")).to_have_value(tags)

    visit(page, site)
    refused("", "BUG", "The feedback is empty")
    refused(DESIGN_CASE, "", "There are no tags")
    with ModelServer(key="another key") as server:
        choosing.save(Workspace(data.store.path), JudgeSettings("llm", server.base_url, "scripted", 1))
        refused(DESIGN_CASE, "BUG", "key")
    dead = f"127.0.0.1:{free_port()}"
    choosing.save(Workspace(data.store.path), JudgeSettings("llm", f"http://{dead}/v1", "scripted", 1))
    refused(DESIGN_CASE, "BUG", dead)


def said(project):
    return [(review.reviewer, review.verdict, review.reason) for review in reviewing.exported(project)]


def test_a_reason_stays_with_its_verdict_through_an_undo_and_a_new_name_and_becomes_a_rule(
    page, site, data, llm
):
    card = tag_card(page, "BUG")
    visit(page, site)
    check(page, DESIGN_CASE, "BUG")
    field(card, "Reason").fill("Nothing is broken")
    button(card, "Confirm").click()
    sees(card, "guest-")
    enter(page, "Your name", "first")
    sees(card, "first ✗ Wrong")
    field(card, "Reason").fill("The order is broken")
    button(card, "Override").click()
    sees(card, "first ✓ Right")
    button(card, "Undo").click()
    sees(card, "first ✗ Wrong")
    enter(page, "Your name", "renamed")
    button(page, "Yes, move them").click()
    sees(card, "renamed ✗ Wrong")
    assert said(data) == [("renamed", "no", "Nothing is broken")]

    button(card, "Make this reason a rule").click()
    sees(page, "Saved as a rule for BUG.")
    check(page, SIMILAR, "BUG")
    card.get_by_text("1 rule").click()
    sees(card, "Rule Nothing is broken")


def test_any_earlier_check_reopens_back_restores_its_fields_and_an_erasure_empties_them(
    page, site, data, llm
):
    for number in range(10):
        paste(data, f"row {number}", "Feed", "", model_of(llm))
    visit(page, site)
    opener = page.locator("[class*=st-key-open-] button").filter(visible=True)
    opener.first.click()
    sees(page.locator(".tf-feedback"), "row 9")
    page.get_by_role("button", name="Next page").click()
    expect(opener).to_have_count(1)
    opener.click()
    expect(field(page, "Feedback")).to_have_value("row 0")
    settle(page)
    page.go_back()
    expect(field(page, "Feedback")).to_have_value("row 9")
    sees(page.locator(".tf-feedback"), "row 9")

    erase(data, 10)
    expect(field(page, "Feedback")).to_have_value("")
    expect(page.get_by_text("row 9")).to_have_count(0)


def test_a_model_is_connected_on_the_spot_and_its_request_can_be_cancelled(page, site, data):
    answer = Event()
    with ModelServer() as server:
        server.verdict = lambda feedback, tag: "yes" if answer.wait(60) else "no"
        visit(page, site)
        field(page, "Feedback").fill(DESIGN_CASE)
        field(page, "Predicted tags").fill("BUG")
        button(page, "Connect a stronger model").click()
        choose(page, "Provider", "Another server")
        settle(page)
        enter(page, "Address", server.base_url)
        settle(page)
        enter(page, "Model", "scripted")
        settle(page)
        button(page.get_by_role("dialog"), "Save").click()
        button(page, "Cancel").click()
        sees(page, "Cancelled.")
        wait_until(lambda: query(data, "SELECT * FROM feedback") == [])
        answer.set()
        button(page, "Check tags").click()
        sees(page, "1 of 1 tag supported")
        sees(page.locator(".tf-feedback"), DESIGN_CASE)
