"""How many requests may be out at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Throttle:
    """Halves its limit when the server is overloaded, and adds one for each round of answers, as TCP does."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._out = 0
        self._lowered_at = 0.0
        self._paused_until = 0.0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[float]:
        """Wait for a turn, and give the time at which it began."""
        async with self._queue:
            while True:
                if (pause := self._paused_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                elif self._out >= int(self._limit):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
            self._out += 1
        try:
            yield time.monotonic()
        finally:
            self._out -= 1
            self._freed.set()

    def answered(self) -> None:
        self._limit = min(self._most, self._limit + 1 / self._limit)

    def overloaded(self, began: float, pause: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause)
        # Requests that were out together fail together, and that is one signal, not many.
        if began >= self._lowered_at:
            self._limit = max(1.0, self._limit / 2)
            self._lowered_at = now
