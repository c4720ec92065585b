"""Gives a JavaScript or TypeScript function several bodies, among which `calls.cjs` chooses."""

import json
import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.runners.tools.comparing import Function

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_TIED_TO_ITS_PLACE = re.compile(r"\b(super|arguments|new\.target)\b")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")


class JavaScriptVersioner:
    def function_at(self, name: Node) -> Node | None:
        node = name.parent
        while node and node.type == "member_expression":
            node = node.parent
        if node and node.type not in _FUNCTIONS:
            node = node.child_by_field_name("value") or node.child_by_field_name("right")
        if node is None or node.type not in _FUNCTIONS or name.text == b"constructor":
            return None
        # What ends later can't be stopped by a time limit.
        if any(child.type in ("async", "*") for child in node.children):
            return None
        return None if _TIED_TO_ITS_PLACE.search((node.text or b"").decode()) else node

    def edits(
        self, watched: Function, versions: Mapping[Function, Mapping[int, str]]
    ) -> list[Edit]:
        edits = []
        for function, bodies in versions.items():
            node = function.node
            given = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
            names = list(_bound(given)) if given else []
            listed = ", ".join(names)
            inner = "".join(
                f'"{at}": function ({listed}) {_as_block(body, function)},\n'
                for at, body in bodies.items()
            )
            has_receiver = any(re.search(r"\bthis\b", body) for body in bodies.values())
            labels = [function.symbol.short_name, *names] if function == watched else None
            receiver = "this" if has_receiver else "undefined"
            call = f"({json.dumps(labels)}, {receiver}, [{listed}], {{\n{inner}}})"
            text = f"{{ return globalThis.process.regreenCall{call}; }}"
            edits.append(Edit(function.symbol.file, *function.body.byte_range, text))
        for file, function in {own.symbol.file: own for own in versions}.items():
            root = function.node
            while root.parent:
                root = root.parent
            # ts-jest and ts-node check types, which the inner functions lack.
            if re.search(r"\.[cm]?tsx?$", file) and root.children[0].type != "hash_bang_line":
                edits.append(Edit(file, 0, 0, "// @ts-nocheck\n"))
        return edits


def _as_block(body: str, function: Function) -> str:
    return body if function.body.type == "statement_block" else f"{{ return ({body}\n); }}"


def _bound(pattern: Node) -> Iterator[str]:
    """The names that parameters bind, without those in their defaults and types."""
    if pattern.type in _NAMES:
        yield (pattern.text or b"").decode()
        return
    own = (pattern.child_by_field_name(field) for field in ("pattern", "left", "value"))
    for part in [first] if (first := next(filter(None, own), None)) else pattern.named_children:
        yield from _bound(part)
