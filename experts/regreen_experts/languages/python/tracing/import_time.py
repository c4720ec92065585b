"""What ran at import in Python and shaped a name: constants, tables, and the code that filled them.

No test is seen to run these lines, so they are tied to a failure by the names that it reads. Lines
are matched as text, because parsing every imported file of a large project takes too long.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Coverage, Lines
from regreen_experts.symbols import (
    Symbol,
    SymbolIndex,
    family_of,
    is_test_code,
)
from regreen_experts.symbols.statements import MODULE, statement_at

_NAME = re.compile(r"[^\W\d]\w*")
_NO_CODE = re.compile(r"""(?<![fF])("[^"]*"|'[^']*')|#.*""")
_DEFINES = re.compile(r"\s*(?:async +)?(?:def|class) +(\w+)")
_ASSIGNS = re.compile(
    r"\s*([\w.,*]+(?:(?<=,) *[\w.,*]+)*) *(?:\[.*\] *)?(?::[^=]+)?[-+*/|&%^<>]*=(?!=)"
)
_CHANGES = re.compile(r"\s*(?:del +([\w.]+)|([\w.]+)(?:\[.*\])?\.\w+\(|(setattr\(.*))")
_CALLS = re.compile(r"\s*([\w.]+\(.*)")
_REMEMBERS = re.compile(r"\s*@.*(cach|memo|lazy|once)", re.IGNORECASE)
_DEEPEST = 4


class ImportTime:
    def __init__(self, index: SymbolIndex, coverage: Coverage) -> None:
        self._index = index
        self._text = cache(lambda file: split_lines(index.read(file)))
        self._behind = cache(self._find_behind)
        self._shapers = cache(self._find_shapers)
        self._at_import = coverage.at_import
        self._defined: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._shaped: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._passed: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._cached: set[str] = set()
        """Functions whose call in a test may only fetch what a call at import worked out."""
        # A file may be imported only while a test runs.
        ran: Lines = defaultdict(set)
        for lines in (coverage.at_import, *coverage.failing.values()):
            for file, own in lines.items():
                ran[file] |= own
        for file in sorted(ran):
            if family_of(file) == "python" and not is_test_code(file):
                for line in sorted(ran[file]):
                    self._take_down(file, line)

    def _line(self, file: str, line: int) -> str:
        return "".join(self._text(file)[line - 1 : line])

    def _take_down(self, file: str, line: int) -> None:
        text = self._line(file, line)
        if _REMEMBERS.match(text):
            below = filter(None, map(_DEFINES.match, self._text(file)[line : line + 10]))
            self._cached.update(found[1] for found in islice(below, 1))
        for names, found in (
            (self._defined, _DEFINES.match(text)),
            (self._shaped, _ASSIGNS.match(text) or _CHANGES.match(text)),
            (self._passed, _CALLS.match(text)),
        ):
            for name in _NAME.findall(found[found.lastindex or 0]) if found else ():
                names[name].append((file, line))

    def lines_of(self, symbol: Symbol) -> list[int]:
        if symbol.kind == "constant":
            return list(symbol.lines)
        ran = self._at_import.get(symbol.file, set())
        return [line for line in range(symbol.name_line + 1, symbol.end_line + 1) if line in ran]

    def used_by(self, symbol: Symbol, lines: Sequence[int]) -> Iterator[tuple[int, set[Symbol]]]:
        for line in lines:
            yield line, {s for name in self._names(symbol.file, [line]) for s in self._behind(name)}
        # Decorators and default values.
        for name in self._names(symbol.file, range(symbol.line, lines[0]), until=":"):
            yield lines[0], self._behind(name) | self._functions(name)

    def _names(self, file: str, lines: Sequence[int], until: str | None = None) -> set[str]:
        names: set[str] = set()
        for line in lines:
            code = _NO_CODE.sub("", self._line(file, line))
            defined = _DEFINES.match(code)
            names.update(_NAME.findall(code, defined.end() if defined else 0))
            if until and code.rstrip().endswith(until):
                break
        return names

    def _find_behind(self, name: str) -> set[Symbol]:
        found: set[Symbol] = set()
        new = self._shapers(name) | (self._functions(name) if name in self._cached else set())
        for _ in range(_DEEPEST):
            found |= new
            names = {name for s in new for name in self._names(s.file, self.lines_of(s))}
            new = {s for name in names for s in self._shapers(name) | self._functions(name)} - found
        return found

    def _find_shapers(self, name: str) -> set[Symbol]:
        """The statements that bind or change a name, and the calls that lead to them."""
        found = set()
        for file, line in self._shaped.get(name, ()):
            symbol = statement_at(self._index, file, line)
            if symbol.name == MODULE or symbol.short_name == name:
                found.add(symbol)
            elif (own := self._index.outline(file).named(name)) and own.kind == "constant":
                found |= {symbol, *self._statements_passing(symbol.short_name)}
        found = {symbol for symbol in found if self.lines_of(symbol)}
        return found | self._statements_passing(name) if found else found

    def _statements_passing(self, name: str) -> set[Symbol]:
        symbols = (statement_at(self._index, *place) for place in self._passed.get(name, ()))
        return {symbol for symbol in symbols if symbol.name == MODULE}

    def _functions(self, name: str) -> set[Symbol]:
        """Those that ran at import when this name was called."""
        found = set()
        for file, line in self._defined.get(name, ()):
            outline = self._index.outline(file)
            symbol = outline.at(line)
            if symbol is not None and symbol.kind == "class":
                symbol = outline.named(f"{symbol.name}.__init__")
            if symbol is not None and self.lines_of(symbol):
                found.add(symbol)
        return found
