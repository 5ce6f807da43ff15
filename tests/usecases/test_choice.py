from dataclasses import replace

import pytest

from faithfulness.errors import UserError
from faithfulness.usecases import choice
from tests.support import judged, on_disk, rows_of


def test_a_key_in_the_environment_sends_nothing_away(store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-lying-around")
    assert choice.load(store).judge == "local"
    with pytest.raises(UserError, match="No model is named"):
        choice.for_script(store, "llm").endpoint({})


def test_each_key_goes_only_to_its_own_address(store, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-servers")
    configured = choice.load(store)
    moved = replace(configured, base_url="http://127.0.0.1:9/v1")
    assert configured.endpoint({}).api_key == "sk-servers"
    assert moved.endpoint({configured.base_url: "typed"}).api_key == ""
    assert moved.endpoint({moved.base_url: "typed"}).api_key == "typed"


def test_a_saved_address_does_not_get_the_environments_key_in_a_script(store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-servers")
    choice.save(store, choice.Choice("llm", "http://127.0.0.1:9/v1/", "saved", 2, (1.0, 2.0)))
    endpoint = choice.for_script(store, "llm").endpoint({})
    assert (endpoint.base_url, endpoint.model, endpoint.api_key) == ("http://127.0.0.1:9/v1", "saved", "")
    assert choice.load(store).price == (1.0, 2.0)


def test_no_key_is_stored(store, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    model.key = "sk-very-secret"
    choice.save(store, choice.load(store))
    assert judged(store, rows_of(("slow", "BUG"))).usage.requests == 2
    assert b"very-secret" not in on_disk(store)


@pytest.mark.parametrize(
    "address", ["", "localhost:11434", "ftp://x", "http://[", "https://u:p@x/v1", "https://x/?key=k"]
)
def test_an_address_that_is_none_or_holds_a_secret_is_refused(store, address):
    with pytest.raises(UserError, match="address"):
        choice.save(store, choice.Choice("llm", address, "model", 1))


def test_naming_a_model_does_not_change_the_saved_address(store, monkeypatch):
    choice.save(store, choice.Choice("llm", "http://127.0.0.1:9/v1", "saved", 2))
    monkeypatch.setenv("FAITHFULNESS_MODEL", "named")
    endpoint = choice.for_script(store, "llm").endpoint({})
    assert (endpoint.base_url, endpoint.model) == ("http://127.0.0.1:9/v1", "named")
