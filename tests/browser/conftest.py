import pytest
from playwright.sync_api import expect

from tests.browser.harness import PATIENCE_SECONDS, App, chromium

# A first verdict waits for the encoder to load.
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


# Not for the session: while Playwright runs, its event loop stops other tests from running their own.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US", viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield context.new_page()


@pytest.fixture
def app(tmp_path):
    with App(tmp_path / "faithfulness.db") as app:
        yield app
