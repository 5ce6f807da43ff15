"""Curating the tag list and the examples."""

import json

from playwright.sync_api import expect

from faithfulness.domain import Tag
from faithfulness.files.tag_list import read_tags
from faithfulness.library import tag_list
from tests.browser.shared_app import model_of
from tests.browser.steps import (
    as_csv,
    button,
    choose,
    download,
    enter,
    field,
    pick,
    sees,
    settle,
    tick,
    upload,
    visit,
)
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
    visit(page, site, "tags?view=table")
    edit_cell(page, 4, "崩溃或报错")
    sees(page, "The run week was judged under an earlier definition")
    button(page, "Judge these again").click()
    button(page, "Send").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("link", name="take another look").click()
    sees(page, "1 example.")
    tick(page.get_by_test_id("stDataFrame"))
    button(page, "Still holds").click()
    sees(page, "No examples match")

    visit(page, site, "tags?tag=1")
    button(page, "Rename").click()
    enter(page, "Tag", "故障")
    sees(page, "Saved.")
    page.get_by_role("link", name="All tags").click()
    sees(page, "Lacks")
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
    visit(page, site, "examples")
    dialog, grid = page.get_by_role("dialog"), page.get_by_test_id("stDataFrame")
    button(page, "Write one").click()
    field(dialog, "Feedback").fill(DESIGN_CASE)
    pick(dialog.get_by_role("combobox", name="Tag"), "BUG")
    button(page, "Save example").click()
    sees(page, "2 examples.")

    enter(page, "Search", "排序")
    sees(page, "1 example.")
    tick(grid)
    button(page, "Edit").click()
    dialog.get_by_text("✗ Wrong").first.click()
    field(dialog, "Reason").fill("是建议，不是故障")
    button(dialog, "Save changes").click()
    expect(dialog).to_have_count(0)
    expect(grid).to_contain_text("是建议，不是故障")

    visit(page, site, "tags?tag=1&view=examples")
    tick(grid.last)
    button(page, "Pin").click()
    sees(page, "Pinned 1.")
    view(page, "The judge's prompt")
    enter(page, "Feedback", "关注页的排序不好用")
    expect(page.get_by_test_id("stCode")).to_contain_text("是建议，不是故障")

    visit(page, site, "examples?shelf=pinned")
    tick(grid)
    button(page, "Retire").click()
    sees(page, "No examples match")
    assert list(taught(data)) == [(CRASH, "BUG")]
    choose(page, "Show", "Retired")
    tick(grid)
    button(page, "Restore").click()
    sees(page, "1 is an ordinary example again.")
    exported = download(page, "Export")
    assert {json.loads(line)["feedback"] for line in exported.splitlines()} == {CRASH, DESIGN_CASE}


def test_a_stale_dialog_and_a_stale_definition_save_nothing(page, site, data):
    review(data, CRASH, "BUG", "yes")
    visit(page, site, "examples")
    tick(page.get_by_test_id("stDataFrame"))
    button(page, "Edit").click()
    field(page, "Reason").fill("From a stale dialog")
    review(data, CRASH, "BUG", "no", "second", replaces="all")
    button(page, "Save changes").click()
    sees(page, "Nothing was saved")
    assert taught(data) == {(CRASH, "BUG"): "no"}

    visit(page, site, "tags?tag=1")
    field(page, "Definition").fill("Mine")
    tag_list.edit(data, Tag("BUG", id=1), definition="A colleague's")
    button(page, "Save").click()
    sees(page, "nothing was saved")
    expect(field(page, "Definition")).to_have_value("A colleague's")
