"""Signing in and out, in a browser."""

import re
import subprocess
from zipfile import is_zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.harness import FAITHFULNESS, App
from tests.browser.steps import as_csv, sees, visit
from tests.ui.access.clients import PASSWORD, request
from tests.ui.access.provider import running_provider

DEEP_LINK = "/examples"


@pytest.fixture(scope="module")
def password_app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("password") / "app.db", {"FAITHFULNESS_PASSWORD": PASSWORD}) as app:
        yield app


@pytest.fixture(scope="module")
def provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def oidc_app(tmp_path_factory, provider):
    folder = tmp_path_factory.mktemp("oidc")
    (folder / "secrets.toml").write_text(provider.secrets(allowed=["Listed@example.com"]))
    with App(folder / "app.db") as app:
        yield app


def button(page, name):
    return page.get_by_role("button", name=name)


def give_password(page, password=PASSWORD):
    page.get_by_label("Your name").fill("评审 One")
    page.get_by_label("Team password").fill(password)
    page.keyboard.press("Enter")


def test_loopback_needs_no_sign_in_and_the_page_calls_no_other_site(page, app):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(app.url), refuse)
    page.goto(app.url)
    expect(page.get_by_role("heading").first).to_be_visible()
    expect(button(page, "Sign out")).to_have_count(0)
    page.get_by_test_id("stMainMenu").click()
    expect(page.get_by_role("menuitemradio", name="Dark")).to_be_visible()
    assert elsewhere == []


def test_the_password_opens_a_deep_link_and_lasts_through_a_reload(page, password_app):
    page.goto(password_app.url + DEEP_LINK)
    give_password(page, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("That password is wrong")
    give_password(page)
    expect(page.get_by_text("评审 One")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Examples").first).to_be_visible()


def test_a_download_is_only_for_those_signed_in(page, password_app):
    page.goto(password_app.url + "/settings")
    give_password(page)
    with page.expect_download() as download:
        button(page, "Download a backup").click()
    assert is_zipfile(download.value.path())
    assert request(password_app, download.value.url.removeprefix(password_app.url)).status_code == 401


def test_signing_out_empties_other_tabs_and_their_dialogs(page, password_app):
    page.goto(password_app.url)
    give_password(page)
    expect(button(page, "Sign out")).to_be_visible()
    week = password_app.db.with_name("week.csv")
    week.write_bytes(as_csv(("feedback", "tags"), ("The app crashes", "BUG")))
    subprocess.run([FAITHFULNESS, "judge", week], env=password_app.env, check=True, capture_output=True)
    other = page.context.new_page()
    visit(other, password_app, "review")
    sees(other, "The app crashes")
    visit(page, password_app, "runs")
    button(page, "More").click()
    page.get_by_text("Delete", exact=True).click()
    expect(button(page, "Delete this run")).to_be_visible()

    page.request.get(f"{password_app.url}/auth/logout")
    for tab in (page, other):
        expect(tab.locator("body")).to_have_text(
            re.compile(r"^(Skip to main content)?\W*You are signed out\s*Sign in$"), use_inner_text=True
        )
    other.get_by_role("link", name="Sign in").click()
    give_password(other)
    sees(other, "The app crashes")


def test_the_sign_in_page_keeps_the_chosen_language(page, password_app):
    page.goto(password_app.url)
    give_password(page)
    page.get_by_text("中文").click()
    page.wait_for_function("document.documentElement.lang === 'zh'")
    button(page, "退出登录").click()
    expect(page.get_by_role("heading", name="登录", exact=True)).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_sign_in_page_is_accessible(page, password_app, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(password_app.url)
    give_password(page, "not the password")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("Team password")).to_be_focused()
    assert Axe().run(page).response["violations"] == []
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_sign_in_page_follows_the_browsers_language(browser, password_app):
    with browser.new_page(locale="zh-CN") as page:
        page.goto(password_app.url)
        assert page.locator("html").get_attribute("lang") == "zh"
        assert re.search(r"[\u4e00-\u9fff]", page.get_by_role("heading").inner_text())


def test_a_listed_person_signs_in_to_a_deep_link_and_out_again(page, oidc_app, provider):
    provider.claims = {"email": "listed@Example.com", "email_verified": True, "name": "Listed"}
    page.goto(oidc_app.url + DEEP_LINK)
    button(page, "Sign in").click()
    expect(page.get_by_text("Listed (listed@example.com)")).to_be_visible()
    expect(page.get_by_role("heading", name="Examples").first).to_be_visible()
    cookie = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
    assert request(oidc_app, "/media/no-such-file.csv", cookie).status_code == 404
    button(page, "Sign out").click()
    expect(button(page, "Sign in")).to_be_visible()
    assert request(oidc_app, "/media/no-such-file.csv", cookie).status_code == 401


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ({"email": "other@example.com", "email_verified": True}, "other@example.com is not on"),
        ({"email": "listed@example.com", "email_verified": "false"}, "no verified e-mail"),
    ],
)
def test_anyone_else_is_told_why_and_may_change_account(page, oidc_app, provider, claims, message):
    provider.claims = claims
    page.goto(oidc_app.url)
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text(message)
    assert page.request.get(oidc_app.url + "/media/file.csv").status == 403
    provider.claims = {"email": "listed@example.com", "email_verified": True}
    with page.expect_websocket():
        button(page, "Use another account").click()
