"""The places where code compares something with a value that is written out."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.languages.shared.checks.literals import Names, Value, data_in, shape
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import (
    CHOICES,
    Version,
    ancestors,
    bare,
    call_of,
    parts,
    sign_of,
    spelled,
)

BRANCHING = (*CHOICES, "elif_clause", "conditional_expression")
ARMS = (
    "switch_case",
    "expression_case",
    "match_arm",
    "switch_rule",
    "case_clause",
    "switch_block_statement_group",
)
_LIMITS = {"<", "<=", ">", ">="}
_SAME, _OTHER = {"==", "===", "in", "is"}, {"!=", "!==", "not in", "is not"}
_MATCHER = re.compile(
    r"(?i)(starts|ends)_?with|has(prefix|suffix)?|includes|contains(_?key)?|(full)?match(es|string)?"
    r"|search|test|(deep)?equals?(ignorecase|fold)?|eq\w*|__eq__|is|r?find|count|indexof"
    r"|compareto|localecompare|isclose|fnmatch"
)
_SWITCH = re.compile(r"\w*(switch|match)_(statement|expression)")
_JOINTS = ("boolean_operator", "parenthesized_expression", "not_operator", "unary_expression")
_STATEMENTS = re.compile(
    r"block|statement_(block|list)|(expression|return|break|continue|yield)_statement"
    r"|return_expression|expression_list"
)


class Condition(Struct, frozen=True):
    node: Node
    subject: str
    values: tuple[Value, ...]
    pins: bool = True
    """Whether it picks out these very values. Otherwise they are a limit."""
    branch: tuple[Node, ...] = ()
    """What runs for those values, if that is plain to see."""

    @property
    def place(self) -> str:
        return shape(self.node)


def conditions(version: Version, names: Names) -> list[Condition]:
    found = [each for node in version.nodes for each in _at(node, names)]
    return found + list(_narrow_ranges(found))


def given_by(branch: tuple[Node, ...], names: Names) -> list[Value] | None:
    """The values, if the branch does nothing but give or set some that are written out."""
    values: list[Value] = []
    for node in branch:
        if _STATEMENTS.fullmatch(node.type):
            own = given_by(tuple(parts(node)), names) if parts(node) else []
        elif node.type.startswith("assignment"):
            own = data_in(parts(node)[-1], names)
        else:
            own = None if re.match("raise|throw", node.type) else data_in(node, names)
        if own is None:
            return None
        values += own
    return values if branch else None


def choice_parts(choice: Node) -> tuple[Node, Node]:
    """The condition of an `if`, and what runs when it holds."""
    first, second, *_ = (*parts(choice), choice, choice)
    if choice.type == "conditional_expression":
        return second, first
    condition, branch = map(choice.child_by_field_name, ("condition", "consequence"))
    return condition or first, branch or second


def _at(node: Node, names: Names) -> Iterator[Condition]:
    if node.type in ARMS and parts(node):
        label, *body = parts(node)
        if values := data_in(label, names):
            # In code with a syntax error an arm may stand in no switch.
            switch = next((own for own in ancestors(node) if _SWITCH.match(own.type)), node)
            subject = spelled(bare(parts(switch)[0]))
            yield Condition(label, subject, tuple(values), True, tuple(body))
        return
    name, receiver, given = call_of(node)
    signs = {sign_of(node)}
    if node.type == "comparison_operator":
        signs = {text_of(child) for child in node.children if not child.is_named}
    if _MATCHER.fullmatch(name):
        sides, signs = [*filter(None, [receiver]), *given], {"=="}
    elif signs & (_LIMITS | _SAME | _OTHER):
        sides = parts(node)
    else:
        return
    data = [data_in(side, names) for side in sides]
    subject = " ".join(spelled(s) for s, own in zip(sides, data, strict=True) if own is None)
    if subject and (found := tuple(value for own in data for value in own or ())):
        branch = () if signs & _OTHER else _branch(node)
        yield Condition(node, subject, found, not signs & _LIMITS, branch)


def whole_condition(node: Node) -> Node:
    while node.parent and (node.parent.type in _JOINTS or sign_of(node.parent) in ("&&", "||")):
        node = node.parent
    return node


def _branch(node: Node) -> tuple[Node, ...]:
    node = whole_condition(node)
    choice = node.parent
    if choice is None or choice.type not in BRANCHING:
        return ()
    condition, branch = choice_parts(choice)
    return (branch,) if condition == node else ()


def _narrow_ranges(found: list[Condition]) -> Iterator[Condition]:
    """`249 < amount < 251` is `amount == 250` in other words."""
    limits: dict[tuple[Node, str], list[Condition]] = defaultdict(list)
    for each in (each for each in found if not each.pins):
        limits[whole_condition(each.node), each.subject].append(each)
    for (node, subject), own in limits.items():
        ends = [value for each in own for value in each.values if isinstance(value, float)]
        is_either = re.search(r" (or|\|\|) ", spelled(node))
        if len(ends) == 2 and abs(ends[0] - ends[1]) <= 2 and not is_either:
            yield Condition(node, subject, (sum(ends) / 2,), True, own[0].branch)
