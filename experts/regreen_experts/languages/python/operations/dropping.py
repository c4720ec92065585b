"""Takes out the code that uses a name which is gone."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.operations.imports import (
    item_of,
    without_import,
    without_statement,
)
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of, statement_of
from regreen_experts.languages.shared.operations.lists import (
    line_break,
    relisted,
    span_of,
    without_item,
    without_lines,
)
from regreen_experts.languages.shared.operations.records import Use
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import ancestors, parts, walk

_LISTS = ("argument_list", "list", "tuple", "set", "dictionary")
_MOST_LINES, _MOST_USES = 8, 4
"""More than that is no remnant."""
_Drop = Callable[[Codebase, str, Node], list[Edit]]


def unlisted(code: Codebase, use: Use) -> list[Edit]:
    """For an entry of an import or of `__all__`."""
    string = use.node.parent or use.node
    if use.role == "import":
        return [without_import(code, use.file, item_of(use.node))]
    is_listed = use.role == "string" and string.parent and string.parent.type in ("list", "tuple")
    return list(_entry(code, use.file, string)) if is_listed else []


def without_uses(code: Codebase, uses: Sequence[Use]) -> Iterator[tuple[list[Edit], bool]]:
    """Each way, and whether all that it takes out are values which nothing reads.

    Otherwise first only the argument, item or condition that holds each use, then its statement.
    """
    ways = (_dead, _part, _unwrapped, _statement, _with_readers, _unguarded)
    for drop in ways if len(uses) <= _MOST_USES else ():
        found = [drop(code, use.file, use.node) for use in uses]
        edits = sorted(
            {edit for own in found for edit in own}, key=lambda e: (e.file, e.start, -e.end)
        )
        if all(found):
            outer = [e for at, e in enumerate(edits) if not any(_holds(o, e) for o in edits[:at])]
            yield outer, drop is _dead


def _dead(code: Codebase, file: str, node: Node) -> list[Edit]:
    """An assignment to a variable, and those that follow from it, if nothing else reads them."""
    return _assignment(code, file, node, _dead)


def _with_readers(code: Codebase, file: str, node: Node) -> list[Edit]:
    """An assignment to a variable, and the statements that read it."""
    return _assignment(code, file, node, _statement)


def _assignment(code: Codebase, file: str, node: Node, drop: _Drop) -> list[Edit]:
    statement, function = statement_of(node), around(node, ("function_definition",))
    found = re.match(r"(\w+)(: [^=]*)? = ", text_of(statement))
    if not (found and function):
        return []
    inside = [n for n in code.mentions(file, found[1]) if n.start_byte in range(*span_of(function))]
    others = [n for n in inside if code.is_bare(n) and statement_of(n) != statement]
    if any(own.start_byte < statement.start_byte for own in others):
        return []
    edits = [without_statement(code, file, statement)]
    for own in others:
        if not any(edit.start <= own.start_byte < edit.end for edit in edits):
            if not (more := drop(code, file, own)):
                return []
            edits += more
    return edits


def _unguarded(code: Codebase, file: str, node: Node) -> list[Edit]:
    """An `if` whose condition is gone, so that its block always runs."""
    statement, data = statement_of(node), code.data(file)
    block = statement.child_by_field_name("consequence")
    if statement.type != "if_statement" or block is None or node.end_byte > block.start_byte:
        return []
    # A string's own lines must not lose their margin.
    if any(own.type == "string" and "\n" in text_of(own) for own in walk(block)):
        return []
    inner, outer = (line_break(data, own.start_byte) for own in (block, statement))
    return [Edit(file, *span_of(statement), text_of(block).replace(inner, outer))]


def _holds(outer: Edit, inner: Edit) -> bool:
    return outer.file == inner.file and inner.start < outer.end


def _part(code: Codebase, file: str, node: Node) -> list[Edit]:
    statement = statement_of(node)
    for own in (node, *ancestors(node)):
        if own == statement or (parent := own.parent) is None:
            break
        if parent.type in _LISTS:
            return list(_entry(code, file, own))
        if parent.type == "boolean_operator":
            left, right = parts(parent)
            span = (
                (left.start_byte, right.start_byte)
                if own == left
                else (left.end_byte, right.end_byte)
            )
            return [Edit(file, *span, "")]
    return []


def _unwrapped(code: Codebase, file: str, node: Node) -> list[Edit]:
    """A helper that is gone may have become needless, so that its first variable will do."""
    called = node.parent if code.receiver(node) and node.parent else node
    call = called.parent if field_of(called) == "function" else None
    if call is None or statement_of(call).text == call.text:
        return []
    given = [own for own in parts(parts(call)[-1]) if own.type in ("identifier", "attribute")]
    return [Edit(file, *span_of(call), text_of(own)) for own in given[:1]]


def _entry(code: Codebase, file: str, item: Node) -> Iterator[Edit]:
    whole, data = item.parent or item, code.data(file)
    if len(items := parts(whole)) > 1:
        yield without_item(file, data, items, item)
    else:
        yield from relisted(file, data, [span_of(item)], [], whole.start_byte + 1)


def _statement(code: Codebase, file: str, node: Node) -> list[Edit]:
    clause = next((n for n in (node, *ancestors(node)) if field_of(n) == "alternative"), None)
    statement = statement_of(node)
    is_branch = clause is not None and clause.parent == statement
    own = clause if clause and is_branch else statement
    if own.end_point[0] - own.start_point[0] >= _MOST_LINES or own.type == "return_statement":
        return []
    if is_branch or own.type == "decorator":
        return [without_lines(file, code.data(file), *span_of(own))]
    # A block that held nothing else goes with it.
    block = own.parent or own
    if block.type == "block" and len(parts(block)) == 1 and block.parent:
        is_plain = (
            block.parent.type in ("if_statement", "for_statement") and len(parts(block.parent)) <= 3
        )
        if is_plain and parts(block.parent)[-1] == block:
            own = block.parent
    return [without_statement(code, file, own)]
