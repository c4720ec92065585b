"""Renames and moves in Java, where a class is named by its package and its file by the class."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.curly import CurlyCodebase
from regreen_experts.languages.shared.operations.interface import Operations
from regreen_experts.languages.shared.operations.lists import span_of
from regreen_experts.languages.shared.operations.records import Definition, Holder, Kind, Use
from regreen_experts.symbols import Import, text_of
from regreen_experts.symbols.variables import around

_FOLDER = re.compile(r"(?:^|/)src/\w+/java/(.*)/[^/]*$")


class JavaCodebase(CurlyCodebase):
    has_bare_members = has_separate_fields = True
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(("method_declaration", "constructor_declaration"), "function"),
        **dict.fromkeys(("class_declaration", "interface_declaration"), "class"),
        **dict.fromkeys(("enum_declaration", "record_declaration"), "class"),
        **dict.fromkeys(("variable_declarator", "enum_constant", "formal_parameter"), "constant"),
    }

    def package(self, file: str) -> str:
        """By its folder, since a file that was just moved may still declare the old one."""
        if folder := _FOLDER.search(file):
            return folder[1].replace("/", ".")
        found = re.search(r"(?m)^package\s+([\w.]+)", self.index.read(file))
        return found[1] if found else ""

    def module_title(self, file: str) -> str:
        return ".".join(filter(None, (self.package(file), _class_of(file))))

    def shares_names(self, file: str, other: str) -> bool:
        return self.package(file) == self.package(other)

    def module_files(self, file: str, one: Import) -> Sequence[str]:
        return self._in_package(one.module)

    def _in_package(self, name: str) -> list[str]:
        return [file for file in self.index.files if self.package(file) == name]

    def module_named(self, file: str, receiver: Node) -> Sequence[str]:
        return self._in_package(text_of(receiver))

    def import_around(self, node: Node) -> Node | None:
        """Its path is read like any other: the class is a member of the package before it."""
        return None

    def is_local(self, file: str, name: str, node: Node) -> bool:
        return not _is_called(node) and super().is_local(file, name, node)

    def has_name(self, file: str, name: str, node: Node) -> bool:
        is_field = self.variables(file).at(name, node.start_byte) is not None
        return is_field or super().has_name(file, name, node)

    def type_of(self, file: str, node: Node) -> str:
        if node.type == "super":
            owner = self.class_named(file, self.owner_around(file, node))
            return next((base.name for base in self.bases(owner)), "") if owner else ""
        return super().type_of(file, node)

    def implicit_holder(self, file: str, node: Node) -> Holder | None:
        name = text_of(node)
        if self.is_local(file, name, node):
            return None
        is_method = node.parent is not None and node.parent.type == "method_declaration"
        if made := is_method and around(node, ("object_creation_expression",)):
            kind = made.child_by_field_name("type")
            owners = [self.class_named(file, text_of(kind).partition("<")[0])] if kind else []
        else:
            own = (d for d in self.definitions(file) if d.kind == "class")
            owners = [d for d in own if d.node.start_byte <= node.start_byte < d.node.end_byte]
            imports = (i for i in self.index.outline(file).imports if i.name in (name, "*"))
            owners += (self.class_named(file, one.module) for one in imports)
        return Holder(classes=tuple(c for each in owners if each for c in self.lineage(each)))

    def fits(self, node: Node, target: Definition) -> bool:
        """A method and a field may share a name, but a record's field is read by a call."""
        if target.kind == "class" or target.node.type == "formal_parameter":
            return True
        is_method = node.parent is not None and node.parent.type in (
            "method_declaration",
            "method_reference",
        )
        return bool(around(node, ("import_declaration",))) or (
            (_is_called(node) or is_method) == (target.kind == "function")
        )

    def callers_name(self, definition: Definition) -> Definition | None:
        is_constructor = definition.node.type == "constructor_declaration"
        return self.owner_of(definition) if is_constructor else None

    def moved_modules(
        self, old: Codebase, file: str, moves: Mapping[str, str]
    ) -> Iterator[tuple[str, Leftover]]:
        for was, now in moves.items():
            name, former = old.module_title(was), old.module_title(was).rpartition(".")[0]
            if former == self.package(now):
                continue
            if file == now:
                yield from ((was, each) for each in self._left_package(file, former))
                continue
            spelled = list(self.occurrences(file, name))
            for start, node in spelled:
                edit = Edit(file, start, start + len(name.encode()), self.module_title(now))
                if "comment" not in node.type:
                    yield was, self.leftover(file, node, [edit], "string" not in node.type)
            imports = self.index.outline(file).imports
            saw = self.package(file) == former or any(
                (i.module, i.name) == (former, "*") for i in imports
            )
            if saw and not spelled:
                yield from ((was, each) for each in self._imported(file, now, _class_of(was)))

    def _left_package(self, file: str, former: str) -> Iterator[Leftover]:
        for start, node in self.occurrences(file, former):
            if around(node, ("package_declaration",)) and text_of(node.parent or node).endswith(
                ";"
            ):
                edit = Edit(file, start, start + len(former.encode()), self.package(file))
                yield self.leftover(file, node, [edit])
        for other in self._in_package(former):
            yield from self._imported(file, other, _class_of(other))

    def _imported(self, file: str, home: str, name: str) -> Iterator[Leftover]:
        """The first bare use of a class that the file no longer sees."""
        imports, package = self.index.outline(file).imports, self.package(home)
        is_seen = any(i.name == name or (i.module, i.name) == (package, "*") for i in imports)
        if not (is_seen or self.shares_names(file, home) or self.at_top(file, name)):
            edit = import_edit(file, self.index.read(file), f"import {self.module_title(home)};")
            for node in filter(self.is_bare, self.mentions(file, name)):
                yield self.leftover(file, node, [edit])

    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterator[Leftover]:
        """A static member has gone to another class, or a class to a file of its own."""
        holder = new.node.parent if new.kind == "field" else new.node
        is_static = holder is not None and re.search(
            r"\bstatic\b", text_of(holder).partition("(")[0]
        )
        imports = self.index.outline(file).imports
        is_seen = self.shares_names(file, new.file) or any(
            i.name == _class_of(new.file) for i in imports
        )
        adding = [
            import_edit(file, self.index.read(file), f"import {self.module_title(new.file)};")
        ]
        for use in uses:
            receiver, edits = self.receiver(use.node), []
            if receiver and around(receiver, ("import_declaration",)):
                path = self.module_title(new.file) if new.owner else self.package(new.file)
                edits = [Edit(file, *span_of(receiver), path)]
            elif use.role == "bare" and (
                file == new.file or any(i.name == old.name for i in imports)
            ):
                continue
            elif not new.owner:
                edits = (
                    [Edit(file, *span_of(receiver), self.package(new.file))] if receiver else adding
                )
            elif is_static:
                span = span_of(receiver) if receiver else (use.start, use.start)
                edits = [
                    Edit(file, *span, new.owner + "." * (not receiver)),
                    *adding * (not is_seen),
                ]
            yield self.leftover(file, use.node, edits, use.is_sure)


def _class_of(file: str) -> str:
    return file.rpartition("/")[2].removesuffix(".java")


def _is_called(node: Node) -> bool:
    return (
        field_of(node) == "name"
        and node.parent is not None
        and node.parent.type == "method_invocation"
    )


OPERATIONS = Operations(JavaCodebase)
