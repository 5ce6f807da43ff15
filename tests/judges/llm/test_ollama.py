"""The protocol against a real Ollama, which `.ci/ollama` starts. Its tiny model's verdicts are noise."""

import json
import os

import httpx2
import jsonschema
import pytest

from faithfulness.domain import Case, Endpoint, Example, Tag
from faithfulness.errors import JudgeError
from faithfulness.judges.base import Teaching
from faithfulness.judges.llm import check_connection, list_models
from faithfulness.judges.llm.drafts import draft
from tests.judges.llm.support import CASE, PAIR, TAGS, DictMemory, judge_all, judge_one, llm_judge, verdicts
from tests.model_server import Response

pytestmark = pytest.mark.ollama


@pytest.fixture
def ollama():
    return Endpoint(os.environ["OLLAMA_TEST_URL"], os.environ["OLLAMA_TEST_MODEL"], concurrency=1)


def test_every_reply_is_valid_and_every_tag_is_judged(ollama, server):
    exchanges = []

    def relay(request):
        url = f"{ollama.base_url}/chat/completions"
        response = httpx2.post(url, json=request, timeout=None, trust_env=False)
        exchanges.append((request, response.json()))
        return Response(response.status_code, response.content)

    server.misbehave = relay
    search, bug = Tag("Search", "module", one_a_row=True), Tag("Bug")
    cases = [
        CASE,
        Case("The app crashes when I search.", (search, bug)),
        Case("Love the dark theme.", (bug,)),
        Case("Let me filter results by date.", (search, bug)),
    ]
    examples = [Example(1, "It freezes at login.", bug, "yes"), Example(2, "Too expensive.", bug, "no")]
    memory = DictMemory()
    relayed = Endpoint(server.base_url, ollama.model, concurrency=1)

    judged = judge_all(llm_judge(relayed, tags=TAGS, examples=examples, memory=memory), cases)

    assert [None in verdicts(each) for each in judged] == [False] * 4
    assert len(memory.statements) == 5
    for request, reply in exchanges:
        content = json.loads(reply["choices"][0]["message"]["content"])
        jsonschema.validate(content, request["response_format"]["json_schema"]["schema"])


def test_the_connection_test_passes_and_names_a_missing_model(ollama):
    check_connection(ollama)
    assert list_models(ollama) == [f"{ollama.model}:latest"]

    with pytest.raises(JudgeError, match="no model named absent"):
        check_connection(Endpoint(ollama.base_url, "absent"))


def test_a_prompt_past_the_context_is_noticed(ollama):
    judged = judge_one(llm_judge(ollama), Case("Search crashes the app. " * 500, PAIR.tags[:1]))

    assert "OLLAMA_CONTEXT_LENGTH" in judged.judgements[0].error


def test_the_switches_that_turn_thinking_off_are_accepted(ollama):
    memory = DictMemory()
    memory.keep_refusals(ollama.base_url, ollama.model, frozenset({"thinks", "skips"}))

    judged = judge_one(llm_judge(ollama, memory=memory))

    assert (None in verdicts(judged), judged.usage.requests) == (False, 1)


@pytest.mark.parametrize("wanted", ["rules", "definition"])
def test_a_draft_is_written(ollama, wanted):
    bug = Tag("Bug", definition="Something is broken.", id=1)
    overrides = [
        Example(id, feedback, bug, "no", "It works as designed.", override=True)
        for id, feedback in enumerate(
            ["The sorting annoys me.", "Too many taps to pay.", "The font is tiny."]
        )
    ]

    drafted = draft(wanted, Teaching([bug], overrides), bug, ollama)

    assert 1 <= len(drafted.texts) <= 3
    assert drafted.usage.output_tokens > 0
