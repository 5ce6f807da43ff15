import pytest

from faithfulness.demo import samples
from faithfulness.errors import JudgeError, UserError
from faithfulness.library import tag_list
from faithfulness.runs import check
from tests.model_server import feedback_of, prompt_of
from tests.support import DESIGN_CASE, chosen, judged, query, review, rows_of


def checked(project, feedback, tags, judge="local"):
    return check.checked(project, check.check(project, feedback, tags, "", chosen(judge))).case


def test_each_paste_may_bring_new_tags(project):
    assert checked(project, "The app crashes as soon as I open it", "Crash").score == 1
    assert checked(project, "The app crashes as soon as I open it", "Billing and refunds").score == 0


def test_an_override_carries_over_to_a_paraphrase_at_once(project):
    assert checked(project, "The video stutters on my tablet", "Billing").score == 0
    review(project, "The video stutters on my tablet", "Billing", "yes")
    [result] = checked(project, "Videos keep stuttering on my tablet", "Billing").tags
    assert (result.verdict, result.source) == ("yes", "judge")
    assert [e.feedback for e in check.evidence(project, result.judgement)[0]] == [
        "The video stutters on my tablet"
    ]


def test_step_1_is_told_the_samples_kinds_and_never_the_feedback(project, model):
    tag_list.import_tags(project, samples.CHINESE.tags, only_new=True)
    assert checked(project, DESIGN_CASE, "['关注列表', '功能优化', 'BUG']", "llm").score == 2 / 3
    [step_1] = [prompt_of(request) for request in model.requests if not feedback_of(request)]
    assert '"tag":"功能优化","kind":"type"' in step_1
    assert '"one_a_row":true' in step_1.splitlines()[-1]
    assert DESIGN_CASE not in step_1


@pytest.mark.parametrize(
    ("feedback", "tags", "words"), [(" ", "BUG", "feedback is empty"), ("Slow", "，", "no tags")]
)
def test_a_paste_with_a_part_missing_is_refused(project, feedback, tags, words):
    with pytest.raises(UserError, match=words):
        checked(project, feedback, tags)


def test_without_an_encoder_the_local_judge_explains_and_the_llm_judge_runs(
    project, model, monkeypatch, tmp_path
):
    monkeypatch.setenv("FAITHFULNESS_ENCODER", str(tmp_path))
    review(project, "It crashes a lot", "BUG", "yes")
    with pytest.raises(JudgeError, match="FAITHFULNESS_ENCODER"):
        checked(project, "It crashed", "BUG")
    assert query(project, "SELECT * FROM runs") == []
    judged(project, rows_of(("It crashed", "BUG")))
    assert "It crashes a lot" in prompt_of(model.requests[-1])
