"""Which examples and rules a tag's prompts really hold. It needs no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from faithfulness.domain import Case, Tag
from faithfulness.judges.base import Embed, Teaching
from faithfulness.judges.llm.briefs import Briefer
from faithfulness.judges.llm.budget import fit
from faithfulness.judges.llm.prompts import VerdictPrompt
from faithfulness.judges.statements import plain_statement
from faithfulness.text import fold, language_of

_MOST_CASES = 40


@dataclass(frozen=True, slots=True)
class PromptUse:
    prompts: int
    examples: Counter[int]
    """By id, how many of the prompts hold each example."""
    rules: Counter[int]
    crowded_pins: frozenset[int]
    """The tag's pinned examples that some prompt had no room for."""
    crowded_rules: frozenset[int]


def prompt_use(teaching: Teaching, tag: Tag, cases: Sequence[Case], embed: Embed | None = None) -> PromptUse:
    """Over an even sample of `cases`, which hold the tag. Without any, over one row that has only this tag."""
    sample = cases[:: len(cases) // _MOST_CASES + 1] or [Case(tag.definition or tag.name, (tag,))]
    pins = {
        each.id: fold(each.feedback) for each in teaching.examples if each.pinned and each.tag.id == tag.id
    }
    examples, rules, crowded = Counter[int](), Counter[int](), set[int]()
    for brief in Briefer(teaching, embed).brief(sample):
        feedback = brief.case.feedback
        statements = [plain_statement(each, language_of(feedback)) for each in brief.case.tags]
        prompt = fit(VerdictPrompt(), brief, statements)
        shown = {example.id for example in prompt.examples}
        examples.update(shown)
        rules.update(rule.id for rule in prompt.rules)
        crowded |= {id for id in pins.keys() - shown if pins[id] != fold(feedback)}
    own_rules = [rule.id for rule in teaching.rules if rule.tag_id in (None, tag.id)]
    crowded_rules = frozenset(id for id in own_rules if rules[id] < len(sample))
    return PromptUse(len(sample), examples, rules, frozenset(crowded), crowded_rules)
