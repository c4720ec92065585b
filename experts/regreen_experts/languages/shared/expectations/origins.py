"""Follows an expression through variables, tables and calls to the code that may give its value."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from regreen_experts.evidence.comparison import Datum
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Binding, Path
from regreen_experts.languages.shared.expectations.strings import laid_out

_DEEPEST = 12
_ARGUMENTS = ("argument_list", "arguments")
NAMED_AS_EXPECTED = re.compile(r"(?i)expect|want")


class Choice(Struct, frozen=True):
    """One row of a binding that has several, or its only one."""

    binding: Binding
    row: Code
    position: int


class Origin(Struct, frozen=True):
    code: Code
    choices: tuple[Choice, ...] = ()
    names: tuple[Code, ...] = ()
    """The variables and members through which it was reached."""

    def then(self, later: "Origin") -> "Origin":
        return Origin(later.code, self.choices + later.choices, self.names + later.names)


class Origins(Struct, frozen=True):
    assertions: Assertions

    def of(self, code: Code, depth: int = 0) -> list[Origin]:
        """An expression that can't be followed is its own origin."""
        found = list(self._followed(code, depth + 1)) if depth < _DEEPEST else []
        return found or [Origin(code)]

    def _followed(self, code: Code, depth: int) -> Iterator[Origin]:
        for alternative in self.assertions.alternatives(code):
            yield from self.of(alternative, depth)
        start, is_bound = Origin(code, (), (code,)), False
        for binding, name in self.assertions.bindings(code):
            is_bound = True
            rows = self.at(binding.source, (None,), depth) if binding.is_table else None
            for position, row in enumerate([Origin(binding.source)] if rows is None else rows):
                row = self._unwrapped(row, binding)
                chosen = start.then(row).then(Origin(code, (Choice(binding, row.code, position),)))
                yield from map(chosen.then, self.at(row.code, binding.paths[name], depth))
        if not is_bound and (member := self.assertions.member(code)):
            yield from map(start.then, self.at(member[0], (member[1],), depth))

    def _unwrapped(self, row: Origin, binding: Binding) -> Origin:
        """A row of one value may still be wrapped in a call that gives it marks or an id."""
        is_bare = binding.is_table and () in binding.paths.values()
        wrapped = self.assertions.collection(row.code) if is_bare else None
        if wrapped and wrapped.entries and wrapped.callee.text.rpartition(".")[2] == "param":
            return row.then(Origin(wrapped.entries[0].value))
        return row

    def at(self, code: Code, path: Path, depth: int = 0) -> list[Origin]:
        found = self.of(code, depth)
        for step in path:
            found = [
                origin.then(inner)
                for origin in found
                for inner in self._inside(origin.code, step, depth + 1)
            ]
        return found

    def _inside(self, code: Code, step: int | str | None, depth: int) -> Iterator[Origin]:
        if depth > _DEEPEST:
            return
        if step is None and code["operator"].text == "+":
            yield from (
                own for side in (code.first, code.last) for own in self.at(side, (None,), depth)
            )
        if wrapper := self.assertions.wrapper(code):
            yield from self.at(wrapper.inner, (step,), depth)
        if wrapper or not (collection := self.assertions.collection(code)):
            return
        plain = [entry for entry in collection.entries if not entry.is_spread]
        chosen = [e for e in plain if step is None or (e.key and e.key.text == str(step))]
        if not chosen and isinstance(step, int) and collection.kind != "mapping":
            chosen = plain[step:][:1]
        if not chosen and collection.kind == "object":
            # The order of its fields is not known here, and the values will tell.
            chosen = [entry for entry in plain if entry.key is None]
        for entry in collection.entries:
            if any(entry is own for own in chosen):
                yield from self.of(entry.value, depth)
            elif entry.is_spread and (step is None or not chosen):
                yield from self.at(entry.value, (step,), depth)

    def is_written(self, code: Code) -> bool:
        """Whether it is a literal, or follows from one."""
        own = self.assertions
        if wrapper := own.wrapper(code):
            return any(self.is_written(origin.code) for origin in self.of(wrapper.inner))
        return own.is_literal(code)

    def sides(self, left: Code, right: Code) -> tuple[Code, Code]:
        """The actual and the expected side of an equality, which may stand in either order."""

        def rank(code: Code) -> tuple[bool, ...]:
            origins = self.of(code)
            is_written = any(self.is_written(origin.code) for origin in origins)
            is_named = bool(NAMED_AS_EXPECTED.search(code.text))
            # An empty collection is mostly there to be filled by what is tested.
            is_full = any(
                self.is_written(o.code) and o.code.text not in ("[]", "{}") for o in origins
            )
            return self.is_written(code), is_named and is_written, is_full, is_named

        return (right, left) if rank(left) > rank(right) else (left, right)

    def fit(self, code: Code, value: Datum) -> bool | None:
        """Whether the code has this value. None if its text does not tell."""
        own = self.assertions
        if value.kind == "other":
            return None
        if wrapper := own.wrapper(code):
            return self.fit(wrapper.inner, wrapper.undo(value))
        if scalar := own.scalar(code):
            if scalar.kind == value.kind == "number":
                return float(scalar.text) == float(value.text)
            return (scalar.kind, scalar.text) == (value.kind, value.text)
        if pieces := own.pieces(code):
            return value.is_string and laid_out(pieces, value.text) is not None
        if not (collection := own.collection(code)):
            return None
        entries, is_call = collection.entries, collection.kind == "object"
        if is_call and value.kind not in ("object", "mapping"):
            return None
        if not is_call and (collection.kind == "mapping") != (value.kind == "mapping"):
            return False
        if not is_call and value.kind not in ("list", "tuple", "set", "mapping"):
            return False
        if any(entry.is_spread for entry in entries) or collection.kind == "set":
            return None
        if not is_call and len(entries) != len(value.items):
            return False
        keyed = dict(zip(value.keys, value.items, strict=False))
        for at, entry in enumerate(entries[: len(value.items)]):
            item = keyed.get(entry.key) if entry.key else value.items[at]
            if item and self.fit(entry.value, item) is False:
                return False
        return True

    def agreement(self, origin: Origin, variables: Mapping[str, Datum]) -> tuple[int, int]:
        """How well the rest of its rows fits a test's variables: fewest misfits, then most fits."""
        fits: list[bool | None] = []
        for choice in origin.choices:
            cells = choice.binding.beside.items()
            fits += [self.fit(cell, variables[name]) for name, cell in cells if name in variables]
            for name, path in choice.binding.paths.items():
                if name in variables:
                    own = [self.fit(o.code, variables[name]) for o in self.at(choice.row, path)]
                    fits.append(True if any(own) else None if None in own or not own else False)
        return -fits.count(False), fits.count(True)

    def input_among(self, origin: Origin) -> Code:
        """A name on the way to it that the test also gives to the code that it tests."""
        for name in origin.names:
            scope = name.inside(*self.assertions.functions)
            if not scope or NAMED_AS_EXPECTED.search(name.text):
                continue
            sites = self.assertions.sites(self.assertions.file_of(name))
            callee = _callee(name.inside(*_ARGUMENTS))
            for use in scope.find(name.type):
                if use.text != name.text or use.role in ("name", "attribute", "key"):
                    continue
                if use is name or any(site.expected and site.expected.holds(use) for site in sites):
                    continue
                if self._is_given(use, scope, callee):
                    return name
        return NOTHING

    def _is_given(self, use: Code, scope: Code, helper: str) -> bool:
        if self.assertions.member(use.parent) and use is use.parent.first:
            return False
        around = (code for code in use.ancestors() if scope.holds(code))
        callees = [_callee(code) for code in around if code.type in _ARGUMENTS]
        return any(c != helper and not self.assertions.harmless.fullmatch(c) for c in callees[:1])


def _callee(arguments: Code) -> str:
    return arguments.parent.first.text.rpartition(".")[2]
