"""Counting requests as they are sent, and holding them within a limit."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import Price, dollars_for


class Halted(JudgeError):
    """No more requests may be sent. Those that were out have been answered."""


class Spending:
    """Every request of a judge passes through it, whether or not its case is ever finished.

    `used` starts from what was spent before, so a `limit` in dollars holds across resumes.
    """

    def __init__(self, used: Usage | None = None, limit: float = math.inf, price: Price = (0, 0)) -> None:
        self.used = used or Usage()
        self._limit, self._price = limit, price
        self._dearest = dollars_for(self.used, price) / max(self.used.requests, 1)
        self._held: list[float] = []
        self._freed = asyncio.Event()
        self._halted = False

    def halt(self) -> None:
        """Let no more requests begin. Any thread may call it."""
        self._halted = True

    @asynccontextmanager
    async def permit(self, at_worst: Usage) -> AsyncIterator[None]:
        """Wait until a request fits the limit even if it, and all that are out, cost the most that they can."""
        while not self._fits(dollars := max(dollars_for(at_worst, self._price), self._dearest)):
            if not self._held:
                raise Halted(self._why_halted())
            self._freed.clear()
            await self._freed.wait()
        self._held.append(dollars)
        try:
            yield
        finally:
            self._held.remove(dollars)
            self._freed.set()

    def sent(self, expected: Usage) -> None:
        """Counted at once, since a request that is abandoned may still be billed."""
        self.used += expected

    def billed(self, expected: Usage, real: Usage) -> None:
        self.used += Usage(0, real.input_tokens - expected.input_tokens, real.output_tokens)
        self._dearest = max(self._dearest, dollars_for(real, self._price))

    def _fits(self, dollars: float) -> bool:
        # Under a limit the first request goes alone, to show how this server counts.
        untried = self._limit < math.inf and any(self._price) and not self._dearest
        if self._halted or (untried and self._held):
            return False
        return dollars_for(self.used, self._price) + sum(self._held) + dollars <= self._limit

    def _why_halted(self) -> str:
        if self._halted:
            return _("Paused.")
        return _(
            "Stopped, since another request could pass the spending limit of ${limit:g}. Raise it to go on.",
            limit=self._limit,
        )
