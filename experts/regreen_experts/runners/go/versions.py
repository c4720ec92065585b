"""Gives a Go function several bodies, among which the package in `helper/` chooses."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.runners.tools.comparing import Function

_HELPER = Path(__file__).with_name("helper")
_PACKAGE = "regreencalls"


class GoVersioner(Struct, frozen=True):
    folder: str
    module: str

    def function_at(self, name: Node) -> Node | None:
        node = name.parent
        if node is None or node.type not in ("function_declaration", "method_declaration"):
            return None
        is_named = all(own.child_by_field_name("name") for own in _declarations(node, "parameters"))
        return node if is_named else None

    def edits(
        self, watched: Function, versions: Mapping[Function, Mapping[int, str]]
    ) -> list[Edit]:
        edits = [
            Edit(posixpath.join(self.folder, _PACKAGE, file.name), 0, 0, file.read_text("utf-8"))
            for file in _HELPER.glob("*.go")
        ]
        for function, bodies in versions.items():
            edits += _with_bodies(function, bodies, is_watched=function == watched)
        for file, function in {own.symbol.file: own for own in versions}.items():
            siblings = function.node.parent.children if function.node.parent else []
            end = next(own.end_byte for own in siblings if own.type == "package_clause")
            edits.append(Edit(file, end, end, f'; import "{self.module}/{_PACKAGE}"'))
        return edits


def _with_bodies(function: Function, bodies: Mapping[int, str], is_watched: bool) -> Iterator[Edit]:
    node, file = function.node, function.symbol.file
    declared = [*_declarations(node, "receiver"), *_declarations(node, "parameters")]
    declared = [own for own in declared if own.child_by_field_name("name")]
    names = [name for own in declared for name in own.children_by_field_name("name")]
    # Under its own name, a parameter such as `url` would hide a package from the inner signatures.
    outer = [f"regreen{at}" for at in range(len(names))]
    yield from (Edit(file, *name.byte_range, new) for name, new in zip(names, outer, strict=True))
    result = _text(node.child_by_field_name("result"))
    kind = f"func({', '.join(map(_text, declared))}) {result}"
    inner = "".join(f"{at}: {kind} {body},\n" for at, body in bodies.items())
    lines = [f"regreenBodies := map[int]{kind} {{\n{inner}}}"]
    if is_watched:
        labels = json.dumps([function.symbol.short_name, *map(_text, names)], ensure_ascii=False)
        given = ", ".join(
            [f"[]string{{{labels[1:-1]}}}", "regreenBodies", *map("&{}".format, outer)]
        )
        lines.append(f"{_PACKAGE}.Observe({given})")
    spread = "..." * any(own.type.startswith("variadic") for own in declared)
    call = f"regreenBodies[{_PACKAGE}.Pick(regreenBodies)]({', '.join(outer)}{spread})"
    lines.append(f"return {call}" if result else call)
    yield Edit(file, *function.body.byte_range, "{\n" + "\n".join(lines) + "\n}")


def _declarations(function: Node, field: str) -> list[Node]:
    listed = function.child_by_field_name(field)
    return [own for own in listed.named_children if own.type != "comment"] if listed else []


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
