"""A cache for what is worked out from a file's text, which typing does not make grow."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class TextCache(Generic[T]):
    """It keeps the latest version of each file, and the most recent files up to a total size."""

    def __init__(self, work_out: Callable[[str, str], T], characters: int) -> None:
        self._work_out = work_out
        self._room = characters
        self._kept: dict[str, tuple[str, T]] = {}
        self._lock = threading.Lock()

    def __call__(self, file: str, text: str) -> T:
        kept = self._kept.get(file)
        if kept is None or kept[0] != text:
            kept = text, self._work_out(file, text)
        with self._lock:
            if before := self._kept.pop(file, None):
                self._room += len(before[0])
            self._room -= len(text)
            while self._room < 0 and self._kept:
                self._room += len(self._kept.pop(next(iter(self._kept)))[0])
            # An equal text may be another object, and the same object is compared at once.
            self._kept[file] = text, kept[1]
        return kept[1]
