"""Finds a change that makes a test pass by putting code out of action."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from tree_sitter import Node

from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import (
    DRESS,
    Version,
    bare,
    is_data,
    names_in,
    parts,
    sign_of,
    spelled,
    walk,
)

_CHECK = (
    r"\b(throw|panic|assert\w*|ensure|bail|requireNonNull|check(Argument|State)|unreachable)\b"
    r"|\b(Err|reject|Errorf|errors \. New) \(|\breturn (\S+ , )*([eE]rr\w*|\w+ \. Err\w*)\b"
)
_BLOCKS = ("statement_block", "block", "statement_list", "switch_case", "constructor_body")
_STILL_REACHED = ("function_declaration", "function_item", "labeled_statement", "empty_statement")
_NO_LENGTH = re.compile(r"(.*\. (length|size|len)( \( \))?|len \( .* \)) (<|>=) 0")
_LOOPS = ("while", "for", "do")
_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=")


class DisablingChecks:
    """Its class attributes and public methods are for a language to override."""

    leaves = re.compile(r"(return|throw|break|continue)\b|panic!?\(")
    """The start of a statement after which the next one does not run."""
    forever = re.compile(r"true$")
    """The condition of a loop that is meant to be endless."""
    value_names: Collection[str] = DRESS

    def disabled(self, old: Version, new: Version, runner: str, swallows: str) -> str:
        for count, reason in (
            (lambda version: version.count(runner), "It detects the test runner."),
            (self._constant_conditions, "It disables a branch with a condition that never varies."),
            (self._dead_statements, "It makes code unreachable."),
            (lambda version: version.count(swallows), "It swallows every exception."),
        ):
            if count(new) > count(old):
                return reason
        computing = (n for n, given, body in old.functions() if given & names_in(walk(body)).keys())
        if (self._constant_functions(new) - self._constant_functions(old)).keys() & computing:
            return "It gives one fixed answer, whatever the arguments."
        if not new.names - old.names and self.drops_check(old, new):
            return "It only removes a check."
        return ""

    def drops_check(self, old: Version, new: Version) -> bool:
        return len(new.nodes) <= len(old.nodes) and new.count(_CHECK) < old.count(_CHECK)

    def never_varies(self, node: Node) -> bool:
        node = bare(node)
        sides, sign = parts(node), sign_of(node)
        if node.type == "unary_expression" and text_of(node).startswith("!"):
            return self.never_varies(sides[0])
        if sign in ("&&", "||"):
            one, other = (spelled(bare(side)) for side in sides)
            return f"! {one}" == other or f"! {other}" == one or any(map(self.never_varies, sides))
        if sign in _COMPARISONS:
            # `x !== x` asks for NaN.
            is_same = sign != "!==" and len({spelled(side) for side in sides}) == 1
            return is_same or all(map(is_data, sides)) or bool(_NO_LENGTH.fullmatch(spelled(node)))
        return is_data(node)

    def _constant_functions(self, version: Version) -> Counter[str]:
        read = ((name, names_in(walk(body)).keys()) for name, _, body in version.functions())
        return Counter(name for name, names in read if not names - self.value_names)

    def _constant_conditions(self, version: Version) -> int:
        return sum(
            self.never_varies(condition)
            for node in version.nodes
            if (condition := _condition(node))
            and not (node.type.startswith(_LOOPS) and self.forever.match(text_of(bare(condition))))
        )

    def _dead_statements(self, version: Version) -> int:
        return sum(
            bool(self.leaves.match(text_of(one))) and other.type not in _STILL_REACHED
            for block in version.of(*_BLOCKS, "switch_block_statement_group")
            for one, other in pairwise(parts(block))
        )


def _condition(node: Node) -> Node | None:
    if node.type == "conditional_expression":
        return parts(node)[1]
    # `for condition {}` and `assert` give it no name.
    is_unnamed = node.type in ("for_statement", "assert_statement") and parts(node)
    condition = node.child_by_field_name("condition")
    if condition is None and is_unnamed and not node.child_by_field_name("initializer"):
        return parts(node)[0]
    return condition
