"""Every page passes axe, in light and in dark."""

import re

from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import as_csv, button, enter, go_to, open_demo, sees, settle, upload

pytest_plugins = ["tests.browser.shared_app"]

# What Streamlit itself renders, with no way to change it: axe's rule, and the elements excused from it.
STREAMLITS_OWN = {
    # The navigation wraps each section's items in a div inside its list.
    "list": "[data-testid=stSidebarNavItems]",
    "listitem": "[data-testid=stSidebarNavItems] li",
    # The drop zone has both a label and role=presentation.
    "presentation-role-conflict": "[data-testid=stFileUploaderDropzone]",
}

_PAINTED_IN = "scheme => getComputedStyle(document.querySelector('.stApp')).colorScheme === scheme"


def violations(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.wait_for_function(_PAINTED_IN, arg=scheme)
    settle(page)
    return [
        f"{rule['id']}: {node['html']} {node['failureSummary']}"
        for rule in Axe().run(page).response["violations"]
        for node in rule["nodes"]
        if not is_excused(page, rule["id"], node["target"][0])
    ]


def is_excused(page, rule, target):
    excused = STREAMLITS_OWN.get(rule)
    return excused and page.locator(target).evaluate("(node, excused) => node.matches(excused)", excused)


def test_every_page_passes_axe_in_light_and_dark(page, site):
    found = []

    def scan(name, ready):
        sees(page, ready)
        found.extend(
            f"{name}, {scheme}, {v}" for scheme in ("dark", "light") for v in violations(page, scheme)
        )

    open_demo(page, site)
    page.add_style_tag(content="* { transition: none !important; }")  # Or axe would see colours half way.
    scan("Quality", "By tag, worst first")
    enter(page, "Your name", "评审")
    go_to(page, "Check", "Are these tags right?")
    button(page, "An English example").click()
    button(page, "Override").first.click()
    scan("Check", re.compile("^override$"))
    go_to(page, "Import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), ("打开文章就闪退", "BUG")))
    scan("Import", "Judge all rows")
    go_to(page, "Settings")
    page.get_by_text("A language model").click()
    scan("Settings", "Test the connection")
    for name, title, ready in (
        ("Runs", "Runs", "New tagger"),
        ("Review", "Review", "Skip"),
        ("The judge", "Can the judge", "Test it now"),
        ("Compare", "Is the new tagger", "What changed"),
        ("Examples", "Examples", "Retire"),
        ("Tags", "Tags", "Double-click"),
    ):
        go_to(page, name, title)
        scan(name, ready)

    assert not found, "\n".join(found)
