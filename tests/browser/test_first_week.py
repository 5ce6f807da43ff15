from playwright.sync_api import expect

from faithfulness.quality import audit
from faithfulness.workspace import Workspace
from tests.browser.steps import as_csv, button, choose, enter, field, go_to, sees, upload, visit
from tests.support import imported, rows_of

pytest_plugins = ["tests.browser.shared_app"]

# What the page tries to send in the second after, which is longer than the desk holds a message back.
_CONFIRM_AND_LEAVE = """async () => {
  const sent = [];
  WebSocket.prototype.send = (message) => sent.push(new TextDecoder().decode(message));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  document.querySelector("a[data-testid=stSidebarNavLink][href*=counts]").click();
  await new Promise((done) => setTimeout(done, 1000));
  return sent;
}"""


def open_the_audit(page, site, project, rows):
    run = imported(project, rows_of(*((f"row {n}", "BUG") for n in range(rows))))
    audit.draw(project, run.id, rows)
    visit(page, site, "review?state=audit")
    enter(page, "Your name", "Wang")
    sees(page, f"0 of {rows} reviewed")


def test_what_was_typed_or_uploaded_stays_behind_in_its_project(page, site):
    Workspace(site.db).create("Notes")
    visit(page, site)
    field(page, "Feedback").fill("about the first product")
    choose(page, "Project", "Notes")
    expect(field(page, "Feedback")).to_be_empty()

    go_to(page, "Runs")
    upload(page, "notes.csv", as_csv(("feedback", "tags"), ("slow", "BUG")))
    sees(page, "Judge all rows")
    choose(page, "Project", "Main")
    expect(page.get_by_text("notes.csv")).to_have_count(0)


def test_the_desk_is_silent_while_the_next_page_is_on_its_way(page, site, data):
    open_the_audit(page, site, data, 3)
    sent = page.evaluate(_CONFIRM_AND_LEAVE)
    assert sent and not [message for message in sent if "verdict" in message]


def test_a_finished_audit_leads_to_the_counts(page, site, data):
    open_the_audit(page, site, data, 1)
    button(page, "Confirm").click()
    page.get_by_text("See the counts").click()
    sees(page, "True count")


def test_a_phone_shows_the_verdict_beside_the_feedback(page, site, data):
    imported(data, rows_of(("slow", "BUG")))
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, site, "review?view=table")
    # The grid lists only the columns that are in view.
    expect(page.locator("[role=columnheader]", has_text="Verdict")).to_be_attached()
