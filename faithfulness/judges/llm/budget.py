"""Fitting a case's rules, rivals and examples into the size of a request."""

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from faithfulness.domain import Example, Rule, Tag
from faithfulness.judges.llm.briefs import Brief
from faithfulness.judges.llm.prompts import Claim, ExampleLine, RuleLine, VerdictPrompt, VerdictsInput
from faithfulness.judges.llm.rivals import DEFINED_RIVALS
from faithfulness.judges.statements import plain_statement
from faithfulness.text import language_of, shorten, tag_key

PROMPT_CHARACTERS = 2750
"""As sent. With the schema and the parameters, a request then stays within 3,500 characters."""
RULE_CHARACTERS = 600
RIVAL_CHARACTERS = 560
"""The shares of rules and of rivals. Examples get what they leave."""

_RIVAL_DEFINITION = 70
# An example's texts are never cut below the first length: past that, a long row gets a longer prompt.
_LENGTHS: Sequence[int] = (*range(60, 200, 10), *range(200, 1001, 50))


@dataclass(frozen=True, slots=True)
class Fitted:
    """A step-2 prompt, and what it shows."""

    text: str
    examples: Sequence[Example]
    rules: Sequence[Rule]


def fit(prompt: VerdictPrompt, brief: Brief, statements: Sequence[str]) -> Fitted:
    tags = list(zip(brief.case.tags, statements, strict=True))
    claims = [
        Claim(
            id=id, tag=tag.name, statement=text, definition="" if tag.definition in text else tag.definition
        )
        for id, (tag, text) in enumerate(tags, 1)
    ]
    current = {tag_key(tag.name): text for tag, text in tags}
    names: dict[int | None, str] = {tag.id: tag.name for tag in brief.case.tags}
    rules = _rules(brief)
    given = VerdictsInput(
        rules=[RuleLine(tag=names.get(rule.tag_id, ""), rule=rule.text) for rule in rules],
        feedback=brief.case.feedback,
        items=claims,
        other_tags=_rivals(brief.rivals),
    )

    def write(examples: list[Example], length: int) -> str:
        given.examples = [_line(example, current, length) for example in examples]
        return prompt.to_string(given)

    def longest(examples: list[Example]) -> int:
        """The length to which their texts must be cut. 0 if the shortest is too long."""
        if _size(write(examples, _LENGTHS[-1])) <= PROMPT_CHARACTERS:
            return _LENGTHS[-1]
        fitting = bisect_right(_LENGTHS, PROMPT_CHARACTERS, key=lambda length: _size(write(examples, length)))
        return _LENGTHS[fitting - 1] if fitting else 0

    shown = brief.needed_examples
    length = longest(shown) or _LENGTHS[0]
    # A pin may shorten the others. Any other example only takes room that is left.
    for example in sorted(brief.spare_examples, key=lambda example: not example.pinned):
        if example.pinned:
            if shorter := longest([*shown, example]):
                shown, length = [*shown, example], shorter
        elif length == _LENGTHS[-1] and _size(write([*shown, example], length)) <= PROMPT_CHARACTERS:
            shown = [*shown, example]
    return Fitted(write(shown, length), shown, rules)


def _rules(brief: Brief) -> list[Rule]:
    """Never shortened: half a rule may say the opposite."""
    rules = list(brief.needed_rules)
    room = RULE_CHARACTERS - sum(len(rule.text) for rule in rules)
    for rule in brief.spare_rules:
        if len(rule.text) <= room:
            rules.append(rule)
            room -= len(rule.text)
    return rules


def _rivals(tags: Sequence[Tag]) -> dict[str, str]:
    rivals = {tag.name: shorten(tag.definition, _RIVAL_DEFINITION) for tag in tags[:DEFINED_RIVALS]}
    room = RIVAL_CHARACTERS - _size(json.dumps(rivals, ensure_ascii=False))
    for tag in tags[DEFINED_RIVALS:]:
        if (room := room - _size(f',"{tag.name}":""')) >= 0:
            rivals[tag.name] = ""
    return rivals


def _line(example: Example, current: Mapping[str, str], length: int) -> ExampleLine:
    usual = (current[tag_key(example.tag.name)], plain_statement(example.tag, language_of(example.feedback)))
    return ExampleLine(
        feedback=shorten(example.feedback, length),
        tag=example.tag.name,
        statement="" if example.statement in usual else shorten(example.statement, length),
        reason=shorten(example.reason, length),
        verdict=example.verdict,
    )


def _size(prompt: str) -> int:
    """Its length inside the request's JSON, where these characters are escaped."""
    return len(prompt) + sum(map(prompt.count, '"\\\n'))
