"""One app process for many tests, since each start loads the encoder. A plugin: name it in `pytest_plugins`."""

import sqlite3
from contextlib import closing

import pytest

from faithfulness.store import Store
from faithfulness.usecases import choice
from tests.browser.harness import App
from tests.model_server import ModelServer

SERVER_KEY = "sk-the-servers-own-key"


@pytest.fixture(scope="session")
def _serving(tmp_path_factory):
    with ModelServer(key=SERVER_KEY) as server:
        env = {"OPENAI_BASE_URL": server.base_url, "OPENAI_API_KEY": SERVER_KEY}
        with App(tmp_path_factory.mktemp("shared") / "app.db", env) as app:
            yield app, server


@pytest.fixture
def site(_serving, tmp_path):
    """The app, with a new database copied over the last test's."""
    app, _server = _serving
    Store(tmp_path / "new.db").copy_to(tmp_path / "empty.db")
    with closing(sqlite3.connect(tmp_path / "empty.db")) as empty, closing(sqlite3.connect(app.db)) as live:
        empty.backup(live)
    logged = len(app.log)
    yield app
    assert "Uncaught app" not in app.log[logged:]


@pytest.fixture
def data(site):
    """The app's database, for setting a scene."""
    return Store(site.db)


@pytest.fixture
def llm(_serving, data):
    """Chooses the server that the app was given a key for. It rejects BUG and accepts every other tag."""
    _app, server = _serving
    server.verdict = lambda feedback, tag: "no" if tag == "BUG" else "yes"
    server.misbehave = lambda request: None
    server.requests.clear()
    server.headers.clear()
    choice.save(data, choice.Choice("llm", server.base_url, "scripted", 2, price=(1.0, 2.0)))
    return server
