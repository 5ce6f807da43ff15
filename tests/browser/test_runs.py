"""Importing a file, and a run that survives anything."""

import re
from threading import Event

from playwright.sync_api import expect

from faithfulness.files.rows import read_rows
from faithfulness.judges.settings import JudgeSettings
from faithfulness.runs import choosing
from faithfulness.store import runs
from faithfulness.workspace import Workspace
from tests.browser.steps import (
    as_csv,
    button,
    choose,
    download,
    enter,
    go_to,
    go_to_import,
    run_card,
    sees,
    settle,
    upload,
    visit,
)
from tests.files.workbook import workbook
from tests.model_server import FILTERED, ModelServer, feedback_of

pytest_plugins = ["tests.browser.shared_app"]

ROWS = [(f"第{number}条：打开文章就闪退", "BUG") for number in range(30)]


def import_rows(page, name, start="Judge all rows"):
    go_to_import(page)
    upload(page, f"{name}.csv", as_csv(("feedback", "tags"), *ROWS))
    button(page, start).click()
    return run_card(page, name)


def hold_after(server, answered):
    """Leaves later requests waiting. Returns the event set by the first of them, and the one that lets them go."""
    waiting, released = Event(), Event()

    def hold(request):
        if len(server.verdict_requests) > answered:
            waiting.set()
            released.wait(120)

    server.misbehave = hold
    return waiting, released


def test_a_workbook_is_uploaded_judged_and_downloaded(page, site):
    sheet = [
        ["第12周反馈"],
        [],
        ["编号", "反馈内容", "标签", "渠道"],
        ["007", "打开文章就闪退", "BUG，阅读器", "应用商店"],
        ["008", "I was charged twice this month", "Billing", "Email"],
        ["009", "还没有标签", "", "Email"],
    ]
    visit(page, site, "runs?view=import")
    upload(page, "第12周.xlsx", workbook({"反馈": sheet}))
    sees(page, "3 rows · 1 with no tags")
    button(page, "Judge all rows").click()
    card = run_card(page, "第12周")
    expect(card.get_by_text("Judged", exact=True)).to_be_visible()
    card.get_by_text("Rows with no feedback or no tags").click()
    sees(card, "还没有标签")

    button(card, "Export").click()
    first, second, untagged = read_rows(download(page, "Excel"), "result.xlsx").rows
    assert (first.id, first.tags, first.columns["渠道"]) == ("007", ("BUG", "阅读器"), "应用商店")
    assert second.columns["verdicts"] in ("Billing: yes", "Billing: no")
    assert untagged.columns["faithfulness_score"] == ""


def test_a_refused_file_can_be_mended_by_choosing_columns_or_pasting(page, site, data):
    visit(page, site, "runs?view=import")
    upload(page, "odd.csv", as_csv(("feedback", "x1"), ("打开文章就闪退", "BUG")))
    sees(page.get_by_role("status"), "column")
    expect(button(page, "Judge all rows")).to_have_count(0)
    choose(page, "Tag columns", "x1")
    page.keyboard.press("Escape")
    sees(page.get_by_role("table"), "BUG")

    page.get_by_role("tab", name="Paste cells").click()
    page.get_by_label("Cells copied").fill("反馈\t标签\n搜索不到作者\t搜索\n会员太贵\t会员")
    button(page, "Read the cells").click()
    sees(page.get_by_role("table"), "会员太贵")
    assert data.read(runs.newest_first) == []


def test_a_model_is_costed_then_tried_and_its_failures_are_retried(page, site, llm):
    llm.misbehave = lambda request: FILTERED if feedback_of(request) == ROWS[3][0] else None
    visit(page, site, "runs?view=import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), *ROWS))
    page.get_by_text("Every row", exact=True).click()
    expect(page.get_by_role("radio", name="Every row")).to_be_checked()
    sees(page, "Every row")
    expect(page.get_by_text("will be sent to")).to_contain_text(llm.base_url)
    expect(page.get_by_text("tokens in").last).to_contain_text("$")
    assert llm.requests == []

    button(page, "Try 20 rows first").click()
    card = run_card(page, "week")
    sees(card, "10 tags are still to be judged")
    sees(card, "1 tag is unjudged")
    sees(card, "Used so far")

    llm.misbehave = lambda request: None
    llm.requests.clear()
    button(card, "Retry these").click()
    button(page, "Send").click()
    expect(card.get_by_text("Judged", exact=True)).to_be_visible()
    assert sorted(map(feedback_of, llm.verdict_requests)) == sorted(
        text for text, _tag in [ROWS[3], *ROWS[20:]]
    )

    button(card, "More").click()
    enter(page, "New name", "第12周")
    card = run_card(page, "第12周")
    expect(card).to_be_visible()
    settle(page)
    button(card, "More").click()
    page.get_by_text("Delete", exact=True).click()
    sees(page, "Stays: every review")
    button(page, "Delete this run").click()
    sees(page, "There are no runs yet")


def test_a_run_outlives_its_tab_and_can_be_paused(page, site, llm):
    waiting, released = hold_after(llm, 4)
    visit(page, site)
    sees(import_rows(page, "week"), "left")
    assert waiting.wait(90)
    other = page.context.new_page()
    page.close()

    visit(other, site, "runs")
    button(other, "Pause").click()
    expect(button(other, "Pause")).to_be_disabled()
    released.set()
    sees(other, "Paused")
    button(other, "Resume").click()
    button(other, "Send").click()
    expect(other.get_by_text("Judged", exact=True)).to_be_visible()
    assert len(llm.verdict_requests) == len(ROWS)


def test_after_a_kill_a_run_resumes_unless_its_key_went_with_the_tab(page, site, data, llm):
    with ModelServer(key="sk-typed") as other:
        holds = [hold_after(server, 4) for server in (llm, other)]
        visit(page, site)
        sees(import_rows(page, "server key"), "Judging")
        choosing.save(Workspace(data.store.path), JudgeSettings("llm", other.base_url, "other", 2))
        go_to(page, "Settings")
        enter(page, "API key", other.key)
        expect(page.get_by_placeholder("A key is set")).to_be_visible()
        card = import_rows(page, "typed key")
        assert all(waiting.wait(90) for waiting, _released in holds)

        site.kill()
        for _waiting, released in holds:
            released.set()
        site.start()
        visit(page, site, "runs")
        expect(run_card(page, "server key").get_by_text("Judged", exact=True)).to_be_visible()
        sees(card, "needs its key again")

        for key, outcome in (("sk-mistyped", "refused the API key"), (other.key, re.compile("^Judged$"))):
            button(card, "Resume").click()
            page.get_by_label("API key", exact=True).fill(key)
            button(page, "Send").click()
            expect(page.get_by_role("dialog")).to_have_count(0)
            sees(card, outcome)
        assert len(llm.verdict_requests) <= len(ROWS) + 2  # Only the two in flight are repeated.
