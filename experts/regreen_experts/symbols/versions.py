"""The definitions that a change touches, before and after it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tree_sitter import Node

from regreen_experts.core.patch import Change
from regreen_experts.symbols import leaves, parse, text_of
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.variables import FUNCTIONS

_HOLDERS = frozenset(
    {"program", "source_file", "export_statement", "class_declaration", "class_body", "impl_item"}
    | {"abstract_class_declaration", "declaration_list", "mod_item", "trait_item", "enum_body"}
    | {"enum_declaration", "enum_body_declarations", "record_declaration", "interface_body"}
    | {"interface_declaration", "class_definition"}
)
LITERAL_WRAPPERS = {"Some", "Ok", "None", "vec", "String", "from", "to_string", "to_owned", "into"}
LITERAL_WRAPPERS |= {"List", "Optional", "Arrays", "of", "asList"}
"""Names that only dress a value that is written out."""
CHOICES = ("if_statement", "if_expression", "ternary_expression")
_LITERALS = ("number", "string", "template_string", "true", "false", "null", "undefined", "nil")


class Version:
    """Those definitions on one side of the change."""

    def __init__(self, definitions: Iterable[Node]) -> None:
        self.definitions = list(definitions)
        self.nodes = [node for definition in self.definitions for node in walk(definition)]
        self.code = " ".join(map(spelled, self.definitions))
        """Its tokens with spaces between them, and no comments."""
        self.names = names_in(self.nodes)

    def of(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def count(self, pattern: str) -> int:
        """How often a regular expression matches `code`. An empty one never does."""
        return len(re.findall(pattern, self.code)) if pattern else 0

    def functions(self) -> Iterator[tuple[str, set[str], Node]]:
        """Each one's name, the names in its signature, and its body."""
        for node in self.of(*FUNCTIONS):
            name = node.child_by_field_name("name")
            name = name or (node.parent.child_by_field_name("name") if node.parent else None)
            given = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
            if name and given and (body := node.child_by_field_name("body")):
                yield text_of(name), set(names_in(walk(given))), body


@lru_cache(maxsize=16)
def versions(change: Change) -> tuple[Version, Version]:
    old, new = (_by_text(change.file, text) for text in (change.before or "", change.after))
    return (
        Version(node for text, node in old.items() if text not in new),
        Version(node for text, node in new.items() if text not in old),
    )


@lru_cache(maxsize=4)
def _by_text(file: str, text: str) -> dict[bytes, Node]:
    data, root = text.encode(), parse(language_for(file), text).root_node
    return {data[node.start_byte : node.end_byte]: node for node in _definitions(root)}


def growth(change: Change, *patterns: str) -> int:
    """How many more times the patterns match after the change than before it."""
    old, new = versions(change)
    return sum(new.count(pattern) - old.count(pattern) for pattern in patterns)


def _definitions(node: Node) -> Iterator[Node]:
    for child in parts(node):
        is_class_body = node.type == "class_definition" and child.type == "block"
        yield from _definitions(child) if is_class_body or child.type in _HOLDERS else [child]


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")]


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(parts(node))


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        yield (node := node.parent)


def spelled(node: Node) -> str:
    return " ".join(map(text_of, leaves(node)))


def names_in(nodes: Iterable[Node]) -> Counter[str]:
    """The variables, functions and members that are named."""
    named = (n for n in nodes if n.type.endswith("identifier") or n.type in ("this", "self"))
    return Counter(text_of(node) for node in named if node.type != "type_identifier")


def bare(node: Node) -> Node:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node


def is_data(node: Node) -> bool:
    """Whether it is a value that is written out."""
    node = bare(node)
    is_literal = node.type in _LITERALS or node.type.endswith("_literal")
    is_whole = is_literal or node.type in ("unary_expression", "array", "array_expression")
    return is_whole and not names_in(walk(node))


def call_of(node: Node) -> tuple[str, Node | None, list[Node]]:
    """A call's short name, its receiver and its arguments. The name is empty for anything else."""
    callee = node.child_by_field_name("function") or node.child_by_field_name("name")
    given = node.child_by_field_name("arguments")
    if callee is None or given is None:
        return "", None, []
    receiver = node.child_by_field_name("object")
    if len(pieces := parts(callee)) > 1:
        receiver, callee = pieces[0], pieces[-1]
    return text_of(callee), receiver, parts(given)


def sign_of(node: Node) -> str:
    sign = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return text_of(sign) if sign else ""
