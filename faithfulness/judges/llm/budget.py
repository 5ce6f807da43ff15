"""Fitting a case's examples into the size of a request."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from faithfulness.domain import Example
from faithfulness.judges.llm.examples import Chosen
from faithfulness.judges.llm.prompts import Claim, Precedent, VerdictPrompt, VerdictsInput
from faithfulness.judges.statements import plain_statement
from faithfulness.text import language_of, shorten, tag_key

PROMPT_CHARACTERS = 2800
"""As sent. With the schema and the parameters, a request then stays within 3,500 characters."""

# An example's texts are never cut below the first length: past that, a long row gets a longer prompt.
_LENGTHS = (*range(60, 200, 10), *range(200, 1001, 50))


def fit(prompt: VerdictPrompt, chosen: Chosen, statements: Sequence[str]) -> tuple[str, tuple[int, ...]]:
    """The step-2 prompt, and the ids of the examples in it."""
    tags = list(zip(chosen.case.tags, statements, strict=True))
    claims = [Claim(id=id, tag=tag.name, statement=text) for id, (tag, text) in enumerate(tags, 1)]
    current = {tag_key(tag.name): text for tag, text in tags}

    def write(examples: list[Example], length: int) -> str:
        precedents = [_precedent(example, current, length) for example in examples]
        return prompt.to_string(
            VerdictsInput(precedents=precedents, feedback=chosen.case.feedback, items=claims)
        )

    shown = chosen.needed
    text = write(shown, _LENGTHS[-1])
    if _size(text) > PROMPT_CHARACTERS:
        fitting = bisect_right(_LENGTHS, PROMPT_CHARACTERS, key=lambda length: _size(write(shown, length)))
        text = write(shown, _LENGTHS[max(fitting - 1, 0)])
    else:
        for example in chosen.spare:
            if _size(longer := write([*shown, example], _LENGTHS[-1])) <= PROMPT_CHARACTERS:
                shown, text = [*shown, example], longer
    return text, tuple(example.id for example in shown)


def _precedent(example: Example, current: Mapping[str, str], length: int) -> Precedent:
    usual = (current[tag_key(example.tag.name)], plain_statement(example.tag, language_of(example.feedback)))
    return Precedent(
        feedback=shorten(example.feedback, length),
        tag=example.tag.name,
        statement="" if example.statement in usual else shorten(example.statement, length),
        reason=shorten(example.reason, length),
        verdict=example.verdict,
    )


def _size(prompt: str) -> int:
    """Its length inside the request's JSON, where these characters are escaped."""
    return len(prompt) + sum(map(prompt.count, '"\\\n'))
