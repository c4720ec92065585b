"""A project as it once was, in its place, so that its environment still serves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources


class HistoricalSources(Sources):
    """Old versions laid over today's files.

    Git history is hidden from this snapshot, because later commits may contain the fix.
    """

    def __init__(self, root: Path, old: Mapping[str, bytes], gone: frozenset[str]) -> None:
        super().__init__(root, {file: _text(file, data) for file, data in old.items()}, gone)
        self._old, self.is_altered = old, True

    def with_buffers(self, buffers: Mapping[str, str]) -> Self:
        laid = super().with_buffers(buffers)
        laid._old = {file: data for file, data in self._old.items() if file not in buffers}
        return laid

    def data(self, file: str) -> bytes:
        return self._old[file] if file in self._old else super().data(file)


def _text(file: str, data: bytes) -> str:
    try:
        return Sources.decode(file, data)
    except RegreenError:
        return ""
