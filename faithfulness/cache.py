"""Slow results kept in memory, under one rule: a result is good for the version that it was made for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache

T = TypeVar("T")

_KEPT = 16


@dataclass
class _Slot:
    making: Lock = field(default_factory=Lock)
    held: tuple[object, Any] | None = None


class Cache:
    def __init__(self, kept: int = _KEPT) -> None:
        self._lock = Lock()
        self._slots: LRUCache[Hashable, _Slot] = LRUCache(kept)

    def get(self, key: Hashable, version: object, make: Callable[[], T]) -> T:
        """Callers that want the same key wait for each other, so that nothing is made twice."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
        with slot.making:
            if slot.held is None or slot.held[0] != version:
                slot.held = version, make()
            return cast(T, slot.held[1])

    def peek(self, key: Hashable) -> tuple[Any, Any]:
        """The last version and its result, or two Nones, for a caller that cannot wait."""
        with self._lock:
            slot = self._slots.get(key)
        return (slot and slot.held) or (None, None)

    def clear(self) -> None:
        with self._lock:
            self._slots.clear()
