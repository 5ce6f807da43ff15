"""Curating the tag list and the examples."""

import json

from playwright.sync_api import expect

from faithfulness.files.tag_list import read_tags
from tests.browser.shared_app import model_of
from tests.browser.steps import as_csv, button, choose, download, enter, field, sees, settle, upload, visit
from tests.support import DESIGN_CASE, judged, review, rows_of, taught

pytest_plugins = ["tests.browser.shared_app"]

CRASH = "打开文章就闪退"


def edit_cell(page, column, text):
    """In the first row. The grid is a canvas, so the cell is reached by keys."""
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 20, "y": 52})
    expect(page.locator("#glide-cell-0-0, #glide-cell-1-0").first).to_be_attached()
    for _step in range(column):
        page.keyboard.press("ArrowRight", delay=50)
    page.keyboard.press("Enter")
    editor = page.locator(".gdg-input")
    editor.fill(text)
    editor.press("Enter")


def view(page, name):
    page.get_by_role("radio", name=name).click()
    expect(page.get_by_role("radio", name=name)).to_be_checked()


def test_a_changed_definition_asks_for_new_verdicts_and_another_look(page, site, data, llm):
    judged(data, rows_of((CRASH, "BUG")), model_of(llm), name="week")
    review(data, CRASH, "BUG", "yes")
    visit(page, site, "tags")
    edit_cell(page, 4, "崩溃或报错")
    sees(page, "The run week was judged under an earlier definition")
    button(page, "Judge these again").click()
    button(page, "Send").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("link", name="take another look").click()
    button(page, "Still holds").click()
    sees(page, "No examples match")

    visit(page, site, "tags")
    edit_cell(page, 0, "故障")
    sees(page, "Saved.")
    [tag] = read_tags(download(page, "Export"), "tags.csv")
    assert (tag.name, tag.definition, tag.aliases) == ("故障", "崩溃或报错", ("BUG",))
    assert taught(data) == {(CRASH, "故障"): "yes"}


def test_a_merge_that_sets_reviews_against_each_other_is_settled_under_problems(page, site, data):
    review(data, CRASH, "BUG", "yes", reviewer="first")
    review(data, CRASH, "故障", "no", reviewer="second")
    visit(page, site, "tags")
    button(page, "Import").click()
    upload(page, "tags.csv", as_csv(("标签", "kind"), ("BUG", "type"), ("搜索", "module")))
    sees(page, "2 tags are new or changed")
    page.keyboard.press("Escape")
    button(page, "Merge").click()
    choose(page, "Merge this tag", "故障")
    choose(page, "Into this tag", "BUG")
    button(page, "Merge tags").click()
    sees(page, "disputed")
    assert taught(data) == {}

    visit(page, site, "examples?view=problems")
    expect(button(page, "Settle this way")).to_have_count(2)
    button(page, "Settle this way").first.click()
    sees(page, "No disputes")
    assert list(taught(data)) == [(CRASH, "BUG")]


def test_an_example_is_written_edited_pinned_and_retired(page, site, data):
    review(data, CRASH, "BUG", "yes")
    visit(page, site, "examples?view=write")
    field(page, "Feedback").fill(DESIGN_CASE)
    choose(page, "Tag", "BUG")
    button(page, "Save example").click()
    sees(page, "Saved.")

    view(page, "Browse")
    enter(page, "Search", "排序")
    sees(page, "1 example.")
    button(page, "Edit").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("✗ Wrong").first.click()
    field(dialog, "Reason").fill("是建议，不是故障")
    button(dialog, "Save changes").click()
    expect(dialog).to_have_count(0)
    sees(page, "是建议，不是故障")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()

    view(page, "Preview a prompt")
    field(page, "Feedback").fill("关注页的排序不好用")
    field(page, "Predicted tags").fill("BUG")
    button(page, "Show the prompt").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("是建议，不是故障")

    visit(page, site, "examples?shelf=pinned")
    button(page, "Retire").click()
    sees(page, "No examples match")
    assert list(taught(data)) == [(CRASH, "BUG")]
    choose(page, "Show", "Retired")
    button(page, "Restore").click()
    sees(page, "Restored.")

    view(page, "Import and export")
    exported = download(page, "Export the examples")
    assert {json.loads(line)["feedback"] for line in exported.splitlines()} == {CRASH, DESIGN_CASE}
