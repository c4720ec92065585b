"""Renames and moves in Go, where a folder is a module and an interface is met without a word."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.go.names import folder_of, module_in
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.curly import CurlyCodebase
from regreen_experts.languages.shared.operations.interface import Operations
from regreen_experts.languages.shared.operations.lists import span_of, without_lines
from regreen_experts.languages.shared.operations.records import Definition, Kind, Use
from regreen_experts.symbols import Import, text_of
from regreen_experts.symbols.links import type_in
from regreen_experts.symbols.name_rules import nearest_manifest
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts, walk


class GoCodebase(CurlyCodebase):
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(("function_declaration", "method_declaration", "method_elem"), "function"),
        **dict.fromkeys(("const_spec", "var_spec", "field_declaration"), "constant"),
        **dict.fromkeys(("type_spec", "type_alias"), "class"),
    }

    def owner_at(self, node: Node) -> str:
        receiver = node.child_by_field_name("receiver")
        kind = (
            parts(receiver)[0].child_by_field_name("type") if receiver and parts(receiver) else None
        )
        return type_in(text_of(kind)) if kind else ""

    def bases(self, owner: Definition) -> Iterator[Definition]:
        """The types that it embeds, and the interfaces whose methods it has, or all but one."""
        for node in walk(owner.node):
            is_embedded = node.type == "field_declaration" and not node.child_by_field_name("name")
            if base := is_embedded and self.class_named(owner.file, type_in(text_of(node))):
                yield base
        own = self._methods(owner)
        for file in self.files_with("interface") if own and not _is_interface(owner) else ():
            for each in filter(_is_interface, self.definitions(file)):
                wanted = self._methods(each)
                lacking = [kind for name, kind in wanted.items() if name not in own]
                spare = [kind for name, kind in own.items() if name not in wanted]
                if wanted and (not lacking or (len(lacking) == 1 and lacking[0] in spare)):
                    yield each

    def _methods(self, owner: Definition) -> dict[str, tuple[int, str]]:
        """With the number of its parameters and its result, which a renamed one still has."""
        files = (f for f in self.files_with(owner.name) if self.shares_names(f, owner.file))
        return {
            each.name: (len(self.parameters(each) or ()), text_of(result) if result else "")
            for file in files
            for each in self.definitions(file)
            if each.owner == owner.name and each.kind == "function"
            for result in [each.node.child_by_field_name("result")]
        }

    def module_files(self, file: str, one: Import) -> Sequence[str]:
        folder = folder_of(self.index.sources, file, one.module)
        listed = self.index.files if folder else ()
        return [own for own in listed if (posixpath.dirname(own) or ".") == folder]

    def module_title(self, file: str) -> str:
        top, _ = nearest_manifest(self.index.sources, file, "go.mod")
        module = module_in(self.index.sources, top)
        rest = posixpath.relpath(f"/{posixpath.dirname(file)}", f"/{top}")
        return posixpath.normpath(posixpath.join(module, rest))

    def shares_names(self, file: str, other: str) -> bool:
        return posixpath.dirname(file) == posixpath.dirname(other)

    def home_of(self, file: str, moves: Mapping[str, str]) -> str:
        """A file that leaves a package which stays has moved only its definitions."""
        stays = any(
            self.shares_names(file, own) for own in self.index.files if not own.endswith("_test.go")
        )
        return file if stays else super().home_of(file, moves)

    def receiver(self, node: Node) -> Node | None:
        entry = node.parent.parent if node.parent else None
        if entry and entry.type == "keyed_element" and parts(entry)[0] == node.parent:
            literal = around(entry, ("composite_literal",))
            kind = literal.child_by_field_name("type") if literal else None
            is_direct = entry.parent and entry.parent.parent == literal
            if kind and not (is_direct and kind.type in ("map_type", "slice_type", "array_type")):
                return (
                    kind.child_by_field_name("element") or kind.child_by_field_name("value") or kind
                )
            return None
        return super().receiver(node)

    def moved_modules(
        self, old: Codebase, file: str, moves: Mapping[str, str]
    ) -> Iterator[tuple[str, Leftover]]:
        for one in self.index.outline(file).imports:
            was = next((own for own in old.module_files(file, one) if own in moves), None)
            if was and self.home_of(was, moves) != was and not self.shares_names(was, moves[was]):
                spec = self._spec(file, one)
                path, name = spec.child_by_field_name("path") or spec, self._package(moves[was])
                edits = [Edit(file, *span_of(path), f'"{self.module_title(moves[was])}"')]
                if path == parts(spec)[0] and name != one.bound:
                    edits += (
                        Edit(file, *span_of(n), name) for n in self._qualifiers(file, one.bound)
                    )
                yield was, self.leftover(file, spec, edits)

    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterator[Leftover]:
        imports, path = self.index.outline(file).imports, self.module_title(new.file)
        known = next((one for one in imports if one.module == path), None)
        is_within = self.shares_names(file, new.file) and self._package(file) == self._package(
            new.file
        )
        prefix = "" if is_within else f"{known.bound if known else self._package(new.file)}."
        wholes = [(u.node.parent if u.role == "member" else None) or u.node for u in uses]
        edits = [Edit(file, *span_of(whole), prefix + new.name) for whole in wholes]
        former = next((one for one in imports if one.module == self.module_title(old.file)), None)
        is_needed = not (is_within or known)
        if former and len(self._qualifiers(file, former.bound)) <= len(uses):
            spec = self._spec(file, former)
            whole = (
                spec.parent if spec.parent and spec.parent.type == "import_declaration" else spec
            )
            gone = without_lines(file, self.data(file), *span_of(whole))
            edits.append(Edit(file, *span_of(spec), f'"{path}"') if is_needed else gone)
        elif is_needed:
            edits.append(import_edit(file, self.index.read(file), f'import "{path}"'))
        is_exported = is_within or new.name[0].isupper()
        for use in uses:
            yield self.leftover(file, use.node, edits * is_exported, use.is_sure)

    def _spec(self, file: str, one: Import) -> Node:
        at = self.data(file).find(f'"{one.module}"'.encode())
        path = self.root(file).descendant_for_byte_range(at, at + 1) or self.root(file)
        return around(path, ("import_spec",)) or path

    def _package(self, file: str) -> str:
        found = re.search(r"(?m)^package (\w+)", self.index.read(file))
        return found[1] if found else ""

    def _qualifiers(self, file: str, name: str) -> list[Node]:
        data, nodes = self.data(file), self.mentions(file, name)
        own = (
            n for n in nodes if data[n.end_byte : n.end_byte + 1] == b"." and not self.receiver(n)
        )
        return [node for node in own if not self.is_local(file, name, node)]


def _is_interface(definition: Definition) -> bool:
    kind = definition.node.child_by_field_name("type")
    return definition.kind == "class" and kind is not None and kind.type == "interface_type"


OPERATIONS = Operations(GoCodebase)
