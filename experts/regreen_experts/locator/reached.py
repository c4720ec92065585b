"""What the tests run, as far as the index's references tell, for a runner with no coverage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import Failure, Lines, Step, file_of, function_id, merged
from regreen_experts.languages.adapter import tracing_of
from regreen_experts.locator.sites import sites_of
from regreen_experts.symbols import Reference, Symbol, SymbolIndex, family_of, is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.links import Links
from regreen_experts.symbols.name_rules import name_rules

_DEEPEST, _MOST_SYMBOLS, _MOST_PASSING = 8, 200, 400
_MAKERS = ("constructor", "__init__")


def with_reach(context: Context, passing: Sequence[str]) -> Context:
    """The context, with whatever its coverage lacks filled in."""
    failures = [failure for failure in context.failures if _is_followed(failure)]
    is_blind = not failures
    failures = failures or _untraced(context)
    if not failures:
        return context
    reach, coverage = Reach(context.index, everywhere=is_blind), context.coverage
    failing, steps, inferred = dict(coverage.failing), dict(coverage.steps), False
    for failure in failures:
        if is_blind or failure.test not in steps:
            steps[failure.test] = list(reach.steps(failure))
        if is_blind and failing.get(failure.test) and failure.frames:
            # What the test names after the line that failed did not run.
            failing[failure.test], inferred = merged(s.lines for s in steps[failure.test]), True
        elif is_blind or not failing.get(failure.test):
            failing[failure.test], inferred = reach.of_failure(failure), True
        elif hidden := _in(coverage.unmeasured, reach.of_failure(failure)):
            failing[failure.test] = hidden | failing[failure.test]
    unmeasured = [test for test in passing if is_blind or not coverage.passing.get(test)]
    reached = ((test, reach.of_test(test)) for test in unmeasured[:_MOST_PASSING])
    own = coverage.passing | {test: lines for test, lines in reached if lines}
    for test, lines in coverage.passing.items() if coverage.unmeasured else ():
        own[test] = _in(coverage.unmeasured, reach.of_test(test)) | lines
    filled = replace(coverage, failing=failing, passing=own, steps=steps)
    return replace(context, coverage=filled, inferred=inferred)


def _in(files: set[str], lines: Lines) -> Lines:
    return {file: own for file, own in lines.items() if file in files}


def _is_followed(failure: Failure) -> bool:
    files = {file_of(failure.test), *(frame.file for frame in failure.frames)}
    return any(map(family_of, files)) and not any(map(tracing_of, files))


def _untraced(context: Context) -> list[Failure]:
    """The failures, if a trace shows nothing of the source, as when a test ends its process."""
    files = {file for lines in context.coverage.failing.values() for file in lines}
    if context.baseline.shadowed or not all(map(is_test_code, files)):
        return []
    if not (sites := sites_of(context)):
        return [failure for failure in context.failures if failure.phase == "call"]
    # The tests may not even have started. A function in the traceback has called others by then.
    has_run = not files and any(site.symbol.kind == "function" for site in sites)
    return [own for own in context.failures if has_run and own.exception != "SyntaxError"]


class Reach:
    def __init__(self, index: SymbolIndex, *, everywhere: bool = False) -> None:
        """`everywhere` also follows names in the languages whose tests are traced."""
        self._everywhere = everywhere
        self._index = index
        self._links = Links(index)
        self._uses = cache(self._uses_by_line)
        self._used_by = cache(self._used_by_symbol)
        self._of_function = cache(self._of_test)

    def of_test(self, test: str) -> Lines:
        return self._of_function(function_id(test))

    def of_failure(self, failure: Failure) -> Lines:
        """A compiler runs nothing, so its error leads no further than the names on its line."""
        named = [s for f in failure.frames for s in self.on_line(f.file, f.line)]
        if failure.exception in ("CompileError", "SyntaxError"):
            in_source = any(self._index.is_source(f.file, f.line) for f in failure.frames[-1:])
            return {} if in_source else _lines(named)
        raised = (self._index.outline(frame.file).at(frame.line) for frame in failure.frames)
        starts = [*self._starts(failure.test), *named]
        return _lines(self._closure([*starts, *(s for s in raised if s and s.kind != "class")]))

    def steps(self, failure: Failure) -> Iterator[Step]:
        test = test_symbol(self._index, failure.test)
        if test is None or not test.is_test:
            return
        span = range(test.line, test.end_line + 1)
        own = [f.line for f in failure.frames if f.file == test.file and f.line in span]
        for line in range(test.line, own[-1] + 1) if own else ():
            reached = self._closure(self.on_line(test.file, line))
            if lines := _lines(s for s in reached if self._index.is_source(s.file, s.line)):
                yield Step(line, lines)

    def on_line(self, file: str, line: int) -> list[Symbol]:
        """The functions and constants that a line names. A class stands for its constructor."""
        found: list[Symbol] = []
        for use in self._uses(file).get(line, ()):
            for symbol in self._links.likely(file, use):
                if symbol.kind != "class":
                    found += [symbol] * ((symbol.file, symbol.name_line) != (file, line))
                elif use.is_call:
                    names = [f"{symbol.name}.{own}" for own in (*_MAKERS, symbol.short_name)]
                    found += [
                        s for s in self._index.outline(symbol.file).symbols if s.name in names
                    ]
        return found

    def _of_test(self, test: str) -> Lines:
        return _lines(self._closure(self._starts(test)))

    def _starts(self, test: str) -> list[Symbol]:
        """A test, and what its set-up uses."""
        symbol = test_symbol(self._index, test)
        if symbol is None or symbol.kind == "class":
            return []
        outline, found = self._index.outline(symbol.file), [symbol]
        if set_up := language_for(symbol.file).test_set_up:
            found += [s for s in outline.symbols if re.match(set_up, self._index.text(s))]
        elif symbol.titles:
            for line, uses in self._uses(symbol.file).items():
                suite = outline.at(line) if any(use.is_call for use in uses) else symbol
                is_around = suite is None or (
                    suite.kind == "class" and suite.line <= symbol.line <= suite.end_line
                )
                if is_around and not any(use.name == "require" for use in uses):
                    found += self.on_line(symbol.file, line)
        return found

    def _closure(self, starts: Iterable[Symbol]) -> list[Symbol]:
        found = dict.fromkeys(starts)
        new = list(found)
        for _ in range(_DEEPEST):
            used = dict.fromkeys(s for user in new for s in self._used_by(user) if s not in found)
            new = list(used)[: max(0, _MOST_SYMBOLS - len(found))]
            found |= dict.fromkeys(new)
        return list(found)

    def _used_by_symbol(self, symbol: Symbol) -> list[Symbol]:
        lines = [*symbol.lines]
        if symbol.kind == "constant" and name_rules(symbol.file).has_module_statements:
            # The module's own statements may fill it.
            outline = self._index.outline(symbol.file)
            calls = (use.line for use in self._index.references(symbol.file) if use.is_call)
            lines += (line for line in calls if outline.at(line) is None)
        return [used for line in lines for used in self.on_line(symbol.file, line)]

    def _uses_by_line(self, file: str) -> dict[int, list[Reference]]:
        uses = defaultdict(list)
        is_followed = self._everywhere or not tracing_of(file)
        for use in self._index.references(file) if is_followed else ():
            uses[use.line].append(use)
        return uses


def _lines(symbols: Iterable[Symbol]) -> Lines:
    lines: Lines = {}
    for symbol in symbols:
        lines.setdefault(symbol.file, set()).update(symbol.lines)
    return lines
