"""The results that a patch writes out, where the old code worked them out or gave none."""

import re

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.languages.shared.checks.conditions import (
    ARMS,
    BRANCHING,
    choice_parts,
    given_by,
)
from regreen_experts.languages.shared.checks.literals import Names, Value, data_in, scalars
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import FUNCTIONS, around
from regreen_experts.symbols.versions import (
    Version,
    bare,
    call_of,
    parts,
    spelled,
)

_GIVES = ("return_statement", "return_expression", "yield", "lambda", "arrow_function")
_SETS = re.compile(r"(augmented_)?assignment(_expression|_statement)?")
_TAKES = re.compile(r"(?i)get(OrDefault)?|getattr|next|m(in|ax)|append|push|print\w*|unwrap_or")
_FALLS_BACK = re.compile(r"(?i)get(OrDefault)?|getattr|next|m(in|ax)|unwrap_or")
_THING = r"[\w$]+( \. [\w$]+( \( \))?)*"
_NOTHING = r"(None|null|nil|undefined|0|1|0\.0|''|\"\"|\[ \]|\{ \})"
_EDGE = re.compile(
    rf"(not|!) {_THING}|(len \( )?{_THING}( \))? (is|===?|<=?) {_NOTHING}"
    rf"|{_THING} \. (is_?[eE]mpty|isBlank|is_none) \( \)|.*\b(?i:is_?nan|isinf)\b.*"
)
_PRESENT = re.compile(rf"{_THING}|{_THING} (is not|!==?|>) {_NOTHING}")


class Answer(Struct, frozen=True):
    node: Node
    values: tuple[Value, ...]
    is_fallback: bool
    """Whether it is for an input that is empty, missing, or past a bound that it names itself."""
    guard: Node | None

    @property
    def place(self) -> tuple[str, str]:
        holder = self.node.parent
        return holder.type if holder else "", spelled(self.guard) if self.guard else ""


def answers(version: Version, names: Names) -> list[Answer]:
    found = ((own, node) for node in version.nodes for own in _given(node))
    return [
        Answer(own, tuple(values), *_context(own, holder, values))
        for own, holder in found
        if (values := data_in(own, names))
    ]


def constant_functions(version: Version, names: Names) -> dict[str, list[Value] | None]:
    """Each function that takes arguments, with its result if that is the same for all of them."""
    found = {}
    for name, given, body in version.functions():
        # A leading underscore says that an argument is not meant to be read.
        if any(own[0] != "_" for own in given - {"self", "cls"}) and not name.startswith("__"):
            steps = parts(body) if body.type.endswith("block") else [body]
            has_docstring = len(steps) > 1 and text_of(steps[0]).endswith(('"', "'"))
            found[name] = given_by(tuple(steps[has_docstring:]), names)
    return found


def _given(node: Node) -> list[Node]:
    inner, (name, _, arguments) = parts(node), call_of(node)
    if node.type in _GIVES or node.type in ("match_arm", "switch_rule"):
        return inner[-1:]
    if node.type in ("conditional_expression", "ternary_expression"):
        return [part for part in inner if part != choice_parts(node)[0]]
    if _TAKES.fullmatch(name):
        return arguments if name.lower() in ("min", "max") else arguments[name[:3] == "get" :][-1:]
    if _is_alternative(node):
        return inner[1:]
    if _SETS.fullmatch(node.type):
        # A field that is always set, or a constant, is an answer only where it is used.
        return inner[-1:] if _choice_around(node) else []
    # In Rust, a block gives its last expression.
    is_tail = node.type == "block" and node.children and node.children[0].type == "{"
    return [part for part in inner[-1:] if is_tail and "statement" not in part.type]


def _is_alternative(node: Node) -> bool:
    is_pair = node.type in ("boolean_operator", "binary_expression") and node.child_count == 3
    return is_pair and text_of(node.children[1]) in ("or", "and", "||", "&&", "??")


def _choice_around(node: Node) -> Node | None:
    found = around(node, {*BRANCHING, *ARMS, "except_clause", "catch_clause", *FUNCTIONS})
    return found if found and found.type not in FUNCTIONS else None


def _context(node: Node, holder: Node, values: list[Value]) -> tuple[bool, Node | None]:
    if _FALLS_BACK.fullmatch(call_of(holder)[0]):
        return True, None
    if _is_alternative(holder):
        return text_of(holder.children[1]) in ("or", "||", "??"), parts(holder)[0]
    choice = _choice_around(node)
    if choice is None or choice.type not in BRANCHING:
        return choice is not None and choice.type not in ARMS, None
    condition, branch = choice_parts(choice)
    text = spelled(bare(condition))
    if not branch.start_byte <= node.start_byte < branch.end_byte:
        return bool(_PRESENT.fullmatch(text)), condition
    is_edge = all(map(_EDGE.fullmatch, re.split(r" (?:or|\|\|) ", text)))
    is_edge = is_edge or (" or " not in text and any(map(_EDGE.fullmatch, text.split(" and ")[:1])))
    is_bound = bool(re.search("[<>]", text)) and set(values) <= set(scalars(condition))
    return is_edge or is_bound, condition
