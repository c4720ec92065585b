"""Fields that the change began to use, and that their class does not set up yet."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.operation import Guess, Operation
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of, statement_of
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.lists import line_break, relisted, span_of
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import parts, walk

_STARTS = {
    r"\.(append|extend|insert)\(": "[]",
    r"\.(add|discard)\(": "set()",
    r"\.(setdefault|items|keys|values|get)\(|\[[^\]\n]*\] = ": "{}",
    r" [-+]= \d": "0",
    r" = None\b| is (not )?None\b": "None",
    r" = (True|False)\b": "False",
}


def first_value(name: str, text: str) -> str:
    """That of a field or a variable, by what follows its name where the text uses it."""
    whole = rf"(?<![\w.]){re.escape(name)}"
    return next((own for use, own in _STARTS.items() if re.search(f"{whole}(?:{use})", text)), "")


def missing_fields(difference: Difference) -> Iterator[Operation]:
    code = difference.new
    for file in filter(code.index.is_source, difference.files):
        for owner in code.definitions(file):
            if owner.kind == "class" and difference.is_written(file, owner.node):
                own = _Class(difference, owner)
                yield from own.unslotted()
                yield from own.unset()


class _Class:
    def __init__(self, difference: Difference, owner: Definition) -> None:
        self._difference, self._code, self._owner = difference, difference.new, owner
        self._members = [d for d in self._code.definitions(owner.file) if d.owner == owner.name]
        self._uses: dict[str, list[Node]] = {}
        for node in walk(owner.node):
            if node.type == "attribute" and text_of(parts(node)[0]) == "self":
                self._uses.setdefault(text_of(parts(node)[-1]), []).append(node)
        was = difference.old.index.read(difference.files[owner.file].old_file)
        old = [p.old for p in difference.pairs if p.new == owner]
        was = text_of(old[0].node) if old else was
        self._new = [name for name in self._uses if not re.search(rf"\.{name}\b", was)]

    def unslotted(self) -> Iterator[Operation]:
        code, file = self._code, self._owner.file
        slots = [code.members(each, "__slots__") for each in code.lineage(self._owner)]
        if not all(slots) or code.inherits_more(self._owner):
            return
        listed = slots[0][0].node.child_by_field_name("right")
        known = {w for own in slots for w in re.findall(r"\w+", text_of(own[0].node))}
        known |= {each.name for each in self._members if each.kind == "function"}
        names = [n for n in self._new if n not in known and any(map(_is_stored, self._uses[n]))]
        if names and listed and parts(listed)[1:] and "__dict__" not in known:
            items = parts(listed)
            quote = text_of(items[0])[0]
            texts = [*map(text_of, items), *(quote + name + quote for name in names)]
            edits = relisted(file, code.data(file), list(map(span_of, items)), texts, 0)
            yield self._operation(
                names, "its `__slots__` lack", [Guess("Add to `__slots__`", tuple(edits), True)]
            )

    def unset(self) -> Iterator[Operation]:
        names = [name for name in self._new if self._is_unset(name)]
        if names and not self._code.inherits_more(self._owner):
            yield self._operation(names, "nothing sets up", list(self._set_up(names)))

    def _operation(self, names: list[str], lack: str, guesses: list[Guess]) -> Operation:
        """It is not sure, as a method or a subclass may set a field before it is read."""
        file, nodes = self._owner.file, [node for name in names for node in self._uses[name]]
        return Operation(
            f"began to use `self.{names[0]}` in `{self._owner.name}`, but {lack} that field",
            "",
            tuple(names),
            tuple(self._code.leftover(file, node, (), False) for node in nodes),
            guesses=tuple(guesses),
        )

    def _is_unset(self, name: str) -> bool:
        code, uses = self._code, self._uses[name]
        found = [each for base in code.lineage(self._owner) for each in code.members(base, name)]
        is_slip = len(uses) == 1 and any(is_typo(name, own.name) for own in self._members)
        is_called = any(field_of(node) == "function" for node in uses)
        is_read = not all(map(_is_stored, uses)) and not name.endswith("__")
        return is_read and all(each.is_weak for each in found) and not (is_slip or is_called)

    def _set_up(self, names: list[str]) -> Iterator[Guess]:
        """Beside the other fields: in the constructor, or in a method that it leaves them to."""
        code, file = self._code, self._owner.file
        made = next(iter(code.members(self._owner, "__init__")), None)
        if made is None:
            return
        called = re.findall(r"self\.(\w+)\(\)", text_of(made.node))
        for method in (*(d for d in self._members if d.name in called), made):
            stores = [
                n
                for n in parts(method.node.children_by_field_name("body")[0])
                if re.match(r"self\.\w+(:.*)? = ", text_of(n))
            ]
            given = {own.name.strip("_"): own.name for own in code.parameters(method) or ()}
            values = [given.get(name.strip("_")) or self._start(name) for name in names]
            if stores and all(values):
                lines = [f"self.{name} = {own}" for name, own in zip(names, values, strict=True)]
                # Its uses show that a list starts empty, but not whether a flag starts as true.
                is_shown = "False" not in values
                edit = _after(code, file, stores[-1], lines)
                yield Guess(f"Set up `{lines[0]}` in `{method.title}`", (edit,), is_shown)

    def _start(self, name: str) -> str:
        return first_value(f"self.{name}", text_of(self._owner.node))


def _is_stored(field: Node) -> bool:
    return field_of(field) == "left" and (field.parent or field).type == "assignment"


def _after(code: Codebase, file: str, statement: Node, lines: list[str]) -> Edit:
    data = code.data(file)
    rest = re.compile(rb"[^\r\n]*").match(data, statement_of(statement).end_byte)
    at = rest.end() if rest else statement.end_byte
    return Edit(
        file, at, at, "".join(line_break(data, statement.start_byte) + own for own in lines)
    )
