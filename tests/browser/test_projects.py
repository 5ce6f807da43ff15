import re

from playwright.sync_api import expect

from faithfulness.domain import RightTags
from faithfulness.quality import audit
from faithfulness.review.review_import import import_reviews
from faithfulness.workspace import Workspace
from tests.browser.steps import button, choose, go_to, sees, settle, visit
from tests.support import imported, review, rows_of

pytest_plugins = ["tests.browser.shared_app"]


def test_a_project_is_made_renamed_linked_to_and_deleted_under_another_tab(page, site, data):
    imported(data, rows_of(("slow", "BUG")), "first product")
    visit(page, site, "runs")
    button(page, "Manage").click()
    page.get_by_label("New project").fill("Notes")
    button(page, "Create").click()
    sees(page, "There are no runs yet")

    imported(Workspace(site.db).named("Notes"), rows_of(("闪退", "BUG")), "second product")
    button(page, "Manage").click()
    page.get_by_label("This project's name").fill("笔记")
    button(page.get_by_role("dialog"), "Rename").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    go_to(page, "Review")
    expect(page).to_have_url(re.compile("review.*project="))

    linked = page.context.new_page()
    linked.goto(page.url)
    go_to(linked, "Runs")
    sees(linked, "second product")

    go_to(page, "Runs")
    choose(page, "Project", "Main")
    sees(page, "first product")
    choose(page, "Project", "笔记")
    sees(page, "second product")
    settle(page)
    button(page, "Manage").click()
    page.get_by_text("Delete this project").click()
    sees(page, "1 run, 0 examples")
    button(page, "Delete it for good").click()
    sees(page, "first product")

    go_to(linked, "Tags")
    sees(linked, "That project has been deleted")


def test_a_new_project_opens_on_check_and_one_with_runs_on_what_is_waiting(page, site, data):
    visit(page, site, "")
    expect(page).to_have_url(f"{site.url}/check")
    imported(data, rows_of(("slow", "BUG")))
    visit(page, site, "")
    expect(page).to_have_url(f"{site.url}/runs")


def test_back_the_sidebar_and_the_bare_address_keep_to_their_project(page, site, data):
    imported(data, rows_of(("slow", "BUG")), "first product")
    notes = Workspace(site.db).create("Notes")
    imported(notes, rows_of(("闪退", "Crash")), "second product")
    visit(page, site, f"tags?tag=1&project={notes.key}")
    go_to(page, "Tags")
    go_to(page, "Quality", "How good")
    choose(page, "Project", "Main")
    expect(page).to_have_url(f"{site.url}/quality?run=1")

    page.go_back()
    expect(page.get_by_role("combobox", name="Run")).to_have_value("second product")
    settle(page)
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tags")
    with page.context.expect_page() as opened:
        page.get_by_test_id("stSidebarNav").get_by_text("Runs").click(button="middle")
    sees(opened.value, "second product")
    visit(page, site, "")
    sees(page, "second product")


def test_runs_opens_on_what_rose_the_audits_remainder_and_disputes(page, site, data):
    for name, crashes in (("last week", 2), ("this week", 40)):
        run = imported(
            data, rows_of(*((f"{name} {n}", "BUG" if n < crashes else "Wish") for n in range(100))), name
        )
    audit.draw(data, run.id, 30)
    for reviewer, verdict in (("first", "yes"), ("second", "no")):
        review(data, "last week 0", "BUG", verdict, reviewer)
    visit(page, site, "")
    sees(page, "from 2% to 40% of rows")
    sees(page, "30 rows left")
    page.get_by_text("Settle 1 dispute").click()
    sees(page, "last week 0")


def test_runs_says_that_an_audit_is_finished_and_asks_for_none_of_the_same_rows(page, site, data):
    run = imported(data, rows_of(*((f"row {n}", "BUG") for n in range(60))), "old")
    sample = audit.draw(data, run.id, 30)
    visit(page, site, "runs")
    sees(page, "No figure from its audit yet")
    import_reviews(data, [RightTags(row.feedback, row.tags) for row in sample])
    visit(page, site, "runs")
    sees(page, "The audit of 30 rows is finished.")

    imported(data, rows_of(*((f"row {n}", "BUG,Wish") for n in range(60))), "new")
    visit(page, site, "runs")
    sees(page, "new holds the same feedback as old.")
    sees(page, "Earlier reviews of these rows stand in for an audit.")
    page.get_by_text("Compare them").click()
    expect(page).to_have_url(re.compile("compare.*against=1"))
