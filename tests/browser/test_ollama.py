"""A run and a trial through the page, on the real Ollama that `.ci/ollama` starts. Its verdicts are noise."""

import os

import pytest
from playwright.sync_api import expect

from faithfulness.project import Project
from faithfulness.quality import trials
from faithfulness.store import runs
from tests.browser.steps import (
    as_csv,
    button,
    choose,
    choose_provider,
    enter,
    run_card,
    sees,
    settle,
    upload,
    visit,
)
from tests.support import query, review

pytestmark = pytest.mark.ollama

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
    choose_provider(page, "Another server")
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
    upload(
        page,
        "week.csv",
        as_csv(("feedback", "tags"), *((text, "Bug") for texts in REVIEWED.values() for text in texts)),
    )
    button(page, "Judge all rows").click()
    expect(run_card(page, "week").get_by_text("Judged", exact=True)).to_be_visible(timeout=MODEL_MILLISECONDS)
    run = project.read(runs.named, "week")
    assert query(project, "SELECT count(model_verdict) FROM predictions") == [(10,)]
    assert run.usage.input_tokens > 1000

    visit(page, app, "judge")
    button(page, "Test it now").click()
    expect(button(page, "Test it again")).to_be_visible(timeout=MODEL_MILLISECONDS)
    trial = trials.last_trial(project, run.judge.kind, run_id=run.id)
    assert (len(trial.outcomes), trial.unjudged) == (10, 0)
