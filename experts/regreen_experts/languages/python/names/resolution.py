"""Which definition a name means. Where the code doesn't tell, the answer is None."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.errors import RegreenError
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.python.names.scopes import Scopes, parameter_name, scopes_of, within
from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import is_test_code
from regreen_experts.symbols.outline import Symbol, text_of
from regreen_experts.symbols.variables import around

_MAX_STEPS = 300
"""Names can be defined in a circle."""
_COLLECTION = re.compile(r"(?i)[\w.]*(?:list|set|sequence|itera\w+|tuple)\[([^,]+)(?:, \.{3})?\]")


class _Name(Struct, frozen=True):
    """The identifier that defines a function, a class or a variable."""

    file: str
    node: Node


class _Instance(Struct, frozen=True):
    of: _Name
    is_super: bool = False


_Value = _Name | _Instance | PurePosixPath | None
"""A path is a module."""


def symbol_named_at(index: SymbolIndex, file: str, line: int, column: int) -> Symbol | None:
    """The symbol that is defined, imported or used by the name at this place."""
    resolver = _Resolver(index)
    node = scopes.identifier_at(line, column) if (scopes := resolver.scopes(file)) else None
    try:
        name = resolver.name(file, node) if node else None
    except RecursionError:
        return None
    if not isinstance(name, _Name):
        return None
    word, row = text_of(name.node), name.node.start_point[0] + 1
    symbols = index.outline(name.file).symbols
    return next((s for s in symbols if s.name_line == row and s.short_name == word), None)


def holder_of(
    index: SymbolIndex, trees: dict[str, Scopes], file: str, node: Node
) -> PurePosixPath | tuple[str, Node, bool] | None:
    """A module; or a class's file and name, and whether the code gives the class itself.

    `trees` has the tree that the node is from, and gets those of the other files that are read.
    """
    resolver = _Resolver(index, trees)
    try:
        is_type = node.type in ("type", "string")
        value = resolver.annotated(file, node) if is_type else resolver.value(file, node)
    except RecursionError:
        return None
    if isinstance(value, _Instance):
        return value.of.file, value.of.node, False
    if isinstance(value, _Name):
        return (value.file, value.node, True) if _definition(value.node, "class") else None
    return value


class _Resolver:
    def __init__(self, index: SymbolIndex, trees: dict[str, Scopes] | None = None) -> None:
        self._sources = index.sources
        self._steps = 0
        self._open: set[_Name] = set()
        self._scopes = {} if trees is None else trees
        """Nodes are compared, so those of one file must come from one tree."""

    def scopes(self, file: str) -> Scopes | None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return None
        try:
            if file not in self._scopes:
                self._scopes[file] = scopes_of(file, self._sources.read(file))
            return self._scopes[file]
        except RegreenError:
            return None

    def name(self, file: str, node: Node) -> _Value:
        """Where an identifier is defined, seen through any imports."""
        parent, scopes, word = node.parent, self.scopes(file), text_of(node)
        if not parent or not scopes:
            return None
        if _is(node, "attribute", "attribute"):
            return self._member(self.value(file, parent.child_by_field_name("object")), word)
        if _is(node, "keyword_argument", "name") or _is_parameter(node):
            return None
        if _definition(node) or parent.type in ("dotted_name", "aliased_import"):
            return self._bound(file, [node])
        for scope in scopes.around(node):
            if binders := scopes.bound(scope).get(word):
                return self._bound(file, binders)
        return self._global(file, word)

    def _global(self, file: str, word: str) -> _Value:
        bound = scopes.bound(scopes.root) if (scopes := self.scopes(file)) else {}
        if word in bound:
            return self._bound(file, bound[word])
        starred = (find_module(self._sources, file, text_of(m)) for m in bound.get("*", ()))
        return next(filter(None, (self._member(module, word) for module in starred)), None)

    def _bound(self, file: str, binders: list[Node]) -> _Value:
        """A name that is bound several times counts only if it is always the same thing."""
        if all(map(_definition, binders)):
            return _Name(file, binders[-1])
        # Every `import shop.x` binds the same `shop`.
        distinct = {"" if _names_a_package(n) else n.id: n for n in binders}.values()
        names = [self._imported(file, n) if _import(n) else _Name(file, n) for n in distinct]
        return names[0] if len(names) == 1 or _only(map(self._held, names)) else None

    def _imported(self, file: str, node: Node) -> _Value:
        statement, item = _import(node), node.parent
        if not statement or not item or item == statement.child_by_field_name("module_name"):
            return None
        name = text_of(item.child_by_field_name("name") or node)
        if origin := statement.child_by_field_name("module_name"):
            module = find_module(self._sources, file, text_of(origin))
            # In a package's own file, `from . import cart` can only mean the submodule.
            if module and module_file(self._sources, module) == file:
                return module / name
            return self._member(module, name)
        return find_module(self._sources, file, name)

    def _member(self, owner: _Value, word: str) -> _Value:
        if isinstance(owner, PurePosixPath):
            file = module_file(self._sources, owner)
            inner = owner / word
            exists = module_file(self._sources, inner) or (self._sources.root / inner).is_dir()
            return (self._global(file, word) if file else None) or (inner if exists else None)
        classes = list(self._lineage(owner.of if isinstance(owner, _Instance) else owner))
        for each in classes[isinstance(owner, _Instance) and owner.is_super :]:
            scopes, body = self.scopes(each.file), each.node.parent
            if scopes and body and (binders := scopes.bound(body).get(word)):
                return self._bound(each.file, binders)
        fields = [_Name(each.file, node) for each in classes for node in _fields(each.node, word)]
        return _only(map(self._held, fields)) if isinstance(owner, _Instance) else None

    def _lineage(self, owner: _Value) -> Iterator[_Name]:
        """A class and those of its bases that are the project's, in the order of look-up."""
        if not isinstance(owner, _Name) or not (node := _definition(owner.node, "class")):
            return
        bases = node.child_by_field_name("superclasses")
        found = [owner]
        for base in bases.named_children if bases else ():
            generic = base.child_by_field_name("value") if base.type == "subscript" else base
            found += self._lineage(self.value(owner.file, generic))
        # A shared base comes after all the classes that derive from it.
        yield from reversed(dict.fromkeys(reversed(found)))

    def value(self, file: str, node: Node | None) -> _Value:
        """What an expression evaluates to."""
        match node.type if node else "":
            case "identifier" if node:
                return self._held(self.name(file, node))
            case "attribute" if node:
                return self.value(file, node.child_by_field_name("attribute"))
            case "parenthesized_expression" | "await" if node and node.named_children:
                return self.value(file, node.named_children[0])
            case "call" if node and (function := node.child_by_field_name("function")):
                if text_of(function) == "super":
                    owner = _class_around(file, node)
                    return owner and _Instance(owner, is_super=True)
                return self._result(self.value(file, function))
        return None

    def _held(self, name: _Value) -> _Value:
        """What a variable or a property holds. Anything else stands for itself."""
        if not isinstance(name, _Name):
            return name
        # `x = x.next` defines a name by itself.
        if name in self._open:
            return None
        self._open.add(name)
        try:
            return self._value_of(name)
        finally:
            self._open.remove(name)

    def _value_of(self, name: _Name) -> _Value:
        if not (parent := name.node.parent):
            return name
        if _definition(name.node):
            is_property = any(d.endswith("property") for d in _decorators(parent))
            return self._result(name) if is_property else name
        if annotation := parent.child_by_field_name("type"):
            return self.annotated(name.file, annotation)
        if _is(name.node, "assignment", "left"):
            return self.value(name.file, parent.child_by_field_name("right"))
        if parent.type in ("for_statement", "for_in_clause"):
            return self._element(name.file, parent.child_by_field_name("right"))
        if parent.type == "as_pattern_target" and parent.parent:
            entered = self.value(name.file, parent.parent.named_children[0])
            return self._result(self._member(entered, "__enter__"))
        if parent.type == "parameters" and (function := parent.parent):
            return self._receiver(name, function) or self._fixture(name)
        return None

    def _element(self, file: str, items: Node | None) -> _Value:
        """What a loop gets from a variable or a field with a type such as `list[Cart]`."""
        last = items and (items.child_by_field_name("attribute") or items)
        name = self.name(file, last) if last and last.type == "identifier" else None
        if not isinstance(name, _Name) or not name.node.parent:
            return None
        annotation = name.node.parent.child_by_field_name("type")
        found = _COLLECTION.fullmatch(text_of(annotation)) if annotation else None
        return self._spelled(name.file, found[1], annotation) if found and annotation else None

    def _receiver(self, parameter: _Name, function: Node) -> _Value:
        owner, decorators = _class_around(parameter.file, function), _decorators(function)
        whole = function.parent if decorators else function
        is_method = owner and whole and whole.parent and whole.parent.parent == owner.node.parent
        is_first = not parameter.node.prev_named_sibling
        if not owner or not is_method or not is_first or "staticmethod" in decorators:
            return None
        return owner if "classmethod" in decorators else _Instance(owner)

    def _fixture(self, parameter: _Name) -> _Value:
        if not is_test_code(parameter.file):
            return None
        conftests = (
            (top / "conftest.py").as_posix() for top in PurePosixPath(parameter.file).parents
        )
        for file in (parameter.file, *conftests):
            found = self._global(file, text_of(parameter.node))
            if isinstance(found, _Name) and (function := _definition(found.node)):
                is_fixture = any(d.endswith("fixture") for d in _decorators(function))
                return self._result(found, "yield") if is_fixture else None
        return None

    def _result(self, called: _Value, *also: str) -> _Value:
        if not isinstance(called, _Name) or not (node := _definition(called.node)):
            return None
        if node.type == "class_definition":
            return _Instance(called)
        if not also and (annotation := node.child_by_field_name("return_type")):
            return self.annotated(called.file, annotation)
        ends = (end for end in within(node) if end.type in ("return_statement", *also))
        given = (value for end in ends for value in end.named_children[:1] if value.type != "none")
        return _only(self.value(called.file, value) for value in given)

    def annotated(self, file: str, annotation: Node) -> _Value:
        """An instance of the one class that an annotation names, with or without None."""
        return self._spelled(file, text_of(annotation), annotation)

    def _spelled(self, file: str, text: str, annotation: Node) -> _Value:
        spelled = "".join(text.split()).replace('"', "").replace("'", "")
        if spelled.removeprefix("typing.").startswith("Optional["):
            spelled = spelled.partition("[")[2][:-1]
        spelled = spelled.removesuffix("|None").removeprefix("None|")
        first, *rest = (spelled if "|" in spelled else spelled.partition("[")[0]).split(".")
        found = _class_around(file, annotation) if first == "Self" else self._global(file, first)
        for word in rest:
            found = self._member(found, word)
        is_class = isinstance(found, _Name) and _definition(found.node, "class")
        return _Instance(found) if is_class and isinstance(found, _Name) else None


