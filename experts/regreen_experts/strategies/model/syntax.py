"""What this rung needs to know of Python's syntax tree, for the user's code and a model's."""

import re
from difflib import SequenceMatcher

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.sources import split_lines
from regreen_experts.symbols import Language, language_of, leaves, parse, text_of
from regreen_experts.symbols.languages import LANGUAGES

PYTHON = next(language for language in LANGUAGES if language.name == "python")
IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


class Piece(Struct, frozen=True):
    """A definition or another statement in a reply."""

    name: str
    code: str
    is_function: bool
    owner: str
    """The class that the reply put it in."""
    label: str
    parses: bool
    is_member: bool = False
    """Whether its syntax is that of a member, though its class is left out."""


def language_in(file: str) -> Language:
    return language_of(file) or PYTHON


def tree(text: str) -> Node:
    return parse(PYTHON, text).root_node


def statements(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def bare(node: Node) -> Node:
    """A statement without the decorators or the wrapper around it."""
    if node.type == "expression_statement" and node.named_child_count == 1:
        return node.named_children[0]
    return node.child_by_field_name("definition") or node


def name_of(node: Node) -> str:
    """The name that a function, class or assignment defines, if any."""
    node = bare(node)
    if node.type in ("function_definition", "class_definition", "assignment"):
        name = node.child_by_field_name("name") or node.child_by_field_name("left")
        if name is not None and name.type == "identifier":
            return text_of(name)
    return ""


def body_of(node: Node) -> list[Node]:
    body = bare(node).child_by_field_name("body")
    return statements(body) if body else []


def docstring_of(node: Node) -> Node | None:
    body = statements(node) if node.type == "module" else body_of(node)
    return body[0] if body and bare(body[0]).type == "string" else None


def rows_of(node: Node) -> tuple[int, int]:
    """Its first row and the one after its last, counted from 0."""
    return node.start_point[0], node.end_point[0] + (node.end_point[1] > 0)


def with_comments(lines: list[str], row: int) -> int:
    """The row where the comments on a top-level statement begin. A file's header is not theirs."""
    while row > 0 and re.match(r"#(?!!|.*coding)", lines[row - 1]):
        row -= 1
    return row


def whole_lines(text: str, node: Node) -> str:
    return "".join(split_lines(text)[slice(*rows_of(node))])


def is_sound(text: str, node: Node) -> bool:
    """Whether a statement parses, and has its lines to itself."""
    after, body = node.next_sibling, bare(node).child_by_field_name("body")
    # What follows a function may be the part of it that tree-sitter gave up on.
    torn = after is not None and after.is_error and after.start_point[1] > node.start_point[1]
    empty = body is not None and not statements(body)
    starts_line = len(indent_of(whole_lines(text, node))) == node.start_point[1]
    return starts_line and not (node.has_error or torn or empty)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def names_in(text: str) -> set[str]:
    """The identifiers in some code, those inside f-strings included."""
    names, stack = set(), [tree(text)]
    while stack:
        node = stack.pop()
        stack += node.named_children
        if node.type == "identifier":
            names.add(text_of(node))
    return names


def likeness(one: str, other: str, language: Language = PYTHON) -> float:
    """From 0 to 1, by words and signs, whatever the layout, comments and docstrings."""
    first, second = _words(one, language), _words(other, language)
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _words(text: str, language: Language) -> list[str]:
    kept = (text_of(leaf) for leaf in leaves(parse(language, text).root_node))
    code = " ".join(word for word in kept if not word.endswith(('"""', "'''")))
    return re.findall(r"\w+|[^\w\s]", code)
