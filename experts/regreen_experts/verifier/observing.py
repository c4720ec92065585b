"""Watches patched functions on the tests' inputs and on inputs near them."""

from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Call, Result
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.changed import changed_symbols

_MOST_FUNCTIONS, _MOST_TESTS = 3, 10


class Observation(Struct, frozen=True):
    call: Call
    before: Result
    after: Result

    @property
    def changed(self) -> bool:
        return self.before.digest != self.after.digest

    @property
    def example(self) -> str:
        return f"{self.call.text} now {told(self.after)}, where the old code {told(self.before)}."


class ObservedBehaviour(Struct, frozen=True):
    seen: tuple[Observation, ...] = ()
    bypassed: tuple[str, ...] = ()
    """Lines that the patch keeps, and that those calls ran only without it."""
    untested: tuple[str, ...] = ()
    """The same for the tests' own calls alone."""


def told(result: Result) -> str:
    if result.text == "Timeout":
        return "never ends"
    return f"{'raises' if result.kind == 'raises' else 'gives'} {result.text}"


def observe(job: Job, context: Context, patches: Sequence[Patch]) -> list[ObservedBehaviour]:
    """For each patch, the same calls of the functions that the first few change."""
    changed = (symbol for patch in patches for symbol in changed_symbols(context.index, patch))
    functions = dict.fromkeys(symbol for symbol in changed if symbol.kind == "function")
    failing = context.failing_tests[:5]
    trials = [(), *(patch.edits() for patch in patches)]
    observed = [ObservedBehaviour() for _ in patches]
    for symbol in list(functions)[:_MOST_FUNCTIONS]:
        if not (comparer := context.session.capabilities(symbol.file).comparer):
            continue
        passing = context.coverage.reaching(symbol)[:_MOST_TESTS]
        behaviour = comparer.compare(job, symbol, trials, failing, passing)
        old = behaviour.versions.get(0)
        for at, patch in enumerate(patches):
            if old and (new := behaviour.versions.get(at + 1)):
                so_far = observed[at]
                observed[at] = ObservedBehaviour(
                    so_far.seen
                    + tuple(map(Observation, behaviour.calls, old.results, new.results)),
                    so_far.bypassed + _bypassed(symbol, patch, old.reached, new.reached),
                    so_far.untested + _bypassed(symbol, patch, old.tested, new.tested),
                )
    return observed


def altered(job: Job, context: Context, tests: Sequence[str], patch: Patch) -> Observation | None:
    """The simplest call that had a result, and has another with the patch."""
    found: list[Observation] = []
    trials = [(), patch.edits()]
    for symbol in (s for s in changed_symbols(context.index, patch) if s.kind == "function"):
        if not (comparer := context.session.capabilities(symbol.file).comparer):
            continue
        behaviour = comparer.compare(job, symbol, trials, (), tests[:_MOST_TESTS])
        if (old := behaviour.versions.get(0)) and (new := behaviour.versions.get(1)):
            found += map(Observation, behaviour.calls, old.results, new.results)
    visible = (
        each
        for each in found
        if each.changed and each.before.text != each.after.text
        if each.before.kind not in ("raises", "unknown") and each.after.kind != "unknown"
    )
    return min(visible, key=lambda each: len(each.call.text), default=None)


def _bypassed(symbol: Symbol, patch: Patch, before: list[int], after: list[int]) -> tuple[str, ...]:
    change = next((change for change in patch.changes if change.file == symbol.file), None)
    if change is None:
        return ()
    lines, hunks = split_lines(change.before or ""), change.hunks()

    def moved(line: int) -> int:
        return line + sum(len(h.lines) - (h.end - h.start) for h in hunks if h.end <= line)

    first = symbol.line - 1
    kept = (first + at for at in before if not any(h.start <= first + at < h.end for h in hunks))
    return tuple(lines[line].strip() for line in kept if moved(line) - moved(first) not in after)
