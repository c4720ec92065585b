"""Where each name of a Python file is bound. It reads tree-sitter's tree, so errors do no harm."""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.languages.python.syntax import COMPREHENSIONS, DEFINITIONS
from regreen_experts.symbols.languages import language_for, parse
from regreen_experts.symbols.outline import text_of
from regreen_experts.symbols.text_cache import TextCache

_SCOPES = (*DEFINITIONS, "lambda", *COMPREHENSIONS)
_TARGETS = {
    **dict.fromkeys(("assignment", "augmented_assignment"), "left"),
    **dict.fromkeys(("for_statement", "for_in_clause"), "left"),
    **dict.fromkeys((*DEFINITIONS, "named_expression"), "name"),
    "as_pattern": "alias",
}


class Scopes:
    def __init__(self, file: str, text: str) -> None:
        self.root = parse(language_for(file), text).root_node
        self._lines = text.split("\n")
        self._bound: dict[int, dict[str, list[Node]]] = {}

    def identifier_at(self, line: int, column: int) -> Node | None:
        if not 0 < line <= len(self._lines):
            return None
        start = len(self._lines[line - 1][:column].encode())
        node = self.root.descendant_for_point_range((line - 1, start), (line - 1, start + 1))
        return node if node and node.type == "identifier" else None

    def bound(self, scope: Node) -> dict[str, list[Node]]:
        """The identifiers that bind each name in a scope. `*` has the modules of `import *`."""
        if scope.id not in self._bound:
            names = defaultdict(list)
            for name, node in _bindings(scope):
                names[name].append(node)
            self._bound[scope.id] = dict(names)
        return self._bound[scope.id]

    def around(self, node: Node) -> Iterator[Node]:
        """The scopes below the module in which a name is looked up, innermost first."""
        is_innermost = True
        while parent := node.parent:
            inside = parent.type in COMPREHENSIONS or node == parent.child_by_field_name("body")
            if parent.type in _SCOPES and inside:
                if is_innermost or parent.type != "class_definition":
                    yield parent
                is_innermost = False
            node = parent


scopes_of = TextCache(Scopes, 1_500_000)


def within(scope: Node) -> Iterator[Node]:
    """The nodes of a scope in the order of the text, without the insides of nested scopes."""
    stack = scope.named_children[::-1]
    while stack:
        yield (node := stack.pop())
        if node.type not in _SCOPES:
            stack += node.named_children[::-1]


def parameter_name(parameter: Node) -> Node | None:
    while parameter.type != "identifier":
        if not parameter.named_children:
            return None
        parameter = parameter.named_children[0]
    return parameter


def _bindings(scope: Node) -> Iterator[tuple[str, Node]]:
    for node in within(scope):
        names: list[Node | None] = []
        if node.type in ("parameters", "lambda_parameters"):
            names += map(parameter_name, node.named_children)
        elif node.type in ("import_statement", "import_from_statement"):
            for item in node.children_by_field_name("name"):
                names.append(item.child_by_field_name("alias") or parameter_name(item))
            module = node.child_by_field_name("module_name")
            if module and node.named_children[-1].type == "wildcard_import":
                yield "*", module
        elif node.type == "case_pattern":
            # `case State.DONE` compares, and binds nothing.
            dotted = (n for n in node.children if n.type == "dotted_name")
            names += (n.children[0] for n in dotted if n.child_count == 1)
        elif node.type in _TARGETS and (target := node.child_by_field_name(_TARGETS[node.type])):
            names += _targets(target)
        yield from ((text_of(name), name) for name in names if name)


def _targets(node: Node) -> Iterator[Node]:
    if node.type == "identifier":
        yield node
    elif node.type not in ("attribute", "subscript"):
        for child in node.named_children:
            yield from _targets(child)
