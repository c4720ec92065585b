"""A `Codebase` for the languages that declare their variables, from the index's own queries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import ClassVar

from tree_sitter import Node

from regreen_experts.languages.shared.import_placement import IMPORTS
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.records import Definition, Holder, Kind, Parameter
from regreen_experts.symbols import Import, Reference, SymbolIndex, text_of
from regreen_experts.symbols.links import Links, type_in
from regreen_experts.symbols.name_rules import files_of
from regreen_experts.symbols.variables import FUNCTIONS, Variables, around, variables_of
from regreen_experts.symbols.versions import call_of, parts

_RECEIVERS = ("object", "operand", "value", "path", "package", "scope", "module")
_MEMBERS = {"member_expression", "selector_expression", "field_expression", "field_access"}
_MEMBERS |= {"method_invocation", "scoped_identifier", "scoped_type_identifier", "qualified_type"}
_MEMBERS |= {"nested_type_identifier", "method_reference"}
_OPEN = re.compile(
    r"[A-Z]\w?|any|unknown|object|Object|interface|Partial|Readonly|Option|Result|Ref\w*"
)


class CurlyCodebase(Codebase):
    kinds: ClassVar[Mapping[str, Kind]]
    """The node types that define something. A constant within a class is a field."""

    def __init__(self, index: SymbolIndex) -> None:
        super().__init__(index)
        self.links = Links(index)
        self.variables = cache(self._variables)

    def _variables(self, file: str) -> Variables:
        return variables_of(file, self.index.read(file))

    def root(self, file: str) -> Node:
        return self.variables(file).root

    def _definitions(self, file: str) -> Iterable[Definition]:
        return self.defined_in(file, self.root(file), "")

    def defined_in(self, file: str, scope: Node, owner: str) -> Iterator[Definition]:
        for node in parts(scope):
            kind, own = self.kind_of(node), self.owner_at(node) or owner
            names = [n for n in node.children_by_field_name("name") if "identifier" in n.type]
            for name in names if kind else ():
                is_field = own and kind == "constant"
                yield Definition(
                    file, own, text_of(name), "field" if is_field else kind or "class", node, name
                )
            if kind == "class" and names:
                yield from self.defined_in(file, node, text_of(names[0]))
            elif kind is None and node.type not in FUNCTIONS and self.holds_definitions(node):
                yield from self.defined_in(file, node, own)

    def kind_of(self, node: Node) -> Kind | None:
        return self.kinds.get(node.type)

    def owner_at(self, node: Node) -> str:
        """The type that a method or a block of methods belongs to, if it stands outside it."""
        return ""

    def holds_definitions(self, node: Node) -> bool:
        return not node.type.endswith(("expression_statement", "block", "_expression"))

    def bases(self, owner: Definition) -> Iterator[Definition]:
        body = owner.node.child_by_field_name("body")
        head = self.data(owner.file)[
            owner.name_node.end_byte : (body or owner.name_node).start_byte
        ]
        listed = re.search(
            r"(?s)\b(?:extends|implements)\b(.*)", re.sub(r"<[^<>]*>", "", head.decode())
        )
        for name in re.findall(r"[\w$.]+", listed[1] if listed else ""):
            if base := self.class_named(owner.file, name):
                yield base

    def class_named(self, file: str, name: str) -> Definition | None:
        *outer, last = re.split(r"\.|::", name)
        symbols = self.links.members(file, "::".join(outer), last) if outer else []
        symbols = symbols or self.links.visible(file, last)
        last = symbols[0].short_name if symbols else last
        found = [each for each in self.named(last) if each.kind == "class"]
        near = [
            d
            for d in found
            if any(d.file == s.file for s in symbols) or self.shares_names(file, d.file)
        ]
        return (near or found)[0] if near or len(found) == 1 else None

    def module_files(self, file: str, one: Import) -> Sequence[str]:
        return files_of(self.index.sources, file, one.module)

    def import_around(self, node: Node) -> Node | None:
        return around(node, IMPORTS)

    def is_bare(self, node: Node) -> bool:
        if node.type not in ("identifier", "type_identifier") or self.receiver(node):
            return False
        return not around(node, (*IMPORTS, "package_declaration"))

    def is_local(self, file: str, name: str, node: Node) -> bool:
        variable = self.variables(file).at(name, node.start_byte)
        return variable is not None and not variable.is_global and variable.kind != "field"

    def receiver(self, node: Node) -> Node | None:
        parent = node.parent
        if parent is None or parent.type not in _MEMBERS or field_of(node) in _RECEIVERS:
            return None
        first = parts(parent)[0]
        return None if first == node else first

    def holder(self, file: str, receiver: Node) -> Holder | None:
        text = text_of(receiver)
        if not self.is_local(file, text, receiver) and (files := self.module_named(file, receiver)):
            return Holder(tuple(files))
        name = self.type_of(file, receiver)
        if owner := name and self.class_named(file, name):
            return Holder(classes=self.lineage(owner), is_class=name == text)
        is_declared = name and name != text and not _OPEN.fullmatch(name)
        is_library = any(
            one.bound == text and not self.module_files(file, one) and not self.named(text)
            for one in self.index.outline(file).imports
        )
        is_ours = name and self.named(re.split(r"\.|::", name)[-1])
        return Holder() if (is_declared and not is_ours) or is_library else None

    def module_named(self, file: str, receiver: Node) -> Sequence[str]:
        """The files of the module that stands before a dot, if one does."""
        imports = self.index.outline(file).imports
        own = (one for one in imports if one.bound == text_of(receiver) and not one.name)
        return [home for one in own for home in self.module_files(file, one)]

    def type_of(self, file: str, node: Node) -> str:
        """As the code spells it. A name that is no variable stands for itself."""
        text = text_of(node)
        use = Reference("", 0, 0, False, text, node.start_byte)
        name = self.links.holder(file, self.variables(file), use, self.owner_around(file, node))
        if name and (name != text or not self.is_local(file, text, node)):
            return name
        variable = self.variables(file).at(text, node.start_byte)
        called = (
            re.fullmatch(r"(?:await )?(?:[\w$]+(?:\.|::))*([\w$]+)\(.*\)", variable.value)
            if variable
            else None
        )
        name = (
            called[1]
            if called and variable and variable.value.count("(") == 1
            else call_of(node)[0]
        )
        results = (
            {_result(each) for each in self.named(name) if each.kind == "function"}
            if name
            else set()
        )
        return results.pop() if len(results) == 1 else ""

    def owner_around(self, file: str, node: Node) -> str:
        own = [
            d
            for d in self.definitions(file)
            if d.node.start_byte <= node.start_byte < d.node.end_byte
        ]
        return (own[-1].name if own[-1].kind == "class" else own[-1].owner) if own else ""

    def parameters(self, definition: Definition) -> list[Parameter] | None:
        function = definition.node.child_by_field_name("value") or definition.node
        listed = function.child_by_field_name("parameters")
        if listed is None or definition.kind not in ("function", "class"):
            return None
        return [own for node in parts(listed) for own in _parameters(node)]


def _result(function: Definition) -> str:
    fields = (function.node.child_by_field_name(own) for own in ("return_type", "result", "type"))
    name = next((type_in(text_of(own).lstrip(": ")) for own in fields if own), "")
    return function.owner if name == "Self" else "" if name == "Promise" else name


def _parameters(node: Node) -> Iterator[Parameter]:
    text, value = text_of(node), node.child_by_field_name("value")
    if node.type in ("self_parameter", "receiver_parameter") or text.startswith("this:"):
        return
    default = text_of(value) if value else "undefined" if node.type == "optional_parameter" else ""
    is_rest = text.startswith("...") or node.type.startswith(("variadic", "spread"))
    names = node.children_by_field_name("name") or node.children_by_field_name("pattern") or [node]
    for name in names:
        spelled = "{}" if text_of(name).startswith("{") else text_of(name)
        yield Parameter(spelled, node, default, "rest" if is_rest else "positional")
