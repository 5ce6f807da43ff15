"""Choosing a model, where keys may go, and the backup."""

from io import BytesIO
from zipfile import ZipFile

from playwright.sync_api import expect

from faithfulness.project import Project
from tests.browser.steps import (
    button,
    check,
    choose,
    choose_provider,
    download,
    enter,
    field,
    go_to,
    sees,
    settle,
    visit,
)
from tests.model_server import ModelServer
from tests.support import DESIGN_CASE, on_disk, review, taught

pytest_plugins = ["tests.browser.shared_app"]


def test_a_preset_fills_the_address_and_a_model_must_be_named(page, site):
    visit(page, site, "settings")
    page.get_by_text("A language model").click()
    choose_provider(page, "Ollama", "http://localhost:11434/v1")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("No model is named")


def test_a_key_goes_only_to_its_own_address_and_is_kept_nowhere(page, site, data, llm):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    visit(page, site, "settings")
    button(page, "Test the connection").click()
    sees(page, "It works")

    with ModelServer(key="sk-typed-in-this-tab") as other:
        enter(page, "Address", other.base_url)
        sees(page, "Not saved yet")
        button(page, "Test the connection").click()
        expect(page.get_by_role("alert")).to_contain_text("key")

        # The server quotes a wrong key back, as some providers do.
        enter(page, "API key", "sk-mistyped-in-this-tab")
        expect(page.get_by_role("alert")).to_have_count(0)
        button(page, "Test the connection").click()
        expect(page.get_by_role("alert")).to_contain_text("key")

        enter(page, "API key", other.key)
        button(page, "Save").click()
        expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
        settle(page)
        go_to(page, "Check", "Are these tags right?")
        check(page, DESIGN_CASE, "BUG")
        sees(page, "1 of 1 tag supported")

    assert other.headers and llm.key not in str(other.headers)
    assert other.key not in str(llm.headers)
    for key in (llm.key, other.key, "sk-mistyped-in-this-tab"):
        assert key.encode() not in on_disk(data) + b"".join(received)
        assert key not in site.log + page.content() + str(page.context.storage_state())


def test_the_backup_is_a_whole_database(page, site, data, tmp_path):
    review(data, DESIGN_CASE, "BUG", "no")
    visit(page, site, "settings")
    ZipFile(BytesIO(download(page, "Download a backup"))).extractall(tmp_path)
    assert taught(Project(tmp_path / site.db.name)) == {(DESIGN_CASE, "BUG"): "no"}


def test_a_key_outlasts_a_tab_and_a_mended_address_and_the_server_lists_its_models(page, site, llm):
    with ModelServer(key="sk-typed-in-this-tab") as other:
        visit(page, site, "settings")
        key = page.get_by_label("API key", exact=True)
        key.fill(other.key)
        key.press("Tab")
        enter(page, "Address", other.base_url)
        sees(page, "Not saved yet")
        button(page, "List the server's models").click()
        choose(page, "On this server", "another")
        expect(field(page, "Model")).to_have_value("another")
        button(page, "Save").click()
        expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
        settle(page)
        expect(key).to_have_value("")
        button(page, "Test the connection").click()
        sees(page, "It works")
        assert other.requests[0]["model"] == "another"

        enter(page, "Address", llm.base_url)
        sees(page, "Not saved yet")
        button(page, "Test the connection").click()
        sees(page, "It works")
    assert other.key not in str(llm.headers)
