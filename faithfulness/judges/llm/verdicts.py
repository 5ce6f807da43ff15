"""Step 2: a reason and a verdict for each statement, never paid for twice."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from cachetools import LRUCache

from faithfulness.domain import Case, Judgement, Tag
from faithfulness.judges.base import Exchange, Judged, Memory
from faithfulness.judges.llm.briefs import Brief
from faithfulness.judges.llm.budget import fit
from faithfulness.judges.llm.model import Meter, Model
from faithfulness.judges.llm.prompts import VerdictPrompt
from faithfulness.judges.llm.replies import Answers, VerdictItem, read_items
from faithfulness.text import digest, tag_key

_RECENT_CHARACTERS = 4_000_000  # Some ten thousand replies, so a long run's memory stays flat.


class Verdicts:
    def __init__(self, memory: Memory, tags: Sequence[Tag]) -> None:
        self.prompt = VerdictPrompt()
        self.tags_by_key = {tag_key(alias): tag for tag in tags for alias in tag.aliases}
        self.tags_by_key |= {tag_key(tag.name): tag for tag in tags}
        self._memory = memory
        self._recent: LRUCache[str, str] = LRUCache(_RECENT_CHARACTERS, getsizeof=len)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, model: Model, brief: Brief, statements: Sequence[str], meter: Meter) -> Judged:
        case, prompt = brief.case, fit(self.prompt, brief, statements)
        answers, exchange = await self._answers(model, prompt.text, len(statements), meter)
        if answers.filtered and prompt.examples:
            # One offensive example would otherwise block every row with its tag.
            return await self.get(
                model, replace(brief, needed_examples=[], spare_examples=[]), statements, meter
            )
        judgements = []
        for id, (tag, statement) in enumerate(zip(case.tags, statements, strict=True), 1):
            item = answers.items.get(id)
            judgements.append(
                Judgement(
                    tag,
                    statement,
                    reason=item.reason if item else "",
                    verdict=item.verdict if item else None,
                    error="" if item else answers.error,
                    examples=tuple(example.id for example in prompt.examples),
                    rules=tuple(rule.id for rule in prompt.rules if rule.tag_id in (None, tag.id)),
                    model=model.name,
                    better_tag=self._better_tag(item, case) if item else "",
                )
            )
        return Judged(case, tuple(judgements), exchange, meter.usage)

    def stored(self, model: Model, prompt: str) -> str | None:
        return self._memory.reply(_key(model, prompt))

    async def _answers(
        self, model: Model, prompt: str, count: int, meter: Meter
    ) -> tuple[Answers[VerdictItem], Exchange]:
        key = _key(model, prompt)
        # A twin of a prompt that is already out waits for its reply.
        async with self._turns.setdefault(key, asyncio.Lock()):
            reply = self._recent.get(key) or await asyncio.to_thread(self._memory.reply, key) or ""
            answers = Answers(reply, read_items(reply, VerdictItem, count, prompt) if reply else {})
            if len(answers.items) < count:
                answers = await model.ask(prompt, VerdictItem, count, meter)
            if not answers.error:
                self._recent[key] = answers.reply
        return answers, Exchange(prompt, answers.reply, None if answers.error else key)

    def _better_tag(self, item: VerdictItem, case: Case) -> str:
        """Only a listed tag that the row lacks, in place of a wrong one."""
        tag = self.tags_by_key.get(tag_key(item.better))
        if not tag or item.verdict == "yes" or any(tag.name == own.name for own in case.tags):
            return ""
        return tag.name


def _key(model: Model, prompt: str) -> str:
    return digest(json.dumps([model.address, model.name, prompt])).hex()
