"""Every page passes axe, in light and in dark."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import as_csv, button, check, enter, go_to, go_to_import, open_demo, sees, upload

pytest_plugins = ["tests.browser.shared_app"]

# What Streamlit itself renders, with no way to change it: axe's rule, and the elements excused from it.
STREAMLITS_OWN = {
    # The navigation wraps each section's items in a div inside its list.
    "list": "[data-testid=stSidebarNavItems]",
    "listitem": "[data-testid=stSidebarNavItems] li",
    # The drop zone has both a label and role=presentation.
    "presentation-role-conflict": "[data-testid=stFileUploaderDropzone]",
}

# Or axe would see colours half way, or dimmed for a moment because the desk has asked for its next rows.
_STILL = """*, ::before, ::after { transition: none !important; animation: none !important; }
    [data-stale=true] { opacity: 1 !important; }"""


def violations(page):
    return [
        f"{rule['id']}: {node['html']} {node['failureSummary']}"
        for rule in Axe().run(page).response["violations"]
        for node in rule["nodes"]
        if not is_excused(page, rule["id"], node["target"][0])
    ]


def is_excused(page, rule, target):
    excused = STREAMLITS_OWN.get(rule)
    return excused and page.locator(target).evaluate("(node, excused) => node.matches(excused)", excused)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_passes_axe(page, site, scheme):
    found, scanned = [], set()

    def scan(name, ready):
        sees(page, ready)
        scanned.add(name)
        found.extend(f"{name}, {violation}" for violation in violations(page))

    # Before loading: a change reaches each part of a page in its own time.
    page.emulate_media(color_scheme=scheme)
    open_demo(page, site)
    expect(page.locator(".stApp")).to_have_css("color-scheme", scheme)
    page.add_style_tag(content=_STILL)
    page.get_by_label("Quotes of Drafts").click()
    scan("Counts", "See its rows")
    enter(page, "Your name", "评审")
    go_to(page, "Check", "Are these tags right?")
    check(page, "Please let me sort my drafts by title", "Drafts, BUG")
    button(page, "Override").first.click()
    scan("Check", re.compile("^override$"))
    go_to_import(page)
    upload(page, "week.csv", as_csv(("feedback", "tags"), ("打开文章就闪退", "BUG")))
    scan("Import", "Judge all rows")
    go_to(page, "Settings")
    page.get_by_text("A language model").click()
    scan("Settings", "Test the connection")
    for name, title, ready in (
        ("Runs", "Runs", "Week 4"),
        ("Review", "Review", "Skip"),
        ("Quality", "How good", "By tag, worst first"),
        ("The judge", "Can the judge", "Test it now"),
        ("Compare", "Is the new tagger", "What changed"),
        ("Examples", "Examples", "Retire"),
        ("Tags", "Tags", "Lacks"),
    ):
        go_to(page, name, title)
        scan(name, ready)
    page.get_by_role("link", name="BUG", exact=True).click()
    scan("A tag", "Confused with")

    assert set(page.get_by_test_id("stSidebarNavLink").locator("p").all_inner_texts()) <= scanned
    assert not found, "\n".join(found)
