"""Reads settings and experts. Every scalar stays text, because the key decides what it means."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import ComposerError
from yaml.reader import Reader

from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError

MAX_BYTES, MAX_DEPTH = 1_000_000, 20
MAX_EXPANDED = 2 * MAX_BYTES
"""Values and their characters, counting what an alias stands for each time."""
_HINTS = {
    "'\\t'": " Use spaces, not tabs.",
    "'`'": " Remove any code fence, and put quotes around a value that starts with a backtick.",
}


class _Loader(yaml.BaseLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._deepest = self._size = 0
        self._measures: dict[yaml.Node | None, tuple[int, int]] = {}
        """Each node's size and height."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        before, deepest, self._deepest = self._size, self._deepest, self._depth
        mark = self.peek_event().start_mark  # type: ignore[no-untyped-call]
        self._depth += 1
        node = super().compose_node(parent, index) if self._depth <= MAX_DEPTH else None
        self._depth -= 1
        own = len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        measured = (self._size - before + own + 1, self._deepest - self._depth + 1)
        size, height = self._measures.setdefault(node, measured)
        self._size, self._deepest = before + size, max(deepest, self._depth + height)
        if node is None or self._deepest > MAX_DEPTH:
            raise ComposerError(None, None, f"it is nested too deeply, over {MAX_DEPTH}", mark)
        if self._size > MAX_EXPANDED:
            raise ComposerError(None, None, "its aliases make it too large", mark)
        return node

    def construct_scalar(self, node: Any) -> str:
        # JSON spells an emoji as two escapes, which PyYAML does not join.
        text = str(super().construct_scalar(node))
        return text.encode("utf-16", "surrogatepass").decode("utf-16")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise ComposerError(None, None, f"`{key.value}` is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_mapping(file: Path, within: Path | None = None) -> Mapping[str, object]:
    """A project's file must not lead out of the folder `within`."""
    return mapping_in(decoded(read_cloned(within, file, MAX_BYTES), str(file)), str(file))


def decoded(data: bytes, file: str) -> str:
    try:
        # PyYAML's reader honours a BOM, UTF-16's too. Web pages paste spaces that don't break.
        text: str = Reader(data).buffer
    except yaml.YAMLError as error:
        raise RegreenError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    return text.rstrip("\0").removeprefix("\ufeff").replace("\xa0", " ")


def mapping_in(text: str, file: str) -> Mapping[str, object]:
    try:
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(words for sign, words in _HINTS.items() if sign in str(error.problem))
        raise RegreenError(f"{file}{line}: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise RegreenError(f"{file} has a bad character.") from error
    if content and not isinstance(content, dict):
        raise RegreenError(f"{file} must hold lines of the form `key: value`, with that space.")
    return content or {}
