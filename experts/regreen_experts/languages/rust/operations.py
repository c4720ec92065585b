"""Renames and moves in Rust, within the arguments of macros too, which are only tokens."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.curly import CurlyCodebase
from regreen_experts.languages.shared.operations.interface import Operations
from regreen_experts.languages.shared.operations.lists import (
    line_break,
    span_of,
    without_item,
    without_lines,
)
from regreen_experts.languages.shared.operations.records import (
    Argument,
    Call,
    Definition,
    Holder,
    Kind,
    Use,
)
from regreen_experts.symbols import text_of
from regreen_experts.symbols.links import type_in
from regreen_experts.symbols.name_rules import files_of, nearest_manifest
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import ancestors, parts

_PATH = re.compile(rb"(?:\w+::)*\Z")
_STRUCTS = ("struct_expression", "struct_pattern")


class RustCodebase(CurlyCodebase):
    has_separate_fields = True
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(
            ("function_item", "function_signature_item", "macro_definition"), "function"
        ),
        **dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item"), "class"),
        **dict.fromkeys(("const_item", "static_item", "field_declaration"), "constant"),
        **dict.fromkeys(("enum_variant", "type_item"), "constant"),
    }

    def owner_at(self, node: Node) -> str:
        kind = node.child_by_field_name("type") if node.type == "impl_item" else None
        return type_in(text_of(kind)).rpartition("::")[2] if kind else ""

    def bases(self, owner: Definition) -> Iterator[Definition]:
        pattern = (
            rf"\bimpl(?:<[^{{]*?>)?\s+([\w:]+)(?:<[^{{]*>)?\s+for\s+&?(?:\w+::)*{owner.name}\b"
        )
        for file in self.files_with(owner.name):
            for name in re.findall(pattern, self.index.read(file)):
                if base := self.class_named(file, name):
                    yield base

    def import_around(self, node: Node) -> Node | None:
        before = self._path_before(node)
        is_last = not (node.next_sibling and node.next_sibling.type == "::")
        is_variant = before and before[-1][0].isupper()
        return super().import_around(node) if is_last and not is_variant else None

    def is_bare(self, node: Node) -> bool:
        return super().is_bare(node) and not (node.prev_sibling and node.prev_sibling.type == "::")

    def receiver(self, node: Node) -> Node | None:
        parent, before = node.parent, node.prev_sibling
        if parent and parent.type == "token_tree":
            if before and before.type in (".", "::"):
                return before.prev_sibling
            is_key = (
                node.next_sibling and node.next_sibling.type == ":" and text_of(parent)[0] == "{"
            )
            return parent.prev_sibling if is_key else None
        if parent and parent.type.endswith(("field_initializer", "field_pattern")):
            whole = around(node, _STRUCTS)
            if whole and (node.type != "identifier" or parent.type.startswith("shorthand")):
                return parts(whole)[0]
        if parent and parent.type == "use_list" and parent.parent:
            return parent.parent.child_by_field_name("path")
        return super().receiver(node)

    def implicit_holder(self, file: str, node: Node) -> Holder | None:
        """An enum's variants, after `use Kind::*`."""
        own = (i for i in self.index.outline(file).imports if i.name in (text_of(node), "*"))
        owners = (self.class_named(file, one.module) for one in own)
        return Holder(classes=tuple(filter(None, owners)))

    def fits(self, node: Node, target: Definition) -> bool:
        """A method and a field may share a name."""
        if not target.owner or target.kind == "class" or target.name[0].isupper():
            return True
        whole = node.parent if node.parent and node.parent.type == "field_expression" else node
        after = whole.next_sibling
        is_called = (after is not None and text_of(after)[0] == "(") or field_of(
            whole
        ) == "function"
        is_path = node.prev_sibling is not None and node.prev_sibling.type in ("::", "fn")
        return (is_called or is_path) == (target.kind == "function")

    def module_named(self, file: str, receiver: Node) -> Sequence[str]:
        path = [*self._path_before(receiver), *text_of(receiver).split("::")]
        is_module = re.fullmatch(r"[a-z_]\w*", path[-1]) and receiver.type != "self"
        return self._files(file, path) if is_module else []

    def _files(self, file: str, path: list[str]) -> list[str]:
        for one in self.index.outline(file).imports:
            if one.bound == path[0] and one.module:
                path = [one.module, one.name, *path[1:]]
                break
        return files_of(self.index.sources, file, "::".join(path))

    def _path_before(self, node: Node) -> list[str]:
        """What leads to a name: the path just before it, and those of the lists around it."""
        found: list[str] = []
        for own in (node, *(n for n in ancestors(node) if n.type == "use_list")):
            top = own.parent or own
            top = top.parent if top.parent and top.type.startswith("scoped") else top
            before = _PATH.search((top.text or b"")[: own.start_byte - top.start_byte][-200:])
            found[:0] = before[0].decode().split("::")[:-1] if before else []
        return found

    def renamed(self, use: Use, old: str, new: str, is_member: bool) -> Edit:
        kinds = (use.node.type, use.node.parent.type if use.node.parent else "")
        if any(kind.startswith("shorthand") for kind in kinds):
            new = f"{new}: {old}" if is_member else f"{old}: {new}"
        return super().renamed(use, old, new, is_member)

    def call_at(self, file: str, node: Node, called: Definition) -> Call | None:
        """`Cart::total(cart)` passes `self` like any other argument."""
        call, listed = self._call(file, node, called), called.node.child_by_field_name("parameters")
        is_method = listed is not None and any(n.type == "self_parameter" for n in parts(listed))
        is_by_path = node.prev_sibling is not None and node.prev_sibling.type == "::"
        return replace(call, skipped=1) if call and is_method and is_by_path else call

    def _call(self, file: str, node: Node, called: Definition) -> Call | None:
        given = node.next_sibling
        if given is None or given.type != "token_tree" or text_of(given)[0] != "(":
            return super().call_at(file, node, called)
        groups: list[list[Node]] = [[]]
        for token in given.children[1:-1]:
            groups.append([]) if token.type == "," else groups[-1].append(token)
        spans = [(own[0].start_byte, own[-1].end_byte) for own in groups if own]
        texts = (self.data(file)[start:end].decode() for start, end in spans)
        return Call(
            given, tuple(Argument(*span, t, t) for span, t in zip(spans, texts, strict=True))
        )

    def module_title(self, file: str) -> str:
        rest = re.sub(r"^(.*/)?src/|(^|/)(mod|lib|main)\.rs$|\.rs$", "", file)
        return "::".join(
            ["crate", *(own for own in rest.split("/") if own not in ("", "lib", "main"))]
        )

    def _path_from(self, file: str, home: str) -> str:
        """Tests, examples and other crates know a crate by its name."""
        (top, manifest), own = (
            nearest_manifest(self.index.sources, f, "Cargo.toml") for f in (home, file)
        )
        name = re.search(r'(?m)^name\s*=\s*"(.+?)"', manifest)
        is_within = top == own[0] and re.search(r"(^|/)src/(?!main\.rs|bin/)", file)
        path = self.module_title(home)
        return (
            path
            if is_within or not name
            else name[1].replace("-", "_") + path.removeprefix("crate")
        )

    def moved_modules(
        self, old: Codebase, file: str, moves: Mapping[str, str]
    ) -> Iterator[tuple[str, Leftover]]:
        assert isinstance(old, RustCodebase)
        for was, now in moves.items():
            before, after = (self.module_title(own).split("::") for own in (was, now))
            for node in self.mentions(file, before[-1]) if before != after else ():
                path = [*self._path_before(node), before[-1]]
                is_declared = node.parent is not None and node.parent.type == "mod_item"
                is_path = self.data(file).startswith(b"::", node.end_byte) or self.import_around(
                    node
                )
                if (is_declared or is_path) and was in old._files(file, path):
                    edits = self._relocated(file, node, now, before, after)
                    if now not in self._files(file, path) and edits is not None:
                        yield was, self.leftover(file, node, edits)

    def _relocated(
        self, file: str, node: Node, home: str, before: list[str], after: list[str]
    ) -> list[Edit] | None:
        """None if the name can stay, because the module above it was moved."""
        if before[:-1] == after[:-1]:
            return [Edit(file, *span_of(node), after[-1])]
        if node.parent and node.parent.type == "mod_item":
            return [without_lines(file, self.data(file), *span_of(node.parent))]
        imports = self.index.outline(file).imports
        if not self._path_before(node) and any(one.bound == before[-1] for one in imports):
            return [Edit(file, *span_of(node), after[-1])] if before[-1] != after[-1] else None
        if self._path_before(node) and after[: len(before) - 1] == before[:-1]:
            return [Edit(file, *span_of(node), "::".join(after[len(before) - 1 :]))]
        return self._whole_path(file, node, self._path_from(file, home))

    def _whole_path(self, file: str, node: Node, path: str) -> list[Edit]:
        """Puts a path in place of a name and all that leads to it."""
        data = self.data(file)
        item = next(
            (n for n in (node, *ancestors(node)) if n.parent and n.parent.type == "use_list"), None
        )
        statement = around(node, ("use_declaration",))
        if item is None or item.parent is None or statement is None:
            own = _PATH.search(data[max(0, node.start_byte - 200) : node.start_byte])
            return [Edit(file, node.start_byte - len(own[0] if own else b""), node.end_byte, path)]
        word, items = text_of(statement).partition("use ")[0], parts(item.parent)
        line = f"{word}use {path}{data[node.end_byte : item.end_byte].decode()};"
        if len(items) == 1 and text_of(statement).count("{") == 1 + text_of(item).count("{"):
            return [Edit(file, *span_of(statement), line)]
        gone = (
            without_item(file, data, items, item) if items[1:] else Edit(file, *span_of(item), "")
        )
        end = statement.end_byte
        return [gone, Edit(file, end, end, line_break(data, statement.start_byte) + line)]

    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterator[Leftover]:
        path = f"{self._path_from(file, new.file)}::{new.name}"
        is_named = any(one.bound == old.name for one in self.index.outline(file).imports)
        for use in uses:
            edits = [self.renamed(use, old.name, new.name, False)] * (old.name != new.name)
            before = self._path_before(use.node)
            if before and old.file in self._files(file, before):
                edits = self._whole_path(file, use.node, path)
                if file == new.file and (statement := self.import_around(use.node)):
                    edits = (
                        [without_lines(file, self.data(file), *span_of(statement))]
                        if edits[1:] == []
                        else edits[:1]
                    )
            elif not before and not is_named and file != new.file:
                edits.append(import_edit(file, self.index.read(file), f"use {path};"))
            if edits:
                yield self.leftover(file, use.node, edits, use.is_sure)


OPERATIONS = Operations(RustCodebase)
