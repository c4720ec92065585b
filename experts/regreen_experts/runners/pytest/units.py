"""Turns edits into the whole functions that a warm worker can swap in."""

import bisect
import re
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.evidence.results import Lines
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol, SymbolIndex, language_of, parse

if TYPE_CHECKING:
    from regreen_probe import messages

_IMPORTS = re.compile(r"\s*((import|from) [^\r\n]+\s*)+")


class Function(Struct, frozen=True, eq=False):
    symbol: Symbol
    start: int
    body: int
    """Where its signature ends. Defaults and decorators run at import, so they can't be swapped."""
    body_line: int
    data: bytes


def unit_of(symbol: Symbol) -> "messages.Unit":
    owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
    return {"file": symbol.file, "line": symbol.line, "name": symbol.short_name, "owner": owner}


class Units:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._functions = cache(self._functions_in)

    def holding(self, lines: Lines) -> set[Symbol]:
        """The functions with any of these lines in their bodies."""
        return {
            function.symbol
            for file, own in lines.items()
            for function in self._functions(file)
            if not own.isdisjoint(range(function.body_line, function.symbol.end_line + 1))
        }

    def defined_by(self, lines: Lines) -> set[Symbol]:
        """The functions whose `def` statements are among these lines."""
        return {
            function.symbol
            for file, own in lines.items()
            for function in self._functions(file)
            if function.symbol.name_line in own and function.symbol.name_line < function.body_line
        }

    def changed(self, trial: Trial) -> dict[Function, list[Edit]] | None:
        """A trial's edits by function; None if it changes anything else but imports."""
        edits: dict[Function, list[Edit]] = defaultdict(list)
        importing = set()
        for edit in trial:
            functions = self._functions(edit.file)
            at = bisect.bisect_right(functions, edit.start, key=lambda each: each.body) - 1
            end = functions[at].start + len(functions[at].data) if at >= 0 else -1
            # What is put just after a function belongs to it only if it is indented.
            if edit.end <= end and (edit.start < end or edit.text[:1].isspace()):
                edits[functions[at]].append(edit)
            elif _is_import(edit):
                importing.add(edit.file)
            else:
                return None
        return None if importing - {function.symbol.file for function in edits} else edits

    def sources_of(self, trial: Trial) -> "list[messages.NewUnit]":
        changed = self.changed(trial) or {}
        inside = {edit for own in changed.values() for edit in own}
        units: list[messages.NewUnit] = []
        for function, own in changed.items():
            file, start = function.symbol.file, function.start
            moved = [Edit(file, edit.start - start, edit.end - start, edit.text) for edit in own]
            outside = (edit for edit in trial if edit.file == file and edit not in inside)
            imports = "\n".join(edit.text.strip() for edit in outside)
            source = apply_edits(function.data, moved).decode()
            units.append({**unit_of(function.symbol), "source": source, "imports": imports})
        return units

    def _functions_in(self, file: str) -> list[Function]:
        outline, language = self._index.outline(file), language_of(file)
        if language is None or not outline.symbols:
            return []
        text = self._index.sources.read(file)
        data, root = text.encode(), parse(language, text).root_node
        starts = [0, *(found.end() for found in re.finditer(b"\n", data)), len(data)]
        functions = []
        for symbol in outline.symbols:
            at = starts[symbol.name_line - 1] + symbol.name_column
            name = root.descendant_for_byte_range(at, at + 1)
            if symbol.kind != "function" or name is None or name.parent is None:
                continue
            start, end = starts[symbol.line - 1], starts[symbol.end_line]
            for colon in [child for child in name.parent.children if child.type == ":"][:1]:
                body_line = min(colon.end_point[0] + 2, symbol.end_line)
                functions.append(
                    Function(symbol, start, colon.end_byte, body_line, data[start:end])
                )
        return functions


def _is_import(edit: Edit) -> bool:
    return edit.start == edit.end and _IMPORTS.fullmatch(edit.text) is not None
