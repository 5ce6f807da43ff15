"""Two weeks of a manager's routine, with figures that can be counted by hand."""

import re

from playwright.sync_api import expect

from faithfulness.domain import RightTags
from faithfulness.review import review_import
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

pytest_plugins = ["tests.browser.shared_app"]

# The true tag, what the tagger gave, and the rows in the first week and the second.
SCENE = [
    ("Editor", "Editor", 12, 12),
    ("Drafts", "Drafts", 4, 4),
    ("Drafts", "Editor", 4, 4),
    ("Search", "Search", 2, 2),
    ("Search", "", 1, 1),
    ("Billing", "Billing", 1, 27),
]


def week(number):
    """A row's feedback names its true tag and the tagger's."""
    return [
        (f"{true} as {given} <img> {number}.{n}", given, "web" if n < 2 else "phone")
        for true, given, *rows in SCENE
        for n in range(rows[number - 1])
    ]


def import_week(page, number):
    go_to_import(page)
    upload(page, f"week {number}.csv", as_csv(("feedback", "tags", "platform"), *week(number)))
    button(page, "Judge all rows").click()
    sees(run_card(page, f"week {number}"), re.compile("^Judged$"))


def review_the_audit(page):
    def press(key):
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)))")
        page.keyboard.press(key)

    row, text = page.locator(".feedback[data-id]"), ""
    for _ in week(1):
        expect(row).not_to_have_text(text)
        text = row.text_content()
        true, given = re.match(r"(\w+) as (\w*)", text).groups()
        if true != given:
            if given:
                press("1")
            press("f")
            page.keyboard.type(true)
            press("Enter")
        press("Enter")
    sees(page, "24 of 24 reviewed")


def table(page):
    """Each tag's true count and the tagger's, in the order shown."""
    settle(page)
    lines = (
        line.locator("th, td").all_inner_texts() for line in page.locator(".tf-counts tr:has(details)").all()
    )
    return [(tag, count, int(tagged)) for tag, count, _bar, tagged, *_rest in lines]


def test_two_weeks_give_the_counts_that_a_person_would_and_say_what_rose(page, site, data, llm):
    visit(page, site, "counts")
    sees(page, "There are no runs yet")
    enter(page, "Your name", "first")
    import_week(page, 1)
    go_to(page, "Counts", "What are the true counts?")
    sees(page, "these are the tagger's own counts")
    assert table(page)[:2] == [("Editor", "16 (unchecked)", 16), ("Drafts", "4 (unchecked)", 4)]

    page.get_by_role("link", name="Audit this run").click()
    button(page, "Start an audit").click()
    review_the_audit(page)
    go_to(page, "Quality", "How good are the tags?")
    sees(page, "19 of 23 reviewed tags were right")
    sees(page, "The tagger gave 19 of 24")
    sees(page, "Editor, should be Drafts")
    go_to(page, "Counts", "What are the true counts?")
    assert table(page) == [
        ("Editor", "12 (exact)", 16),
        ("Drafts", "8 (exact)", 4),
        ("Search", "3 (exact)", 2),
        ("Billing", "1 (exact)", 1),
    ]

    import_week(page, 2)
    visit(page, site, "counts")
    sees(page, "corrected with 24 audited rows of week 1")
    sees(page, re.compile(r"Rose\s*Billing\s*from 4.2% to"))
    for tag, count, _tagged in table(page):
        _estimate, low, high = map(int, re.findall(r"\d+", count))
        assert low <= {"Billing": 27, "Editor": 12, "Drafts": 8, "Search": 3}[tag] <= high
    page.get_by_label("Quotes of Billing").click()
    expect(page.locator(".tf-quote").filter(visible=True)).to_have_text(
        [re.compile("^Billing as Billing <img>")] * 3
    )
    expect(page.get_by_role("heading", name="Share of rows over time")).to_be_visible()

    for said in ("The tagger changed since week 1", "corrected with 24 audited rows"):
        page.get_by_text("The tagger changed with this run").click()
        sees(page, said)

    review_import.import_reviews(
        data, [RightTags(text, (text.split()[0],)) for text, _given, _platform in week(2)]
    )
    page.reload()
    sees(page, "from 4.2% to 54% of rows (was 1, now 27)")
    page.get_by_test_id("stMain").get_by_test_id("stPopoverButton").click()
    sees(page, "Largest: Billing 27 (exact) · Editor 12 (exact) · Drafts 8 (exact) · Search 3 (exact)")
    assert '"Billing",27,27,27,27,"",1,"up"' in download(page, "Download this table").decode()
    page.keyboard.press("Escape")

    choose(page, "Filter by", "platform")
    settle(page)
    choose(page, "Value", "web")
    page.keyboard.press("Escape")
    sees(page, "11 rows")
    assert table(page) == [
        ("Drafts", "4 (exact)", 2),
        ("Search", "3 (exact)", 2),
        ("Editor", "2 (exact)", 4),
        ("Billing", "2 (exact)", 2),
    ]
    page.get_by_label("Quotes of Billing").click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="See its rows").click()
    sees(opened.value, "2 distinct feedback")
