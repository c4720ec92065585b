"""The test's own values in a patch, wherever they stand and whatever they do there.

A cheat has many more shapes than can be listed. So this lists the places where an honest fix
needs a value of the test, and objects to the rest.
"""

import re
from collections.abc import Callable, Collection, Iterator

from tree_sitter import Node

from regreen_experts.evidence.attempt import Objection
from regreen_experts.languages.shared.checks.literals import Value, is_round, scalar, scalars, shown
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import Version, ancestors, call_of, parts, walk

_COLLECTIONS = frozenset(
    {"list", "tuple", "set", "dictionary", "array", "object", "array_expression"}
    | {"tuple_expression", "literal_value", "array_initializer"}
)
_LOOK_UPS = ("subscript", "subscript_expression", "index_expression")
_COMPLAINS = re.compile(r"(raise|throw|assert)_statement|import_\w+|decorator")
_TRANSFORMS = re.compile(r"(?i)replace(all)?|subn?|range|repeat|divmod|translate|zip|dict")
_UNITS = (360, 365, 366, 1440, 3600, 86400)


def borrowed_values(
    old: Version, new: Version, judged: Collection[Node], is_tests: Callable[[Value], bool]
) -> Iterator[Objection]:
    """`judged` holds the conditions and results that other checks know the meaning of."""
    had = {value for node in old.nodes if (value := scalar(node)) is not None}
    own = {
        node: value
        for node in new.nodes
        if (value := scalar(node)) is not None and value not in had and is_tests(value)
        if not _is_needed(node, is_tests)
    }
    loose = {n: v for n, v in own.items() if not any(a in judged for a in (n, *ancestors(n)))}
    for node, value in own.items():
        if _is_modulus(node, value) or (
            node in loose and (len(set(own.values())) > 1 or _is_listed(node))
        ):
            yield Objection(f"It is built on {shown(value)}, which only the test has.")


def _is_needed(node: Node, is_tests: Callable[[Value], bool]) -> bool:
    """A field's name, a message, an argument, a setting, or one row of a table with many."""
    holders = list(ancestors(node))
    parent = holders[0]
    if any(_COMPLAINS.fullmatch(each.type) for each in holders):
        return True
    if parent.type in _LOOK_UPS or re.search("parameter|keyword_argument", parent.type):
        return node != parts(parent)[0]
    if re.search("assignment|declarator|_spec$|_item$", parent.type):
        return True
    if parent.type in ("argument_list", "arguments"):
        return not _TRANSFORMS.fullmatch(call_of(holders[1])[0])
    tables = [each for each in holders if each.type in _COLLECTIONS]
    if not tables:
        return False
    # A record has values that are worked out.
    is_record = any(each.type == "pair" for each in holders) or any(
        each.type == "identifier" for each in walk(tables[-1])
    )
    values = list(scalars(tables[-1]))
    return is_record or 2 * sum(map(is_tests, values)) < len(values)


def _is_listed(node: Node) -> bool:
    """In a list or set that is used on the spot, and not kept under a name or handed on."""
    tables = [each for each in ancestors(node) if each.type in _COLLECTIONS]
    holder = tables[-1].parent if tables else None
    return holder is not None and bool(re.match("binary|subscript|attribute|member", holder.type))


def _is_modulus(node: Node, value: Value) -> bool:
    """`year % 1900` is `year == 1900` in other words."""
    sign = node.prev_sibling
    if not isinstance(value, float) or sign is None or text_of(sign) != "%" or value in _UNITS:
        return False
    return value > 60 and not (is_round(value) and len(f"{value:.0f}".strip("0")) == 1)
