"""A run and a trial through the page, on the real Ollama that `.ci/ollama` starts. Its verdicts are noise."""

import os

import pytest
from playwright.sync_api import expect

from faithfulness.project import Project
from faithfulness.quality import trials
from faithfulness.store import runs
from tests.browser.steps import as_csv, button, choose, enter, run_card, sees, settle, upload, visit
from tests.support import review, verdicts

pytestmark = pytest.mark.ollama

ROWS = [(f"The app crashes when I open {screen}.", "Bug") for screen in ("search", "my cart", "a photo")]
REVIEWED = {
    "yes": [
        "It freezes at login.",
        "Blank screen.",
        "Error 500 on save.",
        "Sync lost my notes.",
        "No sound.",
    ],
    "no": ["Too expensive.", "Love it!", "Add a dark theme.", "How do I export?", "Great support."],
}
MODEL_MILLISECONDS = 900_000


def test_a_run_and_a_trial(page, app):
    project = Project(app.db)
    for verdict, texts in REVIEWED.items():
        for text in texts:
            review(project, text, "Bug", verdict)
    visit(page, app, "settings")
    page.get_by_text("A language model").click()
    choose(page, "Provider", "Another server")
    expect(page.get_by_label("Address", exact=True).last).to_have_value("")
    enter(page, "Address", os.environ["OLLAMA_TEST_URL"])
    page.get_by_text("Speed and price").click()
    enter(page, "Requests at a time", "1")
    button(page, "List the server's models").click()
    choose(page, "On this server", f"{os.environ['OLLAMA_TEST_MODEL']}:latest")
    sees(page, "Not saved yet")
    button(page, "Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    settle(page)

    visit(page, app, "runs?view=import")
    upload(page, "week.csv", as_csv(("feedback", "tags"), *ROWS))
    button(page, "Judge all rows").click()
    expect(run_card(page, "week").get_by_text("Judged", exact=True)).to_be_visible(timeout=MODEL_MILLISECONDS)
    run = project.read(runs.named, "week")
    assert all(row["Bug"] in ("yes", "no") for row in verdicts(project, run))
    assert run.usage.input_tokens > 1000

    visit(page, app, "judge")
    button(page, "Test it now").click()
    expect(button(page, "Test it again")).to_be_visible(timeout=MODEL_MILLISECONDS)
    trial = trials.last_trial(project, run.judge.kind, run_id=run.id)
    assert (len(trial.outcomes), trial.unjudged) == (10, 0)
