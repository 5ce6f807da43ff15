"""Step 1: one statement for each tag, written once."""

import asyncio
from collections.abc import Sequence

from faithfulness.domain import Tag
from faithfulness.judges.base import Memory, StatementKey
from faithfulness.judges.llm.model import Meter, Model
from faithfulness.judges.llm.prompts import LANGUAGE_NAMES, StatementPrompt, StatementsInput, TagToWord
from faithfulness.judges.llm.replies import StatementItem
from faithfulness.judges.statements import plain_statement
from faithfulness.text import Language, digest

_MOST_KINDS = 20


class Statements:
    def __init__(self, memory: Memory, tags: Sequence[Tag]) -> None:
        self.prompt = StatementPrompt()
        self._memory = memory
        self._kinds = sorted({tag.kind for tag in tags if tag.kind})[:_MOST_KINDS]
        self._written: dict[StatementKey, str] = {}
        self._underway: dict[StatementKey, asyncio.Event] = {}

    def keys(self, tags: Sequence[Tag], question: str, language: Language, model: str) -> list[StatementKey]:
        writer = f"{model} {digest(self.prompt.instruction + self.prompt.language).hex()}"
        return [StatementKey(tag, question, language, writer) for tag in tags]

    def stored(self, key: StatementKey) -> str | None:
        """Makes no request."""
        return self._at_hand(key) or self._memory.statement(key)

    def as_they_stand(self, keys: Sequence[StatementKey]) -> list[str]:
        """With plain statements in place of those not yet written."""
        return [self.stored(key) or plain_statement(key.tag, key.language) for key in keys]

    def request(self, keys: Sequence[StatementKey]) -> str:
        """The prompt for some tags of one case."""
        items = [
            TagToWord(id=id, tag=tag.name, kind=tag.kind, definition=tag.definition, one_a_row=tag.one_a_row)
            for id, tag in enumerate((key.tag for key in keys), 1)
        ]
        question, language = keys[0].question, self.prompt.language or LANGUAGE_NAMES[keys[0].language]
        return self.prompt.to_string(
            StatementsInput(question=question, language=language, known_kinds=self._kinds, items=items)
        )

    async def get(self, model: Model, keys: Sequence[StatementKey], meter: Meter) -> list[str]:
        """Write the missing ones, or wait for the row that is already doing so."""
        while missing := [key for key in dict.fromkeys(keys) if not self._at_hand(key)]:
            unclaimed = [key for key in missing if key not in self._underway]
            if not unclaimed:
                await self._underway[missing[0]].wait()
                continue
            finished = asyncio.Event()
            self._underway |= dict.fromkeys(unclaimed, finished)
            try:
                await self._write(model, unclaimed, meter)
            finally:
                for key in unclaimed:
                    del self._underway[key]
                finished.set()
        return self.as_they_stand(keys)

    def _at_hand(self, key: StatementKey) -> str | None:
        return key.tag.reworded.get(key.language) or self._written.get(key)

    async def _write(self, model: Model, keys: list[StatementKey], meter: Meter) -> None:
        for key in keys:
            if stored := await asyncio.to_thread(self._memory.statement, key):
                self._written[key] = stored
        keys = [key for key in keys if key not in self._written]
        if not keys:
            return
        answers = await model.ask(self.request(keys), StatementItem, len(keys), meter)
        for id, key in enumerate(keys, 1):
            if item := answers.items.get(id):
                proposed_kind = "" if key.tag.kind else item.kind
                await asyncio.to_thread(self._memory.keep_statement, key, item.statement, proposed_kind)
            # A tag that the model would not word can still be judged. The next run asks again.
            self._written[key] = item.statement if item else plain_statement(key.tag, key.language)
