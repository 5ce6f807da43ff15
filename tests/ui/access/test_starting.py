"""Each way of starting the app. A server on 0.0.0.0 is reached through loopback alone."""

import signal
import socket
import subprocess
import sys
import time

import pytest

from tests.browser.harness import PATIENCE_SECONDS, SERVE, App
from tests.ui.access.clients import PASSWORD, STREAMLIT, UVICORN, request, sign_in, websocket_opens

# Loaded into the app's process: reports and stops every connection before it is made.
NO_CONNECTIONS = """
import sys

def refuse(event, arguments):
    if event == "socket.connect" or (event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1"):
        print("CONNECTION", arguments, flush=True)
        raise OSError("no connections")

sys.addaudithook(refuse)
print("WATCHING", flush=True)
"""
BUSY_ENCODER = """
import threading
from faithfulness.judges.encoder import Encoder

encoder = Encoder()
encoder.load()

def work():
    while True:
        encoder.encode(["The app crashes"])

threading.Thread(target=work, daemon=True).start()
"""
AUTH = """
[auth]
redirect_uri = "http://127.0.0.1/oauth2callback"
server_metadata_url = "http://127.0.0.1/metadata"
client_id = "app"
client_secret = "client secret"
"""


@pytest.fixture
def app_with(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_CONNECTIONS)
    offline = {"PYTHONPATH": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    return lambda command=SERVE, **env: App(tmp_path / "app.db", offline | env, command=command)


def exit_code(app):
    try:
        return app.launch().wait(PATIENCE_SECONDS)
    finally:
        app.kill()


@pytest.mark.parametrize(
    ("command", "env", "code"),
    [
        ((*SERVE, "--host=0.0.0.0"), {}, 2),
        (SERVE, {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"}, 2),
        ((*STREAMLIT, "--server.address=0.0.0.0"), {}, 3),
        (STREAMLIT, {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"}, 3),
    ],
    ids=["serve flag", "serve variable", "streamlit flag", "streamlit variable"],
)
def test_an_open_address_without_sign_in_does_not_start(app_with, command, env, code):
    app = app_with(command, **env)
    assert exit_code(app) == code
    assert "Set FAITHFULNESS_PASSWORD" in app.log
    assert "Traceback" not in app.log


def test_uvicorn_on_an_open_address_without_sign_in_refuses_even_this_machine(app_with):
    with app_with((*UVICORN, "--host=0.0.0.0")) as app:
        response = request(app)
        assert response.status_code == 403
        assert "Set FAITHFULNESS_PASSWORD" in response.text
        assert not websocket_opens(app)


@pytest.mark.parametrize(
    "command",
    [(*SERVE, "--host=0.0.0.0"), (*STREAMLIT, "--server.address=0.0.0.0"), (*UVICORN, "--host=0.0.0.0")],
    ids=["serve", "streamlit", "uvicorn"],
)
def test_with_the_working_folders_secrets_it_serves_and_connects_to_nothing(app_with, tmp_path, command):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(f'FAITHFULNESS_PASSWORD = "{PASSWORD}"', "utf-8")
    with app_with(command, STREAMLIT_SECRETS_FILES=None) as app:
        assert "--primary: #" in request(app).text  # The app's config.toml applies from another folder.
        assert sign_in(app).status_code == 303
        assert not websocket_opens(app, {"Origin": "https://other.example"})
        assert "WATCHING" in app.log
        assert "CONNECTION" not in app.log


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ('FAITHFULNESS_PASSWORD = ""', "at least 12 characters"),
        ('FAITHFULNESS_PASSWORD = "no closing quote', "Correct the secrets file"),
        (f'FAITHFULNESS_PASSWORD = "{PASSWORD}"{AUTH}', "Remove one"),
        (AUTH, "needs allowed_emails, cookie_secret"),
        (f'{AUTH}cookie_secret = "xxx"\nallowed_emails = "a@example.com"', "as a list"),
        (f'{AUTH}cookie_secret = "xxx"\nallowed_emails = ["a@example.com"]', "cookie_secret is too short"),
    ],
    ids=["empty password", "broken file", "both", "missing keys", "not a list", "weak secret"],
)
def test_a_faulty_sign_in_is_refused_rather_than_ignored(app_with, tmp_path, secrets, message):
    (tmp_path / "secrets.toml").write_text(secrets, "utf-8")
    app = app_with()
    assert exit_code(app) == 2
    assert message in app.log


def test_a_port_in_use_is_refused(app_with):
    app = app_with()
    with socket.create_server(("127.0.0.1", app.port)):
        assert exit_code(app) == 2
    assert "Choose another --port" in app.log


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_ends_it_cleanly(app_with, ending):
    with app_with() as app:
        app.process.send_signal(ending)
        assert app.process.wait(PATIENCE_SECONDS) == 0
        assert "Traceback" not in app.log


def test_it_ends_cleanly_while_a_background_thread_is_inside_the_encoder(app_with, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(BUSY_ENCODER)
    with app_with() as app:
        assert app.stop() == 0


def test_a_desktop_opens_the_browser(app_with):
    with app_with((*SERVE, "--browser"), DISPLAY=":0", BROWSER="echo opened %s") as app:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "opened" not in app.log and time.monotonic() < deadline:
            time.sleep(0.05)
        assert f"opened {app.url}" in app.log


def test_the_command_loads_without_streamlit():
    check = "import sys, faithfulness.cli.serve; print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"
