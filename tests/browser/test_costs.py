"""What a run costs, and what the page says of it."""

from playwright.sync_api import expect

from faithfulness.runs import importing
from faithfulness.runs.judging import Order
from tests.browser.shared_app import model_of
from tests.browser.steps import as_csv, button, enter, run_card, sees, upload, visit
from tests.model_server import completion, feedback_of
from tests.support import rows_of

pytest_plugins = ["tests.browser.shared_app"]

ROWS = [(f"The app crashes, report {number}", "BUG") for number in range(30)]


def test_a_run_stops_at_its_limit_and_a_repeat_is_quoted_as_free(page, site, llm):
    visit(page, site, "runs?view=import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), *ROWS))
    enter(page, "Spending limit in dollars", "0.01")
    button(page, "Judge all rows").click()
    card = run_card(page, "week")
    sees(card, "spending limit of $0.01")
    assert 0 < len(llm.verdict_requests) < len(ROWS)

    button(card, "Resume").click()
    expect(page.get_by_label("Spending limit in dollars", exact=True)).to_have_value("0.01")
    enter(page, "Spending limit in dollars", "")
    button(page, "Send").click()
    expect(card.get_by_text("Judged", exact=True)).to_be_visible()
    assert len(llm.verdict_requests) == len(ROWS)

    visit(page, site, "runs?view=import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), *ROWS))
    sees(page, "expect no requests and no cost")


def test_a_run_without_verdicts_is_not_called_judged(page, site, data, llm):
    llm.misbehave = lambda request: completion("Hello!") if feedback_of(request) else None
    judge = model_of(llm)
    importing.judge(
        data, importing.open_or_create(data, rows_of(*ROWS[:2]), judge, name="week"), Order(judge)
    )

    visit(page, site, "runs")

    sees(run_card(page, "week"), "Not judged")
