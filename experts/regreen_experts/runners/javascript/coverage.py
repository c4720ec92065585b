"""The lines of functions that ran, from V8's ranges or from Istanbul's report."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct

from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Lines
from regreen_experts.runners.tools.run_context import RunContext

_Point = tuple[int, int]
"""A line from 1, and a column."""


class _Span(Struct, frozen=True):
    start: _Point
    end: _Point
    ran: bool
    is_function: bool


class _Range(Struct, rename="camel"):
    start_offset: int
    end_offset: int
    count: int


class _Function(Struct):
    ranges: list[_Range]


class _Script(Struct):
    url: str
    functions: list[_Function]


class _V8(Struct):
    result: list[_Script]
    maps: dict[str, msgspec.Raw] = msgspec.field(name="source-map-cache", default_factory=dict)


class _Position(Struct):
    line: int | None = None
    column: int | None = None


class _Location(Struct):
    start: _Position
    end: _Position

    def span(self, count: int, is_function: bool) -> _Span:
        start = (self.start.line or 0, self.start.column or 0)
        end = (self.end.line or 0, 1 << 30 if self.end.column is None else self.end.column)
        return _Span(start, end, count > 0, is_function)


class _Declared(Struct):
    loc: _Location


class _Istanbul(Struct, rename="camel"):
    statement_map: dict[str, _Location]
    fn_map: dict[str, _Declared]
    s: dict[str, int]
    f: dict[str, int]


def v8_lines(context: RunContext, folder: Path) -> Lines:
    """Empty if a loader rewrote the code, since V8's offsets are then not those of the file."""
    lines: Lines = {}
    for report in folder.glob("*.json"):
        try:
            measured = msgspec.json.decode(report.read_bytes(), type=_V8)
        except msgspec.DecodeError:
            continue
        for script in measured.result:
            if (file := context.stacks.file(script.url)) and script.url in measured.maps:
                return {}
            if file:
                rows = split_lines(context.index.sources.read(file))
                lines.setdefault(file, set()).update(_ran(_v8_spans(script, rows), rows))
    return lines


def _v8_spans(script: _Script, rows: list[str]) -> Iterable[_Span]:
    starts = [0, *accumulate(len(row.encode("utf-16-le")) // 2 for row in rows)]

    def point(offset: int) -> _Point:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1]

    # The first function is the module itself.
    for function in script.functions[1:]:
        for at, own in enumerate(function.ranges):
            yield _Span(point(own.start_offset), point(own.end_offset), own.count > 0, at == 0)


def istanbul_lines(context: RunContext, folder: Path) -> Lines:
    report = folder / "coverage-final.json"
    data = report.read_bytes() if report.exists() else b"{}"
    lines: Lines = {}
    for path, own in msgspec.json.decode(data, type=dict[str, _Istanbul]).items():
        if (file := context.stacks.file(path)) and any(own.f.values()):
            spans = [each.loc.span(own.f[key], True) for key, each in own.fn_map.items()]
            spans += [each.span(own.s[key], False) for key, each in own.statement_map.items()]
            lines[file] = _ran(spans, split_lines(context.index.sources.read(file)))
    return lines


def _ran(spans: Iterable[_Span], rows: list[str]) -> set[int]:
    """A line ran if its first word did, or if a function that ran starts on it."""
    ran: set[int] = set()
    for span in sorted(spans, key=lambda span: (span.start, -span.end[0], -span.end[1])):
        for line in range(max(1, span.start[0]), min(span.end[0], len(rows)) + 1):
            first = line, len(re.split(r"[^\s}]", rows[line - 1], maxsplit=1)[0])
            if span.ran and span.is_function:
                ran.add(line)
            elif not span.ran and span.start <= first < span.end:
                ran.discard(line)
    return ran
