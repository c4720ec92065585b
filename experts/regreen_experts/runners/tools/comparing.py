"""Compares versions of a function where no warm process can swap code in.

Each changed function gets all its versions as inner functions, and the tests run once. When they
call the watched one, a helper calls each version on copies of the arguments, and on others near
them, and adds a line of JSON for each such call to a file.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, Protocol

import msgspec
from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch, apply_edits
from regreen_experts.evidence.results import Behaviour, Call, Result, Version
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol, SymbolIndex, family_of, language_of, parse

_MOST_OWN = 24
_UNKNOWN = Result("unknown", "", 0)


class Function(Struct, frozen=True):
    symbol: Symbol
    node: Node
    body: Node


class Versioner(Protocol):
    """What a runner's language adds."""

    def function_at(self, name: Node) -> Node | None:
        """The function that has this name, if its body can be moved to an inner function."""

    def edits(
        self, watched: Function, versions: Mapping[Function, Mapping[int, str]]
    ) -> list[Edit]:
        """For each function its bodies, by the trial's position; -1 is for the present one."""


class _Line(Struct, frozen=True):
    near: bool
    text: str
    results: dict[int, Result]


class CallComparer:
    def __init__(
        self,
        index: SymbolIndex,
        versioner: Versioner,
        run: Callable[[Job, Sequence[str], Patch], list[bytes]],
    ) -> None:
        """`run` runs tests with a patch, confined, and gives the lines that the helper wrote."""
        self._index, self._versioner, self._run = index, versioner, run
        self._functions: dict[Symbol, Function | None] = {}
        self._known: dict[object, tuple[Sequence[Trial], Behaviour]] = {}

    def compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        # The verifier asks about a patch that has just been weighed against its rivals.
        key = symbol, tuple(failing), tuple(passing)
        earlier, known = self._known.get(key, ((), Behaviour()))
        if not set(trials).issubset(earlier):
            earlier, known = trials, self._compare(job, symbol, trials, failing, passing)
            self._known[key] = earlier, known
        places = enumerate(map(earlier.index, trials))
        versions = {at: known.versions[was] for at, was in places if was in known.versions}
        return Behaviour(known.calls, versions)

    def _compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        if (watched := self._function(symbol)) is None:
            return Behaviour()
        bodies = {at: self._bodies(symbol, trial) for at, trial in enumerate(trials)}
        usable = {at: own for at, own in bodies.items() if own is not None}
        if not any(usable.values()):
            return Behaviour()
        versions: dict[Function, dict[int, str]] = {}
        for function in dict.fromkeys([watched, *(f for own in usable.values() for f in own)]):
            now = (function.body.text or b"").decode()
            # The watched function has every trial, which tells the helper what to try.
            own = (at for at in usable if function in usable[at] or function == watched)
            versions[function] = {-1: now} | {at: usable[at].get(function, now) for at in own}
        patch = Patch.of(self._index.sources, self._versioner.edits(watched, versions))
        seen: dict[str, tuple[Call, _Line]] = {}
        lines = {
            "failing": self._lines(job, failing, patch),
            "passing": self._lines(job, passing, patch),
        }
        origin: Literal["failing", "passing"]
        for origin in ("failing", "passing"):
            # A test fails at the last of its calls.
            for line in [line for line in lines[origin] if not line.near][-_MOST_OWN:]:
                seen.setdefault(line.text, (Call(origin, line.text), line))
        near: Literal["near failing", "near passing"]
        for near in ("near failing", "near passing"):
            for line in (line for line in lines[near.removeprefix("near ")] if line.near):
                seen.setdefault(line.text, (Call(near, line.text), line))
        results = {
            at: tuple(line.results.get(at, _UNKNOWN) for _, line in seen.values()) for at in usable
        }
        calls = tuple(call for call, _ in seen.values())
        return Behaviour(calls, {at: Version(own, [], []) for at, own in results.items() if calls})

    def _lines(self, job: Job, tests: Sequence[str], patch: Patch) -> list[_Line]:
        lines = []
        for line in self._run(job, tests, patch) if tests else ():
            with suppress(msgspec.DecodeError):
                lines.append(msgspec.json.decode(line, type=_Line))
        return lines

    def _bodies(self, watched: Symbol, trial: Trial) -> dict[Function, str] | None:
        """The new body of each function that it changes. None if it changes anything else."""
        edits: dict[Function, list[Edit]] = defaultdict(list)
        for edit in trial:
            if family_of(edit.file) != family_of(watched.file):
                return None
            if not self._index.sources.exists(edit.file):
                return None
            edit = self._narrowed(edit)
            for function in self._functions_in(edit.file):
                start, end = function.body.byte_range
                if start <= edit.start and edit.end <= end:
                    moved = Edit(edit.file, edit.start - start, edit.end - start, edit.text)
                    edits[function].append(moved)
                    break
            else:
                return None
        return {own: apply_edits(own.body.text or b"", its).decode() for own, its in edits.items()}

    def _narrowed(self, edit: Edit) -> Edit:
        """A patch replaces whole lines, of which the first may also hold the signature."""
        old = self._index.sources.read(edit.file).encode()[edit.start : edit.end].decode()
        head = _shared_start(old, edit.text)
        new = edit.text.removeprefix(head)
        tail = _shared_start(old.removeprefix(head)[::-1], new[::-1])[::-1]
        start, end = edit.start + len(head.encode()), edit.end - len(tail.encode())
        return Edit(edit.file, start, end, new.removesuffix(tail))

    def _functions_in(self, file: str) -> Iterator[Function]:
        return filter(None, map(self._function, self._index.outline(file).symbols))

    def _function(self, symbol: Symbol) -> Function | None:
        if symbol not in self._functions:
            self._read(symbol.file)
        return self._functions.get(symbol)

    def _read(self, file: str) -> None:
        text, language = self._index.sources.read(file), language_of(file)
        assert language is not None
        root, lines = parse(language, text).root_node, text.split("\n")
        for symbol in self._index.outline(file).symbols:
            column = len(lines[symbol.name_line - 1][: symbol.name_column].encode())
            point = symbol.name_line - 1, column
            name = root.descendant_for_point_range(point, (point[0], column + 1))
            node = name and symbol.kind == "function" and self._versioner.function_at(name)
            body = node and node.child_by_field_name("body")
            self._functions[symbol] = Function(symbol, node, body) if node and body else None


def _shared_start(one: str, other: str) -> str:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differing, len(other))]
