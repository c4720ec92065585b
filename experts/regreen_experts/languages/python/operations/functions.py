"""The variables of a function that the change touched, before it and after."""

import re
from functools import cached_property

from tree_sitter import Node

from regreen_experts.languages.python.names.scopes import Scopes
from regreen_experts.languages.python.operations.codebase import PythonCodebase
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import walk


class Function:
    """The functions within it count as a part of it."""

    def __init__(self, difference: Difference, new: Definition, old: Definition | None) -> None:
        was, code = difference.old, difference.new
        assert isinstance(was, PythonCodebase) and isinstance(code, PythonCodebase)
        self.definition, self.old, self._was, self._code = new, old, was, code
        self.title, self.text = new.title, text_of(new.node)

    def holds(self, node: Node) -> bool:
        own = self.definition.node
        return own.start_byte <= node.start_byte < own.end_byte

    @cached_property
    def names(self) -> dict[str, list[Node]]:
        return _bound(self._code.scopes(self.definition.file), self.definition.node)

    @cached_property
    def old_names(self) -> dict[str, list[Node]]:
        return _bound(self._was.scopes(self.old.file), self.old.node) if self.old else {}

    def reads(self, name: str) -> list[Node]:
        nodes = filter(self.holds, self._code.mentions(self.definition.file, name))
        return [n for n in nodes if self._code.is_bare(n) and n not in self.names.get(name, ())]

    @cached_property
    def idle(self) -> list[str]:
        """The variables that nothing reads."""
        own = (name for name in self.names if name not in ("self", "cls", "_"))
        return [name for name in own if not self.reads(name)]

    @cached_property
    def fallen_idle(self) -> list[str]:
        """Those that were read before the change."""
        text = text_of(self.old.node) if self.old else ""
        counts = {name: len(re.findall(rf"(?<![\w.]){name}\b", text)) for name in self.idle}
        return [name for name in self.idle if counts[name] > len(self.old_names.get(name, ()))]


def functions(difference: Difference, file: str) -> list[Function]:
    olds = {pair.new: pair.old for pair in difference.pairs if pair.new.file == file}
    own = (each for each in difference.new.definitions(file) if each.kind == "function")
    return [Function(difference, each, olds.get(each)) for each in own]


def _bound(scopes: Scopes, function: Node) -> dict[str, list[Node]]:
    names: dict[str, list[Node]] = {}
    for scope in walk(function):
        if scope.type in ("function_definition", "lambda") or scope.type.endswith(
            ("comprehension", "generator_expression")
        ):
            for name, binders in scopes.bound(scope).items():
                names.setdefault(name, []).extend(binders)
    return names
