"""The Check page: paste, judge, override, learn."""

import pytest
from playwright.sync_api import expect

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.judges.settings import JudgeSettings
from faithfulness.runs import choosing
from faithfulness.workspace import Workspace
from tests.browser.harness import free_port
from tests.browser.steps import button, check, enter, field, sees, settle, tag_card, visit
from tests.model_server import ModelServer, prompt_of
from tests.support import DESIGN_CASE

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
    sees(page, "of 2 tags supported")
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
    sees(card, "Judge ✗ Wrong")
    enter(card, "Reason", CORRECTION)
    sees(card, CORRECTION)
    button(card, "Undo").click()
    expect(field(card, "Reason")).to_have_value("")
    settle(page)
    button(card, "Undo").click()
    sees(page, "2 of 3 tags supported")


def test_a_reworded_statement_and_an_edited_question_reach_the_model(page, site, llm):
    visit(page, site)
    check(page, DESIGN_CASE, "BUG")
    button(page, "Reword").click()
    assert DEFAULT_QUESTION in prompt_of(llm.statement_requests[0])
    field(page, "Statement").fill("有东西坏了。")
    button(page, "Save statement").click()
    sees(tag_card(page, "BUG"), "有东西坏了。")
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
