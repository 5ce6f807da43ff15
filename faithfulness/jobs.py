"""Work that outlives the page that began it."""

import logging
import math
import time
from collections.abc import Callable, Hashable
from contextvars import copy_context
from threading import Lock, Thread

from faithfulness.errors import explain


class Jobs:
    def __init__(self) -> None:
        self._lock = Lock()
        self._running: set[Hashable] = set()
        self._ended: dict[Hashable, tuple[float, str | None]] = {}

    def start(self, key: Hashable, work: Callable[[], object]) -> None:
        """Begin the work, unless work with this key is under way."""

        def run() -> None:
            failure = None
            try:
                work()
            except Exception as error:
                failure = explain(error)
                if failure != str(error):
                    logging.getLogger(__name__).exception("A job failed")
            self._ended[key] = time.monotonic(), failure
            self._running.discard(key)

        with self._lock:
            if key not in self._running:
                self._running.add(key)
                self._ended.pop(key, None)
                # The copied context carries the reader's language into the thread's messages.
                Thread(target=copy_context().run, args=[run], daemon=True).start()

    def running(self, key: Hashable) -> bool:
        return key in self._running

    def ended(self, key: Hashable) -> bool:
        return key in self._ended

    def failure(self, key: Hashable, within: float = math.inf) -> str | None:
        """Why the last work with this key stopped, if it failed no more than so many seconds ago."""
        when, message = self._ended.get(key, (0, None))
        return message if time.monotonic() - when <= within else None
