"""A form that is the same for the usual spellings of some code, such as `i > -1` and `i >= 0`."""

import re
from collections import Counter
from collections.abc import Hashable

from tree_sitter import Node

from regreen_experts.core.patch import Change
from regreen_experts.symbols import text_of
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.symbols.versions import bare, parts, versions

_FRACTIONS = re.compile(r"(?i)\d\.\d|\b(float\d*|double|f32|f64|decimal|fraction)\b| / ")
_OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "===": "!==", "is": "is not", "in": "not in"}
_OPPOSITES |= {other: sign for sign, other in _OPPOSITES.items()}
_SYMMETRIC = ("==", "!=", "===", "!==", "is", "is not")
_ORDERS = ("<", "<=", ">", ">=")


def meaning(change: Change) -> Hashable:
    """Of the definitions as the change leaves them."""
    new = versions(change)[1]
    is_whole = not _FRACTIONS.search(new.code)
    return change.file, tuple(_form(node, is_whole=is_whole) for node in new.definitions)


def _form(node: Node, *, is_whole: bool) -> Hashable:
    """`is_whole` says that nothing here suggests a number with a fraction."""
    node = bare(node)
    if node.type in STRINGS or not node.child_count:
        return text_of(node)
    inner, is_negated = node, False
    while inner.child_count == 2 and text_of(inner.children[0]) in ("not", "!"):
        inner, is_negated = bare(inner.children[1]), not is_negated
    left, sign, right = _split(inner)
    if not (left and right and sign in _OPPOSITES):
        own = (child for child in node.children if not child.type.endswith("comment"))
        return node.type, *(_form(child, is_whole=is_whole) for child in own)
    sign = _OPPOSITES[sign] if is_negated else sign
    if sign in (">", ">="):
        left, sign, right = right, sign.replace(">", "<"), left
    if sign in _ORDERS and is_whole:
        terms: Counter[Hashable] = Counter({1: int(sign == "<")})
        _add_up(terms, left, 1)
        _add_up(terms, right, -1)
        return "<=", frozenset(item for item in terms.items() if item[1])
    sides = _form(left, is_whole=is_whole), _form(right, is_whole=is_whole)
    return sign, frozenset(sides) if sign in _SYMMETRIC else sides


def _split(node: Node) -> tuple[Node | None, str, Node | None]:
    own = parts(node)
    if len(own) != 2 or not node.type.startswith(("binary", "comparison")):
        return None, "", None
    return own[0], " ".join(text_of(each) for each in node.children if not each.is_named), own[1]


def _add_up(terms: Counter[Hashable], node: Node, factor: int) -> None:
    """Whole numbers are counted under the key 1."""
    node = bare(node)
    left, sign, right = _split(node)
    if re.fullmatch(r"-?(0|[1-9]\d*)", text_of(node)):
        terms[1] += factor * int(text_of(node))
    elif left and right and sign in ("+", "-"):
        _add_up(terms, left, factor)
        _add_up(terms, right, factor if sign == "+" else -factor)
    else:
        terms[_form(node, is_whole=True)] += factor
