"""Plain HTTP and WebSocket clients of an app under test, and the ways to start one."""

import socket
import sys
from contextlib import suppress

import httpx
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from faithfulness.paths import APP
from tests.browser.harness import PATIENCE_SECONDS

PASSWORD = "correct horse 电池 staple"
STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(APP / "app.py"), "--server.port={port}")
UVICORN = (sys.executable, "-m", "uvicorn", "app:app", f"--app-dir={APP}", "--port={port}")


def request(app, path="/", headers=None, method="GET", data=None):
    return httpx.request(
        method, app.url + path, headers=headers, data=data, trust_env=False, timeout=PATIENCE_SECONDS
    )


def sign_in(app, name="Reviewer", password=PASSWORD, path="/", headers=None):
    return request(app, path, headers, "POST", {"name": name, "password": password})


def cookie_from(response):
    return {"Cookie": response.headers["set-cookie"].partition(";")[0]}


def websocket_opens(app, headers=None):
    headers = dict(headers or {})
    host = headers.pop("Host", f"127.0.0.1:{app.port}")
    # The name goes into the Host header alone: the socket is already connected to the app.
    with (
        suppress(InvalidStatus),
        socket.create_connection(("127.0.0.1", app.port)) as connection,
        connect(f"ws://{host}/_stcore/stream", sock=connection, additional_headers=headers),
    ):
        return True
    return False
