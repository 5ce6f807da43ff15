import os

import pytest
from hypothesis import HealthCheck, settings

from faithfulness.workspace import Workspace
from tests.model_server import ModelServer

# The same examples each time, and no limit on time, which a busy machine would miss.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    """No test reaches a developer's database, model or key."""
    for name in list(os.environ):
        if name.startswith(
            ("FAITHFULNESS_MODEL", "FAITHFULNESS_PASSWORD", "FAITHFULNESS_PROJECT", "OPENAI_")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FAITHFULNESS_DB", str(tmp_path / "faithfulness.db"))


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "faithfulness.db")


@pytest.fixture
def project(workspace):
    return workspace.first


@pytest.fixture
def model(monkeypatch):
    """A scripted model that the environment names. It rejects BUG and accepts every other tag."""
    with ModelServer() as server:
        server.verdict = lambda feedback, tag: "no" if tag == "BUG" else "yes"
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("FAITHFULNESS_MODEL", "scripted")
        yield server
