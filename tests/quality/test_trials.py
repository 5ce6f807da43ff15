import hashlib

import pytest

from faithfulness import demo
from faithfulness.domain import PredictedTag, Row
from faithfulness.errors import JudgeError, UserError
from faithfulness.judges.base import Usage
from faithfulness.quality import precision, trials, wording
from faithfulness.runs import opinions
from faithfulness.stats.agreement import agreement
from faithfulness.store import runs
from tests.model_server import completion, feedback_of, prompt_of
from tests.support import chosen, imported, judged, query, review, rows_of, taught, verdicts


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


def distinct(start, stop):
    return [hashlib.sha256(bytes([n])).hexdigest()[:30] for n in range(start, stop)]


def test_a_runs_trial_tests_only_its_rows_and_is_kept_apart(project, model):
    texts = distinct(0, 12), distinct(12, 17)
    first, second = (imported(project, rows_of(*((text, "BUG") for text in some)), some[0]) for some in texts)
    for text in (*texts[0], *texts[1]):
        review(project, text, "BUG", "no")
    assert [trials.can_run_trial(project, run.id) for run in (first, second)] == [True, False]
    trials.run_trial(project, chosen("llm"), run_id=first.id)
    assert {feedback_of(request) for request in model.requests} == {"", *texts[0]}
    assert len(trials.last_trial(project, "llm", run_id=first.id).outcomes) == 12
    assert trials.last_trial(project, "llm", run_id=second.id) is trials.last_trial(project, "llm") is None


def test_unreadable_replies_cannot_take_a_trial_far_past_its_quote(project, model):
    texts = distinct(0, 60)
    for text in texts:
        review(project, text, "BUG", "no")
    model.misbehave = lambda request: completion("Hm.") if feedback_of(request) in texts[10:] else None
    judge = chosen("llm", concurrency=2)
    quoted = trials.quote(project, judge).usage.requests
    with pytest.raises(JudgeError, match=f"{quoted} were quoted"):
        trials.run_trial(project, judge)
    assert len(model.requests) < quoted + 30


def trial_of(*verdicts):
    return trials.Trial(
        "", "", [trials.Outcome(n, 1, *said) for n, said in enumerate(verdicts)], 0, Usage(), []
    )


def test_a_trial_says_when_fewer_wrong_tags_are_caught_and_when_it_has_nothing_to_go_on():
    lenient = trial_of(*[("yes", "no", "yes")] * 20, *[("no", "no", "yes")] * 3, ("no", "no", "no"))
    assert wording.trial(lenient).startswith("Yes")
    assert wording.trial(lenient).endswith("catches fewer wrong tags: 1 of 4, against 4 without.")
    assert "fewer" not in wording.trial(trial_of(*[("no", "yes", "no")] * 10))
    assert wording.trial(trial_of()).startswith("Not known")


@pytest.mark.parametrize(
    ("caught", "missed", "answer"),
    [(18, 2, "Mostly"), (8, 12, "Partly"), (1, 19, "No,"), (3, 0, "Not known")],
)
def test_trust_is_answered_in_a_sentence_and_a_handful_gives_no_percentage(caught, missed, answer):
    found = agreement([("no", "no")] * caught + [("no", "yes")] * missed + [("yes", "yes")] * 60)
    assert wording.trust(found, agreement([]))[0].startswith(answer)
    assert ("catches 3 of 3" in wording.agreement(found)) == (answer == "Not known")


def test_a_trial_of_a_run_hears_the_taggers_confidence_as_the_run_does(project):
    sure = {text: 0.98 if n % 3 else 0.02 for n, text in enumerate(distinct(0, 12))}
    rows = [Row(text, text, ("BUG",), predictions=(PredictedTag("BUG", sure[text]),)) for text in sure]
    run = judged(project, rows, "local")
    in_run = [found["BUG"] for found in verdicts(project, run)]
    for text in sure:
        review(project, text, "BUG", "yes")
    trial = trials.run_trial(project, chosen("local"), run_id=run.id)
    assert [o.without for o in sorted(trial.outcomes, key=lambda o: o.feedback_id)] == in_run
    assert set(in_run) == {"yes", "no"}
