"""Strings that serve as names: the key of a mapping, or a word that code compares with."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.lists import span_of
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import FUNCTIONS, around
from regreen_experts.symbols.versions import call_of, parts

_WORD = re.compile(r"[^\W\d][\w.:-]{0,59}")
_CONTENTS = ("string_content", "string_fragment", "interpreted_string_literal_content")
_LOOK_UPS = ("get", "pop", "setdefault", "has", "set", "put", "containsKey", "getOrDefault")
Place = tuple[str, Node]
"""A file, and a string in it."""


def renamed_keys(difference: Difference) -> Iterator[Operation]:
    swaps: dict[tuple[str, str], list[Place]] = {}
    for file, own in difference.files.items():
        for old, new in own.swaps:
            is_words = all(_WORD.fullmatch(text_of(each)) for each in (old, new))
            if old.type in _CONTENTS and is_words and new.parent and _is_whole(new):
                swaps.setdefault((text_of(old), text_of(new)), []).append((file, new.parent))
    for (was, now), converted in swaps.items():
        # Two words that changed places are no rename.
        if (now, was) not in swaps:
            yield _Key(difference, was, now, converted).operation()


class _Key:
    def __init__(self, difference: Difference, old: str, new: str, converted: list[Place]) -> None:
        self._difference, self._code = difference, difference.new
        self._old, self._new, self._converted = old, new, converted
        self._defining = [own for own in converted if _defines(own[1])]
        self._strings = [
            (file, node.parent)
            for file in self._code.files_with(old)
            for _, node in self._code.occurrences(file, old)
            if node.type in _CONTENTS and text_of(node) == old and node.parent and _is_whole(node)
        ]

    def operation(self) -> Operation:
        old, new, is_key = self._old, self._new, bool(self._defining)
        own = (s for s in self._strings if not is_key or _defines(s[1]) or _container(s[1]))
        return Operation(
            f"renamed the key `{old}` to `{new}`"
            if is_key
            else f"changed `{old}` to `{new}` in {self._converted[0][0]}",
            "still use the old key" if is_key else "still have the old word",
            (old, new),
            tuple(self._leftover(*each) for each in own if not self._is_kept(*each)),
            f"Change `{old}` to `{new}`",
            is_breaking=is_key,
        )

    def _is_kept(self, file: str, string: Node) -> bool:
        """Whether the user had it before their eyes, on a line that they wrote."""
        return self._difference.is_written(file, string)

    def _leftover(self, file: str, string: Node) -> Leftover:
        content = next(child for child in string.children if child.type in _CONTENTS)
        edit = Edit(file, *span_of(content), self._new)
        return self._code.leftover(file, string, [edit], self._is_sure(file, string))

    def _is_sure(self, file: str, string: Node) -> bool:
        if not self._defining:
            return False
        if (container := _container(string)) is None:
            siblings = _keys(string) - {self._old}
            return bool(siblings) and any(
                siblings == _keys(s) - {self._new} for _, s in self._defining
            )
        origin = _origin(self._code, file, container)
        homes = {_home(self._code, *own) for own in self._defining} - {""}
        if any(re.search(rf"\b{re.escape(home)}\b", origin) for home in homes):
            return True
        functions = {around(own, FUNCTIONS) for _, own in self._defining} - {None}
        if "(" in origin or around(string, FUNCTIONS) in functions:
            return False
        shown = (_container(own) for _, own in self._converted)
        if any(own and own.text == container.text for own in shown):
            return True
        is_source = self._code.index.is_source
        return self._code.holder(file, container) is None and not any(
            is_source(home) and (_defines(own) or around(own, FUNCTIONS) in functions)
            for home, own in self._strings
        )


def _is_whole(content: Node) -> bool:
    return content.parent is not None and content.parent.child_count == 3


def _defines(string: Node) -> bool:
    parent = string.parent or string
    is_stored = _container(string) is not None and field_of(parent) == "left"
    is_entry = parent.type == "literal_element" and parent.next_sibling is not None
    return (
        field_of(string) == "key"
        or is_entry
        or (is_stored and "assignment" in (parent.parent or parent).type)
    )


def _container(string: Node) -> Node | None:
    """The mapping in which a key is looked up."""
    parent = string.parent or string
    if parent.type.startswith(("subscript", "index_")) and parts(parent)[0] != string:
        return parts(parent)[0]
    after = string.next_sibling
    if after and after.type in ("in", "not in"):
        return after.next_sibling
    name, receiver, given = call_of(parent.parent) if parent.parent else ("", None, [])
    return receiver if name in _LOOK_UPS and given[:1] == [string] else None


def _keys(string: Node) -> set[str]:
    mapping = string.parent.parent if string.parent else None
    keys = (entry.child_by_field_name("key") for entry in parts(mapping)) if mapping else ()
    return {text_of(key).strip("\"'") for key in keys if key}


def _home(code: Codebase, file: str, node: Node) -> str:
    """The name of the function or constant that a node is in."""
    own = [
        d for d in code.definitions(file) if d.node.start_byte <= node.start_byte < d.node.end_byte
    ]
    return own[-1].name if own else ""


def _origin(code: Codebase, file: str, container: Node) -> str:
    """The code that gives a variable its value, or else the container's own."""
    function = around(container, FUNCTIONS) or code.root(file)
    pattern = rf"\b{re.escape(text_of(container))}\b(?:\s*:?=(?!=)| in | of )(.*)"
    found = re.search(pattern, text_of(function))
    return found[1] if found else text_of(container)
