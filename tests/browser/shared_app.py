"""One app process for many tests, since each start loads the encoder. A plugin: name it in `pytest_plugins`."""

import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import choosing
from faithfulness.workspace import Workspace, folder_beside
from tests.browser.harness import App
from tests.model_server import ModelServer

SERVER_KEY = "sk-the-servers-own-key"
_FIRST_REVISIONS = count(step=1_000_000)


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
    Project(tmp_path / "new.db").store.copy_to(tmp_path / "empty.db")
    with closing(sqlite3.connect(tmp_path / "empty.db")) as empty, closing(sqlite3.connect(app.db)) as live:
        # The app's caches are keyed by these counters, so no two tests may count through the same numbers.
        empty.execute("UPDATE settings SET value = ? WHERE name LIKE '%revision'", [next(_FIRST_REVISIONS)])
        empty.commit()
        empty.backup(live)
    shutil.rmtree(folder_beside(app.db), ignore_errors=True)
    logged = len(app.log)
    yield app
    assert "Uncaught app" not in app.log[logged:]


@pytest.fixture
def data(site):
    """The app's database, for setting a scene."""
    return Project(site.db)


@pytest.fixture
def llm(_serving, data):
    """Chooses the server that the app was given a key for. It rejects BUG and accepts every other tag."""
    _app, server = _serving
    server.verdict = lambda feedback, tag: "no" if tag == "BUG" else "yes"
    server.misbehave = lambda request: None
    server.requests.clear()
    server.headers.clear()
    choosing.save(
        Workspace(data.store.path), JudgeSettings("llm", server.base_url, "scripted", 2, price=(1.0, 2.0))
    )
    return server


def model_of(server):
    """For judging in the test's own process."""
    return JudgeSettings("llm", server.base_url, "scripted", 2, typed={server.base_url: server.key})
