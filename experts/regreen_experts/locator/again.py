"""Locates the failures that are left once a first edit is applied.

The result describes the unchanged text, so that a second edit can be joined to the first.
"""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Hunk, Patch
from regreen_experts.evidence.results import Coverage, Failure, Lines, Step, file_of, merged
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.reached import with_reach
from regreen_experts.runners.session import Inspector
from regreen_experts.symbols import Symbol, SymbolIndex

_MOST_FAILING, _MOST_PASSING = 12, 60
_SHARE_FOR_PASSING = 0.3


def located_after(job: Job, context: Context, first: Patch, tests: Sequence[str]) -> Context:
    """The context with those of `tests` that still fail, their coverage and their suspects."""
    session, coverage, tests = context.session, context.coverage, tests[:_MOST_FAILING]
    inspector = session.capabilities(tests[0]).inspector
    probed = inspector.probe(job, tests, first, traces=True) if inspector else []
    old = _OldLines(context.index, first, is_swapped=bool(probed))
    if probed:
        failures = [own.failure for own in probed if own.failure]
        failing = {own.test: old.lines(own.lines) for own in probed}
        steps = {own.test: [Step(s.line, old.lines(s.lines)) for s in own.steps] for own in probed}
    else:
        # The lines of the unchanged code have to do, or else the names that the tests call.
        failures = list(session.run(job, tests, first).failures)
        failing, steps = {} if context.inferred else coverage.failing, {}
    left = replace(
        context,
        failures=tuple(map(old.failure, failures)),
        coverage=replace(coverage, failing=failing, steps=steps, once={}, traits={}),
        causes=(),
        cures={},
    )
    if inspector and probed:
        left = _with_new_passing(job, left, coverage, inspector)
    left = with_reach(left, ()) if left.failures else left
    return replace(left, suspects=tuple(filter(left.is_in_source, rank(left))))


def _with_new_passing(job: Job, left: Context, before: Coverage, inspector: Inspector) -> Context:
    """No passing test was traced in a function that the failing ones reach only now."""
    known = {symbol for lines in before.failing.values() for symbol in _functions(left, lines)}
    now = (own for lines in left.coverage.failing.values() for own in _functions(left, lines))
    if not (new := set(now) - known):
        return left
    wanted: Lines = {}
    for symbol in new:
        wanted.setdefault(symbol.file, set()).update(symbol.lines)
    near = set(map(file_of, left.failing_tests))
    tests = sorted(before.passing, key=lambda test: file_of(test) not in near)[:_MOST_PASSING]
    with job.part(job.remaining * _SHARE_FOR_PASSING) as part:
        traced = inspector.trace_passing(part, tests, wanted)
    more = {test: merged([before.passing[test], own]) for test, own in traced.items() if own}
    return replace(left, coverage=replace(left.coverage, passing=before.passing | more))


def _functions(context: Context, lines: Lines) -> Iterator[Symbol]:
    index = context.index
    for file in (file for file in lines if index.sources.exists(file) and index.is_source(file)):
        for symbol in index.outline(file).symbols:
            if symbol.kind == "function" and not lines[file].isdisjoint(symbol.lines):
                yield symbol


class _OldLines:
    """Takes a line of the patched code back to the unchanged text."""

    def __init__(self, index: SymbolIndex, patch: Patch, *, is_swapped: bool) -> None:
        """A function that is swapped into a warm process moves no other."""
        self._index = index
        self._is_swapped = is_swapped
        self._hunks = {change.file: change.hunks() for change in patch.changes}

    def line(self, file: str, line: int) -> int:
        for hunk in self._hunks.get(file, ()):
            growth = len(hunk.lines) - (hunk.end - hunk.start)
            if growth and hunk.start < line <= self._last_moved(file, hunk) + growth:
                line = max(hunk.start + 1, line - growth)
        return line

    def _last_moved(self, file: str, hunk: Hunk) -> float:
        if not self._is_swapped:
            return math.inf
        outline = self._index.outline(file)
        around = filter(None, map(outline.at, (hunk.start, hunk.start + 1)))
        return next((symbol.end_line for symbol in around if symbol.kind == "function"), 0)

    def lines(self, lines: Lines) -> Lines:
        return {file: {self.line(file, n) for n in own} for file, own in lines.items()}

    def failure(self, failure: Failure) -> Failure:
        frames = (replace(own, line=self.line(own.file, own.line)) for own in failure.frames)
        return replace(failure, frames=tuple(frames))
