import hashlib

import pytest

from faithfulness import demo
from faithfulness.errors import UserError
from faithfulness.quality import precision, trials
from faithfulness.runs import opinions
from faithfulness.store import runs
from tests.model_server import feedback_of, prompt_of
from tests.support import chosen, query, review, taught


def test_a_held_out_row_is_never_shown_itself_or_its_near_duplicates(project, model):
    stems = [hashlib.sha256(bytes([n])).hexdigest()[:30] for n in range(8)]
    for stem in stems:
        review(project, f"{stem} a", "BUG", "yes")
        review(project, f"{stem} b", "BUG", "yes")
    trial = trials.run_trial(project, chosen("llm"))

    asked = [
        (feedback_of(request)[:30], prompt_of(request)) for request in model.requests if feedback_of(request)
    ]
    assert all(prompt.count(stem) == 1 for stem, prompt in asked)
    assert sum(any(other in prompt for other in stems if other != stem) for stem, prompt in asked) == 16
    assert (len(trial.outcomes), trial.usage.requests, trial.chance) == (16, len(model.requests), 1)
    assert trials.last_trial(project, "llm").outcomes == trial.outcomes


def test_a_trial_needs_some_reviews(project):
    review(project, "slow", "BUG", "no")
    assert not trials.can_run_trial(project)
    with pytest.raises(UserError, match="at least 10"):
        trials.run_trial(project, chosen("local"))


def test_the_demo_is_audited_learns_and_stays_apart(workspace, project):
    inside, run_id = demo.build(workspace), demo.LATEST_RUN
    found = precision.of_run(inside, run_id)
    assert found.precision.low < found.precision.estimate < found.precision.high
    assert found.reviewers == ["model-labelled"]
    assert opinions.are_current(inside, run_id)
    assert "right_tags" not in found.run.columns

    trial = trials.run_trial(inside, chosen("local"))
    assert len(trial.fixed) > len(trial.broken)
    assert trial.curve[0][1] < trial.curve[-1][1]

    assert (taught(project), project.read(runs.newest_first), query(project, "SELECT * FROM embeddings")) == (
        {},
        [],
        [],
    )
    assert demo.build(workspace) is inside
