"""Drafting rules and definitions."""

import pytest

from faithfulness.domain import Example, Rule
from faithfulness.errors import JudgeError, UserError
from faithfulness.judges.base import Teaching
from faithfulness.judges.llm.drafts import draft, estimate_draft
from tests.judges.llm.support import BUG, IMPROVEMENT, TAGS, examples_in
from tests.model_server import asked, completion, prompt_of

OVERRIDES = [
    Example(id, f"Sorting annoys me, {id}", BUG, "no", "不顺手不算故障", override=True) for id in range(6)
]
TEACHING = Teaching(
    TAGS, [*OVERRIDES, Example(9, "Faster, please", IMPROVEMENT, "yes")], rules=[Rule("闪退算故障。", BUG.id)]
)


@pytest.mark.parametrize("wanted", ["rules", "definition"])
def test_a_draft_rests_on_half_of_the_tags_overrides_and_costs_about_its_estimate(server, wanted):
    estimate = estimate_draft(wanted, TEACHING, BUG)

    drafted = draft(wanted, TEACHING, BUG, server.endpoint())

    [request] = server.requests
    assert drafted.texts == (f"Scripted {wanted} for BUG.",)
    assert [each["feedback"] for each in examples_in(request)] == [each.feedback for each in drafted.rests_on]
    assert len(drafted.rests_on) == 3
    assert asked(request)["language"] == "Chinese"
    assert BUG.definition in prompt_of(request)
    assert drafted.usage.input_tokens < estimate.input_tokens < 2 * drafted.usage.input_tokens


def test_what_the_tag_already_has_is_no_draft(server):
    replies = (["闪退算故障。", "新规则。", "新规则。"], "闪退算故障。")
    server.script = [completion({"drafts": [{"id": 1, "texts": texts}]}) for texts in replies]

    assert draft("rules", TEACHING, BUG, server.endpoint()).texts == ("新规则。",)
    with pytest.raises(JudgeError, match="only repeated"):
        draft("rules", TEACHING, BUG, server.endpoint())


def test_a_tag_without_overrides_is_refused_before_any_request(server):
    with pytest.raises(UserError, match="has none"):
        draft("rules", TEACHING, IMPROVEMENT, server.endpoint())
    assert not server.requests
