"""The app on a machine that has never had the encoder."""

import threading

from playwright.sync_api import expect

from tests.browser.harness import App
from tests.browser.steps import button, check, sees, tag_card, visit
from tests.judges.hub import running_hub


def test_the_download_shows_its_progress_and_can_be_tried_again(page, tmp_path):
    rest = threading.Event()

    def slowly(stream, content):
        stream.write(content[:15_000_000])
        rest.wait()
        stream.write(content[15_000_000:])

    with running_hub() as hub, App(tmp_path / "app.db", hub.environment(tmp_path)) as app:
        hub.send_weights = lambda stream, content: stream.write(bytes(len(content)))
        visit(page, app)
        sees(page, "set HF_ENDPOINT")

        hub.send_weights = slowly
        button(page, "Try again").click()
        sees(page, "10 of 24 MB")
        check(page, "the app crashes", "BUG")
        expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "running")
        expect(page.get_by_text("10 of 24 MB")).to_have_count(1)
        rest.set()
        expect(tag_card(page, "BUG")).to_be_visible()
