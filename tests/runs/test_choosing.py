from dataclasses import replace

import pytest

from faithfulness.errors import UserError
from faithfulness.judges.settings import JudgeSettings
from faithfulness.runs import choosing
from tests.support import judged, on_disk, rows_of


def test_a_key_in_the_environment_sends_nothing_away(workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-lying-around")
    assert choosing.load(workspace).kind == "local"
    with pytest.raises(UserError, match="No model is named"):
        choosing.for_script(workspace, "llm").checked()


def test_each_key_goes_only_to_its_own_address(workspace, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-servers")
    configured = choosing.load(workspace)
    moved = replace(configured, base_url="http://127.0.0.1:9/v1")
    assert configured.endpoint.api_key == "sk-servers"
    assert replace(moved, typed={configured.base_url: "typed"}).endpoint.api_key == ""
    assert replace(moved, typed={moved.base_url: "typed"}).endpoint.api_key == "typed"


def test_a_saved_address_does_not_get_the_environments_key_in_a_script(workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-servers")
    choosing.save(workspace, JudgeSettings("llm", "http://127.0.0.1:9/v1/", "saved", 2, (1.0, 2.0)))
    endpoint = choosing.for_script(workspace, "llm").endpoint
    assert (endpoint.base_url, endpoint.model, endpoint.api_key) == ("http://127.0.0.1:9/v1", "saved", "")
    assert choosing.load(workspace).price == (1.0, 2.0)


def test_no_key_is_stored(workspace, project, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    model.key = "sk-very-secret"
    choosing.save(workspace, replace(choosing.load(workspace), typed={model.base_url: "sk-very-secret"}))
    assert judged(project, rows_of(("slow", "BUG"))).usage.requests == 2
    assert b"very-secret" not in on_disk(project)


@pytest.mark.parametrize(
    "address", ["", "localhost:11434", "ftp://x", "http://[", "https://u:p@x/v1", "https://x/?key=k"]
)
def test_an_address_that_is_none_or_holds_a_secret_is_refused(workspace, address):
    with pytest.raises(UserError, match="address"):
        choosing.save(workspace, JudgeSettings("llm", address, "model", 1))


def test_naming_a_model_does_not_change_the_saved_address(workspace, monkeypatch):
    choosing.save(workspace, JudgeSettings("llm", "http://127.0.0.1:9/v1", "saved", 2))
    monkeypatch.setenv("FAITHFULNESS_MODEL", "named")
    endpoint = choosing.for_script(workspace, "llm").endpoint
    assert (endpoint.base_url, endpoint.model) == ("http://127.0.0.1:9/v1", "named")


def test_azures_api_version_may_be_saved(workspace):
    choosing.save(workspace, JudgeSettings("llm", "https://x/openai/v1?api-version=preview", "model"))
    assert choosing.load(workspace).base_url.endswith("?api-version=preview")


@pytest.mark.parametrize("price", ["1", "a,b", "-1,2", "nan,1", "1,2,3"])
def test_a_price_that_is_none_is_refused(monkeypatch, price):
    monkeypatch.setenv("FAITHFULNESS_PRICE", price)
    with pytest.raises(UserError, match="FAITHFULNESS_PRICE"):
        JudgeSettings.from_environment()
