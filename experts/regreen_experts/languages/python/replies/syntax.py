"""Questions about Python's syntax tree, for the user's code and a model's."""

import re
from itertools import islice

from tree_sitter import Node

from regreen_experts.core.sources import split_lines
from regreen_experts.languages.python.syntax import PYTHON
from regreen_experts.languages.shared.replies.lines import indent_of, rows_of, statements
from regreen_experts.languages.shared.replies.reply import SYNTAX_ERROR, Unusable
from regreen_experts.symbols import parse, text_of
from regreen_experts.symbols.versions import walk

_TRYING_IT_OUT = re.compile(r"^(def test_|if __name__|print\(|assert )", re.M)


def tree(text: str) -> Node:
    return parse(PYTHON, text).root_node


def top_level(text: str) -> list[Node]:
    return statements(tree(text))


def parsed_reply(code: str) -> list[Node]:
    """The statements of a model's code. Raises Unusable if it does not parse."""
    if (root := tree(code)).has_error:
        raise Unusable(SYNTAX_ERROR)
    return statements(root)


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


def with_members(text: str) -> list[Node]:
    """Each top-level statement, followed by those in its body."""
    return [node for top in top_level(text) for node in (top, *body_of(top))]


def docstring_of(node: Node) -> Node | None:
    body = statements(node) if node.type == "module" else body_of(node)
    return body[0] if body and bare(body[0]).type == "string" else None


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


def names_in(text: str) -> set[str]:
    """The identifiers in some code, those inside f-strings included."""
    return {text_of(node) for node in walk(tree(text)) if node.type == "identifier"}


def without_examples(code: str) -> str:
    """Code up to where the model begins to try it out."""
    # Each try is a parse, and a model in a loop writes thousands of such lines.
    for found in islice(_TRYING_IT_OUT.finditer(code), 20):
        before = code[: found.start()]
        if re.search(r"\bdef ", before) and not tree(before).has_error:
            return before
    return code
