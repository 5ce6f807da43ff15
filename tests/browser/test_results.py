"""The answers for a manager: quality, trust in the judge, and comparison."""

import re

from playwright.sync_api import expect

from faithfulness.domain import Review, RightTags
from faithfulness.quality import audit
from faithfulness.review import review_import
from faithfulness.workspace import Workspace
from tests.browser.shared_app import model_of
from tests.browser.steps import button, download, go_to, open_demo, sees, settle, visit
from tests.support import judged, rows_of

pytest_plugins = ["tests.browser.shared_app"]


def test_the_demo_answers_a_manager_on_its_first_screen_and_is_deleted_like_any_project(page, site, data):
    page.set_viewport_size({"width": 1366, "height": 768})
    open_demo(page, site)
    rise = page.get_by_text(re.compile(r"Rose\s*Drafts\s*from"))
    for answer in (rise, page.locator(".tf-counts").get_by_role("link", name="Editor")):
        expect(answer).to_be_in_viewport(ratio=1)

    go_to(page, "Quality", "How good are the tags?")
    headline = page.get_by_text(re.compile(r"^\d+% of the tags are right$"))
    for answer in (
        headline,
        page.get_by_text("model-labelled"),
        page.get_by_text("Editor, should be Drafts"),
    ):
        expect(answer).to_be_in_viewport(ratio=1)
    report = download(page, "Download the report").decode()
    assert report.index("▲ Drafts") < report.index(headline.inner_text()) < report.index("<blockquote>")
    page.get_by_role("link", name="Drafts").first.click()
    sees(page, "Confused with")

    go_to(page, "The judge", "Can the judge be trusted?")
    sees(page, "In the audit, it caught")
    button(page, "Test it now").click()
    sees(page, "tags tested")
    sees(page, "Agreement as reviews come in")

    go_to(page, "Compare", "Is the new tagger better?")
    sees(page, "The new run's tags are better")
    button(page, "that are left").click()
    expect(page).to_have_url(re.compile("/review.*against=1"))
    settle(page)

    button(page, "Manage").click()
    page.get_by_text("Delete this project").click()
    button(page, "Delete it for good").click()
    sees(page, "There are no runs yet")
    assert [project.name for project in Workspace(site.db).projects()] == ["Main"]


def test_a_figure_is_unchecked_until_an_audit_is_done_and_the_audit_can_be_extended(page, site, data, llm):
    rows = rows_of(*((f"第{number}条反馈", "BUG,搜索") for number in range(120)))
    run = judged(data, rows, model_of(llm), name="week")
    visit(page, site, "quality")
    sees(page, "The judge supports 50% of the tags")
    sees(page, "Unchecked")
    assert "Unchecked" in download(page, "Download the report").decode()
    page.get_by_text("50 rows: within").click()
    button(page, "Start an audit").click()
    expect(page).to_have_url(re.compile("/review.*state=audit"))

    visit(page, site, "quality")
    sees(page, "Audit: 0 of 50 rows reviewed")
    sample = audit.draw(data, run.id, 50)
    review_import.import_reviews(
        data, [Review(row.feedback, tag, "yes") for row in sample for tag in row.tags]
    )
    page.reload()
    sees(page, "100% of the tags are right")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="See the rows").click()
    expect(opened.value).to_have_url(re.compile("/review.*state=audit"))

    sees(page, "Missed tags are not known yet")
    review_import.import_reviews(data, [RightTags(row.feedback, (*row.tags, "排序")) for row in sample])
    page.reload()
    sees(page, "67% of the true tags are found")
    button(page, "Audit more rows").click()
    button(page, "Extend the audit").click()
    expect(page).to_have_url(re.compile("/review"))
    visit(page, site, "quality")
    sees(page, "Audit: 50 of 100 rows reviewed")
