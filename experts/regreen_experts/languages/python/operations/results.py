"""Carries a result's new shape to the code that takes it apart."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.python.names.scopes import within
from regreen_experts.languages.python.operations.calls import decorators, is_property
from regreen_experts.languages.python.operations.shapes import Label, Shape, relabelled, shape_of
from regreen_experts.languages.python.syntax import COMPREHENSIONS
from regreen_experts.languages.shared.operations.codebase import field_of
from regreen_experts.languages.shared.operations.difference import Difference, Pair
from regreen_experts.languages.shared.operations.lists import line_break, relisted, span_of
from regreen_experts.languages.shared.operations.records import Use
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts

_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
_LOOPS = ("for_statement", "for_in_clause")


def changed_results(difference: Difference) -> Iterator[Operation]:
    for pair in difference.pairs:
        if pair.new.kind != "function" or not pair.is_sure:
            continue
        if is_property(pair.old) != is_property(pair.new):
            yield _property(difference, pair)
        if pair.old.node.text == pair.new.node.text:
            continue
        old, new = shape_of(difference.old, pair.old), shape_of(difference.new, pair.new)
        if old and new and (found := relabelled(old, new)):
            was, labels = found
            is_same = was.kind == new.kind and len(was.parts) == len(new.parts)
            is_same &= all(a == b for a, b in labels.items())
            # A key or a field with a new name is a rename.
            if not is_same and not (was.kind == new.kind != "tuple"):
                yield _Result(difference, pair, was, new, labels).operation(old)


def _property(difference: Difference, pair: Pair) -> Operation:
    code, is_now, leftovers = difference.new, is_property(pair.new), []
    for use in uses_of(code, pair.new):
        call, end = code.call_at(use.file, use.node, pair.new), use.node.end_byte
        if use.role != "member" or bool(call) != is_now or (call and call.arguments):
            continue
        if is_now or not difference.is_written(use.file, use.node):
            edit = (
                Edit(use.file, end, call.node.end_byte, "")
                if call
                else Edit(use.file, end, end, "()")
            )
            leftovers.append(code.leftover(use.file, use.node, [edit], use.is_sure))
    return Operation(
        f"made `{pair.new.title}` a {'property' if is_now else 'method'}",
        "still call it" if is_now else "still read it with no call",
        (pair.new.name,),
        tuple(leftovers),
        f"{'Read' if is_now else 'Call'} `{pair.new.name}`",
        types=(pair.new.owner,),
    )


class _Result:
    def __init__(
        self, difference: Difference, pair: Pair, old: Shape, new: Shape, labels: dict[Label, Label]
    ) -> None:
        self._difference, self._code, self._function = difference, difference.new, pair.new
        self._old, self._new, self._labels = old, new, labels
        self._results = [
            (use, call.node.parent)
            for use in uses_of(self._code, pair.new)
            if (call := self._code.call_at(use.file, use.node, pair.new)) and call.node.parent
        ]

    def operation(self, written: Shape) -> Operation:
        name, old, new = self._function.title, self._old, self._new
        former = f" in place of {old.title}" if written == old and old.title != new.title else ""
        result = f"items that are each {new.title}" if new.is_many else new.title
        is_reordered = old.title == new.title
        return Operation(
            f"reordered the result of `{name}`"
            if is_reordered
            else f"made `{name}` return {result}{former}",
            "still expect the old shape",
            (new.name,) * bool(new.name),
            tuple(each for use, node in self._results for each in self._result(use, node)),
            f"Follow the new result of `{name}`",
        )

    def _result(self, use: Use, node: Node) -> Iterator[Leftover]:
        while node.parent and node.parent.type in ("await", "parenthesized_expression"):
            node = node.parent
        if not self._new.is_many:
            yield from self._value(use, node)
            return
        for own in self._holding(use, node):
            parent = own.parent or own
            if parent.type in _LOOPS and field_of(own) == "right":
                yield from self._bound(use, parts(parent)[0], None)
            elif parent.type == "as_pattern" and "contextmanager" in decorators(
                self._function.node
            ):
                yield from self._bound(use, parts(parts(parent)[-1])[0], None)
            elif parent.type == "subscript" and parts(parent)[-1].type != "slice":
                yield from self._value(use, parent)

    def _holding(self, use: Use, node: Node) -> list[Node]:
        """The expression, or the uses of the variable to which it is assigned."""
        is_assigned = node.parent and node.parent.type == "assignment" and field_of(node) == "right"
        target = parts(node.parent)[0] if is_assigned and node.parent else None
        return (
            self._reads(use.file, target) or []
            if target and target.type == "identifier"
            else [node]
        )

    def _reads(self, file: str, variable: Node) -> list[Node] | None:
        """None if something else binds it too."""
        code, name = self._code, text_of(variable)
        scope = around(variable, ("function_definition", *COMPREHENSIONS)) or code.root(file)
        own = [
            n
            for n in code.mentions(file, name)
            if scope.start_byte <= n.start_byte < scope.end_byte
        ]
        own = [
            node
            for node in own
            if node != variable
            and (code.is_bare(node) or (node.parent and "parameter" in node.parent.type))
        ]
        return None if any(map(_binds, own)) else own

    def _value(self, use: Use, node: Node) -> Iterator[Leftover]:
        parent = node.parent or node
        if parent.type == "assignment" and field_of(node) == "right":
            yield from self._bound(use, parts(parent)[0], node)
        elif parent.type != "expression_statement":
            yield from self._read(use, node)

    def _bound(self, use: Use, target: Node, value: Node | None) -> Iterator[Leftover]:
        if target.type in (*_PATTERNS, "tuple", "list"):
            if self._old.kind == "tuple" and len(parts(target)) == len(self._old.parts):
                yield from self._unpacked(use, target, value)
        elif self._old.kind == "value":
            reads = self._reads(use.file, target) or []
            if value and not any(self._difference.is_written(use.file, n) for n in reads):
                yield from self._read(use, value)
        elif target.type == "identifier":
            for node in self._reads(use.file, target) or ():
                yield from self._value(use, node) if _is_unpacked(node) else self._read(use, node)

    def _read(self, use: Use, node: Node) -> Iterator[Leftover]:
        """Where one part of the result is taken."""
        old, new, file, parent = self._old, self._new, use.file, node.parent or node
        key = text_of(parts(parent)[-1]) if parts(parent)[0] == node else ""
        label: Label | None = None
        if old.kind == "value":
            label, parent = 0, node
        elif old.kind == "record" and parent.type == "attribute":
            label = key
        elif old.kind == "tuple" and parent.type == "subscript" and re.fullmatch(r"-?\d+", key):
            label = int(key) % len(old.parts)
        elif old.kind == "mapping" and parent.type == "subscript":
            label = key[1:-1]
        elif (
            old.kind == "mapping"
            and key == "get"
            and (call := parent.parent)
            and call.type == "call"
        ):
            label, parent = next((text_of(n)[1:-1] for n in parts(parts(call)[-1])), ""), call
        if label not in old.parts or label is None:
            return
        now = self._labels.get(label)
        # If both shapes can be read so, only the diff shows for which this was written.
        is_ambiguous = old.kind == new.kind or "value" in (old.kind, new.kind)
        if is_ambiguous and self._difference.is_written(file, node):
            return
        if new.is_tuple and old.kind == "tuple" and list(new.parts)[int(label) :][:1] == [now]:
            return
        edit = Edit(
            file, node.end_byte, parent.end_byte, new.reading(now) if now is not None else ""
        )
        if self._code.data(file)[edit.start : edit.end].decode() != edit.text or now is None:
            is_passed_on = old.kind == "value" and (node.parent or node).type == "return_statement"
            yield self._code.leftover(
                file, node, [edit] * (now is not None), use.is_sure and not is_passed_on
            )

    def _unpacked(self, use: Use, target: Node, value: Node | None) -> Iterator[Leftover]:
        code, file, new, names = self._code, use.file, self._new, parts(target)
        if new.is_tuple and list(self._labels.items()) == list(enumerate(new.parts)):
            return
        if (
            len(names) == len(new.parts)
            and new.kind == "tuple"
            and self._difference.is_written(file, target)
        ):
            return
        reads = [self._reads(file, n) if n.type == "identifier" else None for n in names]
        reads = [[] if text_of(n) == "_" else own for n, own in zip(names, reads, strict=True)]
        if any(own != [] and at not in self._labels for at, own in enumerate(reads)):
            yield code.leftover(file, target, (), use.is_sure)
            return
        known = {self._labels[at]: n for at, n in enumerate(names) if at in self._labels}
        if new.kind in ("tuple", "value"):
            texts = [text_of(known[label]) if label in known else "_" for label in new.parts]
            spans = list(map(span_of, names))
            edits = list(relisted(file, code.data(file), spans, texts, target.start_byte))
        else:
            edits = self._through_a_variable(file, target, value, reads)
        yield code.leftover(file, target, edits, use.is_sure)

    def _through_a_variable(
        self, file: str, target: Node, value: Node | None, reads: list[list[Node] | None]
    ) -> list[Edit]:
        is_held = value is not None and value.type == "identifier"
        name = text_of(value) if value and is_held else self._variable(file, target)
        fields = [name + self._new.reading(self._labels.get(at, 0)) for at in range(len(reads))]
        if value and is_held:
            return [Edit(file, *span_of(value), ", ".join(fields))]
        edits = [Edit(file, *span_of(target), name)]
        is_quoted = '"' in fields[0] and any(
            around(n, ("string",)) for own in reads for n in own or ()
        )
        is_local = around(target, ("function_definition", *COMPREHENSIONS)) is not None
        if is_local and None not in reads:
            fields = [own.replace('"', "'") for own in fields] if is_quoted else fields
            pairs = zip(fields, reads, strict=True)
            return edits + [
                Edit(file, *span_of(n), field) for field, own in pairs for n in own or ()
            ]
        line = f"{text_of(target)} = {', '.join(fields)}"
        data, body = self._code.data(file), (target.parent or target).child_by_field_name("body")
        if value:
            end = value.end_byte
            return [*edits, Edit(file, end, end, line_break(data, target.start_byte) + line)]
        start = body.start_byte if body else 0
        return [*edits, Edit(file, start, start, line + line_break(data, start))] if body else []

    def _variable(self, file: str, target: Node) -> str:
        """As the user named it where they converted a use, or else after its class."""
        assigned = (
            parts(node.parent)[0]
            for use, node in self._results
            if node.parent and node.parent.type == "assignment"
            if self._difference.is_written(use.file, node.parent)
        )
        shown = [text_of(n) for n in assigned if n.type == "identifier" and not self._new.is_many]
        own = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self._new.name).lower() or "result"
        scope = around(target, ("function_definition",)) or self._code.root(file)
        # Each result that a function unpacks needs a variable of its own.
        earlier = [
            n for n in within(scope) if n.type in _PATTERNS and n.start_byte < target.start_byte
        ]
        names = [*shown, own, f"{own}_"] if not earlier else [f"{own}_{len(earlier) + 1}"]
        free = (name for name in names if not self._code.has_name(file, name, target))
        return next(free, f"{own}_{target.start_point[0]}")


def _is_unpacked(node: Node) -> bool:
    parent = node.parent or node
    return parent.type == "assignment" and parts(parent)[0].type in _PATTERNS


def _binds(name: Node) -> bool:
    parent = name.parent or name
    is_target = field_of(name) in ("left", "name") and "operator" not in parent.type
    return is_target or "pattern" in parent.type or "parameter" in parent.type
