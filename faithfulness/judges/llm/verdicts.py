"""Step 2: a reason and a verdict for each statement, never paid for twice."""

import asyncio
import json
from weakref import WeakValueDictionary

from cachetools import LRUCache

from faithfulness.domain import Endpoint
from faithfulness.judges.base import Exchange, Memory
from faithfulness.judges.llm.model import Answers, ChatModel, Meter
from faithfulness.judges.llm.replies import VerdictItem, read_items
from faithfulness.text import digest

_RECENT_CHARACTERS = 4_000_000  # Some ten thousand replies, so a long run's memory stays flat.


class Verdicts:
    def __init__(self, model: ChatModel, endpoint: Endpoint, memory: Memory) -> None:
        self._model = model
        self._asked = (endpoint.base_url.rstrip("/"), endpoint.model)
        self._memory = memory
        self._recent: LRUCache[str, str] = LRUCache(_RECENT_CHARACTERS, getsizeof=len)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, prompt: str, count: int, meter: Meter) -> tuple[Answers[VerdictItem], Exchange]:
        key = digest(json.dumps([*self._asked, prompt])).hex()
        # A twin of a prompt that is already out waits for its reply.
        async with self._turns.setdefault(key, asyncio.Lock()):
            reply = self._recent.get(key) or await asyncio.to_thread(self._memory.reply, key) or ""
            answers = Answers(reply, read_items(reply, VerdictItem, count) if reply else {})
            if len(answers.items) < count:
                answers = await self._model.ask(prompt, VerdictItem, count, meter)
            if not answers.error:
                self._recent[key] = answers.reply
        return answers, Exchange(prompt, answers.reply, None if answers.error else key)
