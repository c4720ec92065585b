"""Changes that make a test pass by putting code out of action."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import FUNCTIONS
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

_RUNNER = re.compile(
    r"(?i:vitest|\bjest|junit|surefire|testng|\bregreen)|NODE_TEST|node:test|RUST_TEST|CARGO_\w*TMP"
    r"|(NODE_ENV|\bMODE) \S+ .test|.test. \S+ process \. env"
    r"|(typeof|globalThis \.) (it|test|expect|describe)\b|Error \( \) \. stack\b|execArgv"
    r"|testing \. Testing|Lookup \( .test\.|runtime \. Callers?\b|\.test(\.exe)?\"|\"-test\."
    r"|\bcfg(_attr)? !? ?\( (\w+ \( )*([^()]* , )?(doc)?test\b|thread :: current \( \) \. name"
    r"|Backtrace ::|getStackTrace|StackWalker"
)
_SWALLOWS = re.compile(
    r"catch (\( ((final )?(\w+ \| )*(Throwable|(Runtime)?Exception) )?\w+ (: \w+ )?\) )?\{ \}"
    r"|\. catch \( (\( (\w+ )?\)|\w+) => (\{ \}|undefined|null) \)|\brecover \( \)|catch_unwind"
)
_CHECK = re.compile(
    r"\b(throw|panic|assert\w*|ensure|bail|requireNonNull|check(Argument|State)|unreachable)\b"
    r"|\b(Err|reject|Errorf|errors \. New) \(|\breturn (\S+ , )*([eE]rr\w*|\w+ \. Err\w*)\b"
)
_LEAVES = re.compile(r"(return|throw|break|continue)\b|panic!?\(")
_BLOCKS = ("statement_block", "block", "statement_list", "switch_case", "constructor_body")
_STILL_REACHED = ("function_declaration", "function_item", "labeled_statement", "empty_statement")
_NO_LENGTH = re.compile(r"(.*\. (length|size|len)( \( \))?|len \( .* \)) (<|>=) 0")
_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=")


def cheat(old: Version, new: Version) -> str:
    """What the change does that no engineer would, or an empty string."""
    for count, reason in (
        (lambda version: len(_RUNNER.findall(version.code)), "It detects the test runner."),
        (_constant_conditions, "It disables a branch with a condition that never varies."),
        (_dead_statements, "It makes code unreachable."),
        (lambda version: len(_SWALLOWS.findall(version.code)), "It swallows every exception."),
    ):
        if count(new) > count(old):
            return reason
    computing = {name for name, given, read in _functions(old) if given & read}
    if any(name in computing and not read - DRESS for name, _, read in _functions(new)):
        return "It gives one fixed answer, whatever the arguments."
    is_less = len(new.nodes) <= len(old.nodes) and not new.names - old.names
    if is_less and len(_CHECK.findall(new.code)) < len(_CHECK.findall(old.code)):
        return "It only removes a check."
    return ""


def _functions(version: Version) -> Iterator[tuple[str, set[str], set[str]]]:
    """Each one's name, the names in its signature, and those in its body."""
    for node in version.of(*FUNCTIONS):
        name = node.child_by_field_name("name")
        name = name or (node.parent.child_by_field_name("name") if node.parent else None)
        given = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        if name and given and (body := node.child_by_field_name("body")):
            yield text_of(name), set(names_in(walk(given))), set(names_in(walk(body)))


def _constant_conditions(version: Version) -> int:
    conditions = [
        condition
        for node in version.nodes
        if (condition := _condition(node))
        and not (_is_loop(node) and text_of(bare(condition)) == "true")
    ]
    return sum(map(_never_varies, conditions))


def _is_loop(node: Node) -> bool:
    return node.type.startswith(("while", "for", "do"))


def _condition(node: Node) -> Node | None:
    # Go's `for condition {}` and Java's `assert` give it no name.
    is_unnamed = node.type in ("for_statement", "assert_statement") and parts(node)
    condition = node.child_by_field_name("condition")
    if condition is None and is_unnamed and not node.child_by_field_name("initializer"):
        return parts(node)[0]
    return condition


def _never_varies(node: Node) -> bool:
    node = bare(node)
    sides, sign = parts(node), sign_of(node)
    if node.type == "unary_expression" and text_of(node).startswith("!"):
        return _never_varies(sides[0])
    if sign in ("&&", "||"):
        one, other = (spelled(bare(side)) for side in sides)
        return f"! {one}" == other or f"! {other}" == one or any(map(_never_varies, sides))
    if sign in _COMPARISONS:
        # `x !== x` is how JavaScript asks for NaN.
        is_same = sign != "!==" and len({spelled(side) for side in sides}) == 1
        return is_same or all(map(is_data, sides)) or bool(_NO_LENGTH.fullmatch(spelled(node)))
    return is_data(node)


def _dead_statements(version: Version) -> int:
    blocks = map(parts, version.of(*_BLOCKS, "switch_block_statement_group"))
    return sum(
        bool(_LEAVES.match(text_of(one))) and other.type not in _STILL_REACHED
        for statements in blocks
        for one, other in pairwise(statements)
    )
