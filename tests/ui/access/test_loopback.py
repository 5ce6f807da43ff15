"""The app as it starts by default: on loopback, with no sign-in."""

import pytest

from tests.browser.harness import App
from tests.ui.access.clients import request, websocket_opens


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("loopback") / "app.db") as app:
        yield app


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "[::1]"])
def test_loopback_names_need_no_sign_in(app, name):
    headers = {"Host": f"{name}:{app.port}", "Origin": f"http://{name}:{app.port}"}
    assert request(app, "/", headers).status_code == 200
    assert websocket_opens(app, headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=192.0.2.1"},
    ],
    ids=str,
)
def test_foreign_and_proxied_requests_are_refused(app, headers):
    for path in ("/", "/settings", "/media/file.csv", "/_stcore/health"):
        assert request(app, path, headers).status_code == 403
    assert not websocket_opens(app, headers)


@pytest.mark.parametrize("host", ["", "[", "localhost:port", "other.example@localhost", "localhost/x"])
def test_a_malformed_host_is_refused(app, host):
    assert request(app, "/", {"Host": host}).status_code == 403


def test_other_sites_cannot_frame_the_app(app):
    assert "frame-ancestors 'self'" in request(app).headers["content-security-policy"]
