"""Python's definitions, scopes and calls."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.python.names.resolution import holder_of
from regreen_experts.languages.python.names.scopes import Scopes, scopes_of, within
from regreen_experts.languages.python.operations import calls, dropping, imports, modules, strings
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.records import (
    Argument,
    Call,
    Definition,
    Holder,
    Kind,
    Parameter,
    Use,
)
from regreen_experts.symbols import Import, SymbolIndex, text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts

_LITERALS = {"string", "integer", "float", "list", "dictionary", "set", "tuple"}
_LITERALS |= {"list_comprehension", "dictionary_comprehension", "set_comprehension"}
_BUILT_IN = re.compile(r"(str|bytes|int|float|list|dict|set|frozenset|tuple|open)\b")
_ANYTHING = re.compile(r"Mock|Any|Optional|Union|Self|Type|Annotated|Namespace|Proxy")
_EMPTY_BASE = re.compile(r"=|\b(object|ABC|Generic|Protocol|NamedTuple|\w*Enum)\b")
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")


class PythonCodebase(Codebase):
    has_keywords = True

    def __init__(self, index: SymbolIndex) -> None:
        super().__init__(index)
        self._trees: dict[str, Scopes] = {}

    def scopes(self, file: str) -> Scopes:
        if file not in self._trees:
            self._trees[file] = scopes_of(file, self.index.read(file))
        return self._trees[file]

    def root(self, file: str) -> Node:
        return self.scopes(file).root

    def _definitions(self, file: str) -> Iterator[Definition]:
        return _defined(file, self.root(file), "")

    def bases(self, owner: Definition) -> Iterator[Definition]:
        listed = owner.node.child_by_field_name("superclasses")
        for base in parts(listed) if listed else ():
            generic = base.child_by_field_name("value") if base.type == "subscript" else base
            if generic and (found := self._class_of(owner.file, generic)):
                yield found[0]

    def _class_of(self, file: str, node: Node) -> tuple[Definition, bool] | None:
        if not isinstance(found := holder_of(self.index, self._trees, file, node), tuple):
            return None
        home, name, is_class = found
        own = next((each for each in self.definitions(home) if each.name_node == name), None)
        # A class within a function is not listed.
        return own or Definition(
            home, "", text_of(name), "class", name.parent or name, name
        ), is_class

    def module_files(self, file: str, one: Import) -> Sequence[str]:
        module = find_module(self.index.sources, file, one.module)
        return [own for own in [module and module_file(self.index.sources, module)] if own]

    def import_around(self, node: Node) -> Node | None:
        item = node.parent
        if (
            item
            and item.type == "dotted_name"
            and item.parent
            and item.parent.type == "aliased_import"
        ):
            item = item.parent
        statement = item.parent if item else None
        is_taken = item and statement and statement.type == "import_from_statement"
        return statement if is_taken and item and field_of(item) == "name" else None

    def is_bare(self, node: Node) -> bool:
        parent, field = node.parent, field_of(node)
        if parent is None or self.receiver(node) or around(node, IMPORTS):
            return False
        is_parameter = parent.type.endswith(("parameters", "_parameter", "_splat_pattern"))
        is_parameter &= field not in ("value", "type") and parent.type != "type_parameter"
        return not is_parameter and (field != "name" or parent.type == "named_expression")

    def binders(self, file: str, name: str, node: Node) -> list[Node]:
        """What binds a name in the nearest scope below the module that has it."""
        scopes = self.scopes(file)
        for scope in scopes.around(node):
            if found := scopes.bound(scope).get(name):
                declared = (n for n in within(scope) if n.type == "global_statement")
                return [] if any(name in map(text_of, n.children) for n in declared) else found
        return []

    def is_local(self, file: str, name: str, node: Node) -> bool:
        return any(not around(each, IMPORTS) for each in self.binders(file, name, node))

    def has_name(self, file: str, name: str, node: Node) -> bool:
        scopes = self.scopes(file)
        return name in scopes.bound(scopes.root) or bool(self.binders(file, name, node))

    def receiver(self, node: Node) -> Node | None:
        if _is_in_pattern(node):
            return node.prev_named_sibling
        is_member = node.parent and field_of(node) == "attribute"
        return node.parent.child_by_field_name("object") if is_member and node.parent else None

    def holder(self, file: str, receiver: Node) -> Holder | None:
        if _is_in_pattern(receiver) and receiver.parent:
            path = self.data(file)[receiver.parent.start_byte : receiver.end_byte].decode()
            return strings.reached(self, file, path.split("."))
        found = holder_of(self.index, self._trees, file, receiver)
        if isinstance(found, PurePosixPath):
            return Holder(tuple(filter(None, [module_file(self.index.sources, found)])))
        if own := found and self._class_of(file, receiver):
            return Holder(classes=self.lineage(own[0]), is_class=own[1])
        return Holder() if self._is_foreign(file, receiver) else None

    def _is_foreign(self, file: str, node: Node, depth: int = 0) -> bool:
        """Whether it is plainly a value of the language's or a library's own."""
        text = text_of(node)
        if node.type in _LITERALS:
            return True
        if node.type in ("call", "type"):
            made = text.partition("(")[0].partition("[")[0]
            is_class = made.rpartition(".")[2][:1].isupper() and not _ANYTHING.search(made)
            return bool(_BUILT_IN.fullmatch(made)) or (is_class and self._is_imported(file, made))
        if re.fullmatch(r"[\w.]+", text) and self._is_imported(file, text):
            return True
        binders = self.binders(file, text, node) if node.type == "identifier" else []
        if len(binders) != 1 or depth > 2 or not (parent := binders[0].parent):
            return False
        value = parent.child_by_field_name("type") or parent.child_by_field_name("right")
        is_loop = parent.type.startswith("for_")
        return bool(value and not is_loop and self._is_foreign(file, value, depth + 1))

    def _is_imported(self, file: str, dotted: str) -> bool:
        """From outside the project."""
        own = (i for i in self.index.outline(file).imports if i.bound == dotted.partition(".")[0])
        top = (i.module.partition(".")[0] for i in own)
        return any(name and not find_module(self.index.sources, file, name) for name in top)

    def implicit_holder(self, file: str, node: Node) -> Holder | None:
        scope = next(self.scopes(file).around(node), None)
        own = (d for d in self.definitions(file) if d.kind == "class" and d.node == scope)
        return Holder(classes=(owner,)) if (owner := next(own, None)) else None

    def in_strings(self, file: str, name: str) -> Iterable[tuple[Use, Holder | None]]:
        return strings.named_in_strings(self, file, name)

    def inherits_more(self, owner: Definition) -> bool:
        for each in self.lineage(owner):
            listed = each.node.child_by_field_name("superclasses")
            bases = (
                [n for n in parts(listed) if not _EMPTY_BASE.search(text_of(n))] if listed else []
            )
            if len(bases) > len(list(self.bases(each))) or self.members(each, "__getattr__"):
                return True
        return False

    def unlisted(self, use: Use) -> Iterable[Edit]:
        return dropping.unlisted(self, use)

    def without_uses(self, uses: Sequence[Use]) -> Iterable[tuple[Sequence[Edit], bool]]:
        return dropping.without_uses(self, uses)

    def providing(
        self, file: str, node: Node, names: Iterable[str], like: str
    ) -> list[Edit] | None:
        missing = (name for name in sorted(names) if not self.has_name(file, name, node))
        found = [imports.as_in(self, file, name, like) for name in missing]
        return [imports.importing(self, file, one) for one in found if one] if all(found) else None

    def module_title(self, file: str) -> str:
        return imports.module_name(self.index.sources, file)

    def parameters(self, definition: Definition) -> list[Parameter] | None:
        return calls.parameters_of(self, definition)

    def callers_name(self, definition: Definition) -> Definition | None:
        return self.owner_of(definition) if definition.name == "__init__" else None

    def call_at(self, file: str, node: Node, called: Definition) -> Call | None:
        return calls.adjusted(self, file, node, called, super().call_at(file, node, called))

    def argument(self, node: Node) -> Argument:
        name, value = (node.child_by_field_name(field) for field in ("name", "value"))
        if node.type != "keyword_argument" or not (name and value):
            return super().argument(node)
        return Argument(
            node.start_byte, node.end_byte, text_of(node), text_of(value), text_of(name)
        )

    def moved_modules(
        self, old: Codebase, file: str, moves: Mapping[str, str]
    ) -> Iterable[tuple[str, Leftover]]:
        return modules.MovedModules(old, self, file, moves).leftovers()

    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterable[Leftover]:
        return imports.redirected(self, file, uses, old, new)


def _is_in_pattern(node: Node) -> bool:
    """Whether it is a part of a name with dots in a `case`."""
    is_dotted = node.parent is not None and node.parent.type == "dotted_name"
    return is_dotted and around(node, ("case_pattern",)) is not None


def _defined(file: str, scope: Node, owner: str) -> Iterator[Definition]:
    fields: set[str] = set()
    for node in within(scope):
        name = node.child_by_field_name("left" if node.type == "assignment" else "name")
        if name is None:
            continue
        if node.type == "class_definition":
            yield Definition(file, owner, text_of(name), "class", node, name)
            yield from _defined(file, node, text_of(name))
        elif node.type == "function_definition":
            yield Definition(file, owner, text_of(name), "function", node, name)
            if owner:
                yield from _fields(file, node, owner, fields, text_of(name) not in _CONSTRUCTORS)
        elif node.type == "assignment":
            kind: Kind = "field" if owner else "constant"
            for own in [name] if name.type == "identifier" else _unpacked(name):
                fields.add(text_of(own))
                yield Definition(file, owner, text_of(own), kind, node, own)


def _unpacked(target: Node) -> list[Node]:
    is_list = target.type.endswith(("pattern_list", "_pattern"))
    return [each for each in parts(target) if is_list and each.type == "identifier"]


def _fields(
    file: str, method: Node, owner: str, seen: set[str], is_weak: bool
) -> Iterator[Definition]:
    """The first assignment to each field defines it."""
    for node in within(method) if b"self." in (method.text or b"") else ():
        left = node.child_by_field_name("left") if node.type == "assignment" else None
        for target in (parts(left) if left.type == "pattern_list" else [left]) if left else ():
            name = target.child_by_field_name("attribute")
            if name and text_of(target) == f"self.{text_of(name)}" and text_of(name) not in seen:
                seen.update([text_of(name)] * (not is_weak))
                yield Definition(file, owner, text_of(name), "field", node, name, is_weak)
