"""A model that is asked about the doubtful rows only."""

from playwright.sync_api import expect

from faithfulness.domain import RightTags
from faithfulness.review import review_import
from tests.browser.steps import as_csv, button, run_card, sees, upload, visit
from tests.model_server import feedback_of

pytest_plugins = ["tests.browser.shared_app"]

SAID = {
    "Search": "The search finds nothing for word {}",
    "Billing": "I was charged {} times",
    "BUG": "Make it blue, {}",
}
ROWS = [(said.format(number), tag) for number in range(20) for tag, said in SAID.items()]
ROWS[::5] = [(text, "Search" if tag == "BUG" else "BUG") for text, tag in ROWS[::5]]  # The tagger's slips.


def test_the_doubtful_rows_are_the_default_and_later_ones_are_paid_for_once(page, site, data, llm):
    def asked():
        return [feedback for request in llm.requests if (feedback := feedback_of(request))]

    visit(page, site, "runs?view=import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), *ROWS))
    expect(page.get_by_role("radio", name="The doubtful rows")).to_be_checked()
    sees(page, "About 33 requests")
    sees(page, "About 63 requests")
    button(page, "Judge all rows").click()
    card = run_card(page, "week")
    expect(card.get_by_text("Judged", exact=True)).to_be_visible()
    sees(card, "scripted on doubtful rows")
    first = asked()
    assert 0 < len(first) <= 30

    review_import.import_reviews(data, [RightTags(text, ("Search",), "first") for text, _tag in ROWS[:12]])
    button(card, "Ask about the rows that are doubtful now").click()
    sees(page, "Earlier answers are not paid for again.")
    button(page, "Send").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(card.get_by_text("Judged", exact=True)).to_be_visible()
    button(card, "Export").click()
    sees(page, "The judge changes none until 30 reviewed rows")
    assert len(asked()) == len(set(asked()))
