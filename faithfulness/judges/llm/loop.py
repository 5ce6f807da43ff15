"""The event loop that all requests run on.

Callers bring their own threads and short-lived loops (ragas makes one for each `score`), while connections
and the concurrency limit belong to one loop. Its thread is a daemon, so no request delays an exit.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

GRACE_SECONDS = 1.0
"""After a failure, how long the other jobs get to finish: their requests are already paid for."""
BEAT_SECONDS = 0.5
"""While nothing finishes, an empty list is yielded this often, so that the caller can give up."""

_starting = threading.RLock()  # Re-entrant, since a finalizer may submit at any moment.


def submit(work: Coroutine[Any, Any, Result]) -> Future[Result]:
    """Cancelling the future cancels the work."""
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop)


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """Wait for the work from a thread."""
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C.


async def arun(work: Coroutine[Any, Any, Result]) -> Result:
    """Wait for the work from another event loop."""
    return await asyncio.wrap_future(submit(work))


def as_finished(
    batches: Iterable[list[Job]], work: Callable[[Job], Coroutine[Any, Any, Result]], at_once: int
) -> Iterator[list[Result]]:
    """Keep `at_once` jobs going, replacing one only after its result is taken. Batches are drawn here."""
    remaining = iter(batches)
    ready: deque[Job] = deque()
    running: set[Future[Result]] = set()
    try:
        while True:
            while ready and len(running) < at_once:
                running.add(submit(work(ready.popleft())))
            # One batch ahead, so that its jobs are prepared while the requests are out.
            if not ready and (batch := next(remaining, None)):
                ready.extend(batch)
                continue
            if not running:
                return
            done, running = wait(running, BEAT_SECONDS, FIRST_COMPLETED)
            failure = next(filter(None, (future.exception() for future in done)), None)
            if failure:
                done |= wait(running, GRACE_SECONDS).done
            yield [future.result() for future in done if not future.exception()]
            if failure:
                raise failure
    finally:
        for future in running:
            future.cancel()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="llm-requests", daemon=True).start()
    return loop
