"""The edits that would mend a mistyped token, in any language."""

from collections.abc import Collection, Iterator

from tree_sitter import Node, Tree

from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.core.sources import split_lines
from regreen_experts.core.spelling import MISTAKEN, is_typo
from regreen_experts.core.words import clip
from regreen_experts.evidence.cause import Slip
from regreen_experts.symbols import parse, text_of
from regreen_experts.symbols.languages import language_for

_LIKELIEST = [
    frozenset(pair.split())
    for pair in (
        *("== !=", "=== !==", "and or", "&& ||", "+ -", "+= -=", "< <=", "> >="),
        *("True False", "true false", "0 1", "min max", "any all"),
    )
]
_NEGATIONS = {"not": "not ", "!": "!"}
_JOINS = ("and", "or", "&&", "||")
_NOT_CODE = ("comment", "type", "type_annotation", "type_arguments", "type_parameters")
_LIKELY, _UNLIKELY = 0.6, 0.008
Rewrite = tuple[int, int, str, float]
"""A span, its new text, and how likely that is."""


def slip_edits(
    file: str, text: str, lines: Collection[int], unknown: Collection[str] = ()
) -> Iterator[tuple[Node, Slip]]:
    """For these lines, each with its node. `unknown` are the names that an error complains of."""
    tree, data = parse(language_for(file), text), text.encode()
    names = {text_of(node) for node in _nodes(tree.root_node, None)} if unknown else set()
    for node in _nodes(tree.root_node, lines):
        rewrites = [*_other_words(tree, node), *_negated(tree, node, data), *_other_end(node)]
        if text_of(node) in unknown:
            near = sorted(name for name in names if is_typo(name, text_of(node)))
            rewrites += [(node.start_byte, node.end_byte, name, _LIKELY) for name in near]
        for start, end, new, likelihood in rewrites:
            edit = Edit(file, start, end, new)
            line = node.start_point[0]
            was, now = (
                clip(split_lines(own)[line].strip(), 70)
                for own in (text, apply_edits(data, [edit]).decode())
            )
            yield node, Slip(edit, line + 1, f"Replace `{was}` with `{now}`", likelihood)


def _nodes(root: Node, lines: Collection[int] | None) -> Iterator[Node]:
    """Those that start on these lines; with None, all the names."""
    stack = [root]
    while stack:
        node = stack.pop()
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        if lines is None:
            yield from [node] if node.type.endswith("identifier") else []
        elif node.type in _NOT_CODE or node.is_extra or all(not first <= n <= last for n in lines):
            continue
        elif first in lines:
            yield node
        stack += reversed(node.children)


def _has_token(tree: Tree, word: str) -> bool:
    return tree.language.id_for_node_kind(word, False) is not None


def _is_operator(node: Node) -> bool:
    """Not the `*` of `*args`, the `=` of a keyword argument or the `in` of a loop."""
    parent = node.parent
    kinds = ("operator", "binary_expression", "assignment", "update_expression", "range_expression")
    return parent is not None and any(kind in parent.type for kind in kinds)


def _other_words(tree: Tree, node: Node) -> Iterator[Rewrite]:
    word = text_of(node)
    if node.child_count or node.type.endswith(("content", "fragment")):
        return
    if node.parent and node.parent.type == "is not":
        return
    if not (node.is_named or _is_operator(node) or word.isalpha()) or word in ("=", ":=", "in"):
        return
    for other in sorted({own for kind in MISTAKEN if word in kind for own in kind} - {word}):
        is_spelled = other.lstrip("-").isalnum() or "_" in other or _has_token(tree, other)
        is_known = node.is_named or _has_token(tree, other)
        if is_spelled and is_known and other not in ("=", ":="):
            likelihood = _LIKELY if {word, other} in _LIKELIEST else _UNLIKELY
            yield node.start_byte, node.end_byte, other, likelihood


def _negated(tree: Tree, node: Node, data: bytes) -> Iterator[Rewrite]:
    word, start, end, parent = text_of(node), node.start_byte, node.end_byte, node.parent
    if parent is None:
        return
    if word in _NEGATIONS and not node.child_count:
        if node.next_sibling or parent.type == "is not":
            yield start, end + (data[end : end + 1] == b" "), "", _LIKELY
    elif word in ("is", "in") and parent.type == "comparison_operator" and not node.is_named:
        yield start, end, "is not" if word == "is" else "not in", _LIKELY
    elif node.is_named and _is_condition(node) and not word.startswith(("not ", "!")):
        sign = next(own for token, own in _NEGATIONS.items() if _has_token(tree, token))
        if not any(part in node.type for part in ("comparison", "binary", "boolean", "parenthes")):
            yield start, start, sign, _LIKELY
        elif node.type == "parenthesized_expression" and sign == "not ":
            yield start, start, sign, _UNLIKELY


def _is_condition(node: Node) -> bool:
    """Whether only its truth counts."""
    parent = node.parent
    if parent is None:
        return False
    if parent.type == "parenthesized_expression":
        return _is_condition(parent)
    before, operator = node.prev_sibling, parent.child_by_field_name("operator")
    return (
        parent.child_by_field_name("condition") == node
        or (operator is not None and operator.type in _JOINS)
        or (before is not None and before.type in ("if", "assert"))
    )


def _other_end(node: Node) -> Iterator[Rewrite]:
    """`[:1]` for `[1:]`."""
    if node.type == "slice" and node.child_count == 2:
        first, second = map(text_of, node.children)
        yield node.start_byte, node.end_byte, second + first, _LIKELY / 2
