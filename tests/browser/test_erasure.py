"""Meeting an erasure request."""

from playwright.sync_api import expect

from faithfulness.domain import Row
from tests.browser.steps import button, sees, tick, visit
from tests.support import imported, on_disk, review

pytest_plugins = ["tests.browser.shared_app"]

CRASH = "App keeps crashing"


def search(page, words):
    box = page.get_by_role("textbox", name="Find a user's rows")
    box.fill(words)
    box.press("Enter")


def test_one_user_is_erased_alone_and_then_the_text(page, site, data):
    imported(
        data, [Row(str(n), CRASH, ("BUG",), {"user": user}) for n, user in enumerate(["heron", "stork"])]
    )
    review(data, CRASH, "BUG", "yes")
    visit(page, site, "settings")
    search(page, "HERON")
    sees(page, "1 match.")
    tick(page.get_by_test_id("stDataFrame"))
    sees(page, "1 other row has the same text")
    button(page, "Delete for good").click()
    sees(page, "Deleted for good.")
    assert (b"heron" in on_disk(data), CRASH.encode() in on_disk(data)) == (False, True)

    visit(page, site, "settings?erase=1")
    tick(page.get_by_test_id("stDataFrame"))
    expect(page.get_by_role("group", name="What will go").get_by_role("cell")).to_have_text(
        ["Main", "1", "1", "1"]
    )
    button(page, "Delete for good").click()
    sees(page, "Deleted for good.")
    search(page, CRASH)
    sees(page, "No project holds these words")
    assert CRASH.encode() not in on_disk(data)
