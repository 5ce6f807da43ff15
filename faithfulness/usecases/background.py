"""Work that outlives the page that began it."""

import logging
import math
import time
from collections.abc import Callable, Hashable
from contextvars import copy_context
from threading import Lock, Thread

from faithfulness.errors import UserError
from faithfulness.i18n import _

_lock = Lock()
_threads: dict[Hashable, Thread] = {}
_failures: dict[Hashable, tuple[float, str]] = {}


def start(key: Hashable, work: Callable[[], object]) -> None:
    """Begin the work, unless work with this key is under way."""

    def run() -> None:
        try:
            work()
        except UserError as error:
            _failures[key] = time.monotonic(), str(error)
        except Exception:
            logging.getLogger(__name__).exception("Background work failed")
            _failures[key] = time.monotonic(), unexpected()

    with _lock:
        if not running(key):
            _failures.pop(key, None)
            # The copied context carries the reader's language into the thread's messages.
            _threads[key] = Thread(target=copy_context().run, args=[run], daemon=True)
            _threads[key].start()


def running(key: Hashable) -> bool:
    return key in _threads and _threads[key].is_alive()


def failure(key: Hashable, within: float = math.inf) -> str | None:
    """Why the last work with this key stopped, if it failed no more than so many seconds ago."""
    when, message = _failures.get(key, (0, None))
    return message if time.monotonic() - when <= within else None


def unexpected() -> str:
    return _("Something unexpected went wrong. Try again; the server's log has the details.")


def began(key: Hashable) -> bool:
    return key in _threads
