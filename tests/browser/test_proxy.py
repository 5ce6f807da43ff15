"""The app behind nginx, with HTTPS and a base path, set up as docs/sharing.md says."""

from contextlib import contextmanager
from io import BytesIO
from zipfile import is_zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.harness import PATIENCE_SECONDS, App, free_port
from tests.browser.nginx import nginx
from tests.browser.steps import as_csv, button, download, go_to, run_card, sees, upload
from tests.ui.access.clients import PASSWORD
from tests.ui.access.provider import running_provider


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US", ignore_https_errors=True) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield context.new_page()


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def url(port):
    return f"https://127.0.0.1:{port}/tags"


@contextmanager
def proxied(folder, port, secrets):
    (folder / "secrets.toml").write_text(secrets, encoding="utf-8")
    with App(folder / "app.db", {"STREAMLIT_SERVER_BASE_URL_PATH": "tags"}) as app, nginx(folder, port, app):
        yield


def test_a_weeks_steps_with_the_password(page, tmp_path, port, url):
    outside = []
    page.on("request", lambda request: request.url.startswith((url, "blob:")) or outside.append(request.url))
    with proxied(tmp_path, port, f'FAITHFULNESS_PASSWORD = "{PASSWORD}"'):
        page.goto(f"{url}/runs?view=import")
        page.get_by_label("Your name").fill("Reviewer")
        page.get_by_label("Team password").fill(PASSWORD)
        page.keyboard.press("Enter")
        sees(page, "Signed in as Reviewer")
        (visit,) = (each for each in page.context.cookies() if each["name"] == "faithfulness_visit")
        assert (visit["secure"], visit["path"]) == (True, "/tags/")

        # Past nginx's own limit of 1 MB.
        rows = [(f"The app crashes {n}", "BUG", "x" * 30_000) for n in range(40)]
        upload(page, "week.csv", as_csv(("feedback", "tags", "log"), *rows))
        button(page, "Judge all rows").click()
        expect(run_card(page, "week")).to_be_visible()
        go_to(page, "Review")
        expect(button(page, "Skip")).to_be_visible()
        go_to(page, "Settings")
        assert is_zipfile(BytesIO(download(page, "Download a backup")))

        button(page, "Sign out").click()
        expect(page.get_by_label("Team password")).to_be_visible()
    assert page.url == f"{url}/"
    assert outside == []


def test_a_directory_without_verified_addresses_signs_people_in_and_out(page, tmp_path, port, url):
    with running_provider() as provider:
        provider.claims = {"tid": "ours", "preferred_username": "listed@example.com"}
        with proxied(tmp_path, port, provider.secrets(["listed@example.com"], url)):
            page.goto(f"{url}/examples")
            button(page, "Sign in").click()
            sees(page, "Signed in as listed@example.com")
            assert page.url.startswith(f"{url}/examples")
            button(page, "Sign out").click()
            expect(button(page, "Sign in")).to_be_visible()
