from concurrent.futures import ThreadPoolExecutor

import pytest

from faithfulness.ui.access.attempts import FROM_ONE_CLIENT
from tests.browser.harness import App
from tests.ui.access.clients import PASSWORD, cookie_from, request, sign_in, websocket_opens


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("password") / "app.db", {"FAITHFULNESS_PASSWORD": PASSWORD}) as app:
        yield app


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/"),
        ("HEAD", "/"),
        ("GET", "/settings?run=1"),
        ("GET", "/media/file.csv"),
        ("GET", "/_stcore/metrics"),
        ("GET", "/_stcore/health/%2e%2e/metrics"),
        ("GET", "/auth/login/%2e%2e/%2e%2e/media/file.csv"),
        ("PUT", "/_stcore/upload_file/session/file"),
        ("DELETE", "/_stcore/upload_file/session/file"),
    ],
)
def test_nothing_is_reachable_before_signing_in(app, method, path):
    response = request(app, path, method=method)
    assert response.status_code == (401 if method in ("GET", "HEAD") else 405)


def test_the_cookie_opens_pages_downloads_and_the_websocket(app):
    cookie = cookie_from(sign_in(app))
    assert request(app, "/settings", cookie).status_code == 200
    assert request(app, "/media/no-such-file.csv", cookie).status_code == 404
    assert websocket_opens(app, cookie)
    assert not websocket_opens(app)


def test_an_altered_cookie_is_worthless(app):
    name, _, value = cookie_from(sign_in(app))["Cookie"].partition("=")
    for altered in ("", "x", "..", f"A{value}", value[:-5], value.partition(".")[0]):
        assert request(app, "/", {"Cookie": f"{name}={altered}"}).status_code == 401


def test_signing_out_ends_that_visit_alone(app):
    leaving, staying = cookie_from(sign_in(app)), cookie_from(sign_in(app))
    request(app, "/auth/logout", leaving)
    assert request(app, "/", leaving).status_code == 401
    assert request(app, "/", staying).status_code == 200


def test_another_site_can_use_neither_the_form_nor_a_visit(app):
    foreign = {"Origin": "https://other.example"}
    assert sign_in(app, headers=foreign).status_code == 403
    assert not websocket_opens(app, cookie_from(sign_in(app)) | foreign)


def test_behind_an_https_proxy(app):
    proxied = {"Host": "tags.example", "Origin": "https://tags.example", "X-Forwarded-Proto": "https"}
    response = sign_in(app, headers=proxied)
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert websocket_opens(app, cookie_from(response) | proxied)


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/review?run=%E5%91%A8&page=2", "/review?run=%E5%91%A8&page=2"),
        ("//other.example/", "/other.example/"),
        ("/%5Cother.example", "/%5Cother.example"),
    ],
)
def test_signing_in_leads_to_the_page_asked_for_and_never_to_another_site(app, asked, reached):
    assert sign_in(app, path=asked).headers["location"] == reached


def test_simultaneous_guesses_are_limited_and_others_still_sign_in(app):
    guesser = {"X-Forwarded-For": "192.0.2.1"}
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: sign_in(app, password=f"guess {n}", headers=guesser), range(40))
    assert [answer.status_code for answer in answers].count(401) == FROM_ONE_CLIENT
    assert sign_in(app, headers=guesser).status_code == 429
    assert sign_in(app, headers={"X-Forwarded-For": "192.0.2.2"}).status_code == 303


@pytest.mark.parametrize("name", ["", " \t", "x" * 81, "a\0b", "a\u202eb"])
def test_a_usable_name_is_required(app, name):
    response = sign_in(app, name)
    assert (response.status_code, "set-cookie" in response.headers) == (400, False)


def test_a_refused_form_keeps_the_name_as_text_and_not_the_password(app):
    page = sign_in(app, '"><img src=x>', "nearly right").text
    assert "&#34;&gt;&lt;img src=x&gt;" in page
    assert "nearly right" not in page + app.log


def test_a_huge_form_is_refused(app):
    assert sign_in(app, password="x" * 20_000).status_code == 413


def test_a_visit_outlives_a_restart_with_a_cookie_secret_but_not_signing_out_or_a_new_password(tmp_path):
    env = {"FAITHFULNESS_PASSWORD": PASSWORD, "STREAMLIT_SERVER_COOKIE_SECRET": "a long random text" * 2}
    with App(tmp_path / "app.db", env) as app:
        cookie, ended = cookie_from(sign_in(app)), cookie_from(sign_in(app))
        request(app, "/auth/logout", ended)
        app.kill()
        app.restart()
        assert request(app, "/", ended).status_code == 401
        assert not websocket_opens(app, ended)
        assert request(app, "/", cookie).status_code == 200
        app.env["FAITHFULNESS_PASSWORD"] = "another long password"
        app.kill()
        app.restart()
        assert request(app, "/", cookie).status_code == 401


def test_a_base_path_and_a_list_of_hosts(tmp_path):
    env = {"STREAMLIT_SERVER_BASE_URL_PATH": "tags", "STREAMLIT_SERVER_ALLOWED_HOSTS": "127.0.0.1"}
    with App(tmp_path / "app.db", env | {"FAITHFULNESS_PASSWORD": PASSWORD}) as app:
        cookie = cookie_from(sign_in(app, path="/tags/"))
        assert request(app, "/tags/_stcore/health").status_code == 200
        assert request(app, "/tags/", cookie).status_code == 200
        assert request(app, "/tags/", cookie | {"Host": "other.example"}).status_code == 403
        assert request(app, "/tags/auth/logout", cookie).headers["location"] == "/tags/"
        assert request(app, "/tags/", cookie).status_code == 401
