import pytest

from tests.judges.llm.support import llm_judge
from tests.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        server.verdict = lambda feedback, tag: "no" if tag in ("BUG", "Praise") else "yes"
        yield server


@pytest.fixture
def judge(server):
    return llm_judge(server.endpoint())


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("faithfulness.judges.llm.model.FIRST_WAIT_SECONDS", 0.002)
