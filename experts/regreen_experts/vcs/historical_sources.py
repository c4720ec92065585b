"""A project as it once was, in its place, so that its environment still serves."""

from collections.abc import Mapping
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources


class Earlier(Sources):
    """Old versions laid over today's files. Git is not asked about it: that knows the answers."""

    def __init__(self, root: Path, old: Mapping[str, bytes], gone: frozenset[str]) -> None:
        super().__init__(root, {file: _text(file, data) for file, data in old.items()}, gone)
        self._old, self.is_altered = old, True

    def with_buffers(self, buffers: Mapping[str, str]) -> "Earlier":
        laid = Earlier(self.root, {}, self.gone)
        laid.buffers = {**self.buffers, **buffers}
        laid._old = {file: data for file, data in self._old.items() if file not in buffers}
        laid.entries, laid._disk, laid._text = self.entries, self._disk, self._text
        return laid

    def data(self, file: str) -> bytes:
        return self._old[file] if file in self._old else super().data(file)


def _text(file: str, data: bytes) -> str:
    try:
        return Sources.decode(file, data)
    except RegreenError:
        return ""
