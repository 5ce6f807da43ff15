"""A tagger's file, from the upload to the workbook that comes back."""

import json
from io import BytesIO

import python_calamine as calamine
from playwright.sync_api import expect

from faithfulness.domain import Tag
from faithfulness.library import tag_list
from faithfulness.store import complete_reviews, tags
from tests.browser.steps import (
    as_csv,
    button,
    choose,
    download,
    go_to,
    go_to_import,
    pick,
    run_card,
    sees,
    upload,
    visit,
)

pytest_plugins = ["tests.browser.shared_app"]

LIST = [Tag("Editor", "module"), Tag("Billing", "module"), Tag("BUG", "type", "Broken")]


def answer(module, type, reason):
    return json.dumps({"module": module, "type": type, "confidence": 0.93, "reasoning": reason})


def mean(page, tag, meaning):
    row = page.locator("[class*='st-key-tag-']").filter(
        has=page.locator("strong").get_by_text(tag, exact=True)
    )
    pick(row.get_by_role("combobox"), meaning)
    expect(row.get_by_role("combobox")).to_have_value(meaning)
    sees(page, "not on your tag list")


def test_json_answers_go_from_upload_to_a_reviewed_row_to_excel(page, site, data, llm):
    tag_list.import_tags(data, LIST)
    header = ("Ticket", "Comment", "Stars", "LLM output")
    lines = [
        ("T1", "The editor closes on a photo", 2, answer("Editor", "Bugs", "It closes by itself")),
        ("T2", "Hello there", 5, answer("N/A", None, "Only a greeting")),
        ("T3", "Too dear", 3, '{"module": "Bill'),
    ]
    page.context.add_cookies([{"name": "faithfulness_reviewer", "value": "first", "url": site.url}])
    visit(page, site, "runs")
    upload(page, "week.csv", as_csv(("Week 12",), header, *lines))
    for said in (
        "Feedback: Comment · Tags: LLM output",
        "Skipped 1 line",
        "untagged: line 5",
        "nearest: BUG",
    ):
        sees(page, said)
    mean(page, "Bugs", "Another name for BUG")
    mean(page, "N/A", "It means no tag")
    button(page, "Judge all rows").click()
    expect(run_card(page, "week").get_by_text("Judged", exact=True)).to_be_visible()

    go_to(page, "Review")
    expect(page.locator(".feedback[data-id]")).to_have_text(lines[0][1])
    sees(page, "Tagger, 93% sure: It closes by itself")
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.locator(".feedback[data-id]")).not_to_have_text(lines[0][1])
    expect(page.locator(".status")).to_have_text("Saved")

    go_to(page, "Runs")
    button(run_card(page, "week"), "Export").click()
    book = calamine.load_workbook(BytesIO(download(page, "Excel")))
    names, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [tuple(row[:4]) for row in (names, *rows)] == [header, *lines]
    assert rows[0][names.index("corrected_tags")] == "Editor; BUG"  # The scripted judge rejects BUG.

    page.keyboard.press("Escape")
    go_to_import(page)
    upload(page, "next.csv", as_csv(header, *lines[:2]))
    sees(page, "they mean no tag: N/A (1)")
    expect(page.get_by_text("not on your tag list")).to_have_count(0)


def test_the_header_and_peoples_labels_are_chosen_and_survive_a_change_of_language(page, site, data, llm):
    lines = [
        ("Team", "Support", "Draft"),
        ("text", "label", "y_pred"),
        ("Dies", "BUG", "BUG"),
        ("Dear", "Billing", "BUG"),
    ]
    visit(page, site, "runs")
    upload(page, "both.csv", as_csv(*lines))
    sees(page, "“label” seems to hold people's labels")
    choose(page, "Line of the column names", "1: Team, Support, Draft")
    sees(page, "No column of feedback was found")
    choose(page, "Line of the column names", "2: text, label, y_pred")
    sees(page, "2 rows")
    page.get_by_role("button", name="Clear all").last.click()
    sees(page, "Choose the columns of the feedback")
    choose(page, "Tag columns", "y_pred")
    sees(page, "2 rows")
    page.keyboard.press("Escape")
    choose(page, "People's labels", "label")
    sees(page, "People's labels: label")
    page.keyboard.press("Escape")

    page.get_by_text("中文").click()
    sees(page, "上传文件")
    sees(page.get_by_role("table"), "Dear")
    page.get_by_text("English").click()
    sees(page, "People's labels: label")
    button(page, "Judge all rows").click()
    expect(run_card(page, "both")).to_be_visible()
    assert len(data.read(complete_reviews.covered)) == 2


def test_a_tag_list_that_overwrites_asks_first(page, site, data):
    tag_list.import_tags(data, LIST)
    visit(page, site, "tags")
    button(page, "Import").click()
    upload(page, "tags.csv", as_csv(("tag", "definition", "aliases"), ("Defect", "Only crashes", "BUG")))
    sees(page, "Renames “BUG” to “Defect”.")
    assert not data.read(tags.owner_of, "Defect")
    button(page, "Import and change them").click()
    sees(page, "1 tag is new or changed")
    assert data.read(tags.owner_of, "Defect")