def _only(values: Iterable[_Value]) -> _Value:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _is(node: Node, parent: str, field: str) -> bool:
    above = node.parent
    return above is not None and above.type == parent and above.child_by_field_name(field) == node


def _definition(name: Node, kind: str = "") -> Node | None:
    kinds = (kind,) if kind else ("function", "class")
    return name.parent if any(_is(name, f"{each}_definition", "name") for each in kinds) else None


def _is_parameter(name: Node) -> bool:
    above = name.parent
    while above and above.type.endswith(("_parameter", "_splat_pattern")):
        if above.named_children[0] != name:
            return False
        name, above = above, above.parent
    return above is not None and above.type.endswith("parameters")


def _names_a_package(node: Node) -> bool:
    dotted = node.parent
    statement = dotted.parent if dotted and dotted.type == "dotted_name" else None
    return statement is not None and statement.type == "import_statement"


def _import(node: Node) -> Node | None:
    above = node.parent
    while above and above.type in ("dotted_name", "aliased_import"):
        above = above.parent
    return above if above and above.type.startswith("import_") else None


def _decorators(definition: Node) -> list[str]:
    whole = definition.parent
    siblings = whole.children if whole and whole.type == "decorated_definition" else ()
    return [text_of(d)[1:].partition("(")[0].strip() for d in siblings if d.type == "decorator"]


def _class_around(file: str, node: Node) -> _Name | None:
    above = around(node, ["class_definition"])
    name = above.child_by_field_name("name") if above else None
    return _Name(file, name) if name else None


def _fields(owner: Node, word: str) -> Iterator[Node]:
    """Each `self.word` to which a method of this class assigns something."""
    for method in within(owner.parent) if owner.parent else ():
        parameters = method.child_by_field_name("parameters")
        first = parameters and parameters.named_children[:1]
        if first and (receiver := parameter_name(first[0])):
            for node in within(method):
                left, right = map(node.child_by_field_name, ("left", "right"))
                is_ours = left and text_of(left) == f"{text_of(receiver)}.{word}"
                is_empty = right and right.type == "none" and not node.child_by_field_name("type")
                if node.type == "assignment" and left and is_ours and not is_empty:
                    yield left
