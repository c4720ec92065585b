"""The locate step of a repair: trace the failures, add their past, and rank the suspects."""

from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.reached import with_reach
from regreen_experts.locator.sample import sample, without_slowest
from regreen_experts.notes.placing import notes_at
from regreen_experts.symbols import Symbol
from regreen_memory import Memory

_MOST_TRACED = 40
_MOST_VISITED = 8


def traced(
    job: Job, context: Context, *, quick: bool = False, guards: Sequence[str] = ()
) -> Context:
    """The context with its coverage. `guards` are passing tests that must be traced.

    `quick` is enough for ranking. A repair also needs to know which tests guard each line.
    """
    session, failures = context.session, context.failures
    job.report("locate", f"Tracing {counted(len(failures), 'failing test')}")
    # When there are too many, one of each function comes first.
    firsts = {function_id(failure.test): failure.test for failure in reversed(failures)}
    failing = [*dict.fromkeys([*reversed(firsts.values()), *context.failing_tests])]
    if guards and not context.whole and (staged := session.capabilities().staged):
        staged.start_from([*failing, *guards])
    if context.whole:
        passing = without_slowest(context.baseline, failing)
    else:
        passing = [test for test in session.collected(job, failing) if test not in failing]
    near = set(map(file_of, failing))
    passing = sample(passing, failing) if quick or not context.whole else passing
    passing.sort(key=lambda test: file_of(test) not in near)
    passing = list(dict.fromkeys([*guards, *passing]))
    coverage = session.trace(job, failing[:_MOST_TRACED], passing)
    for failure in failures:
        sibling = coverage.failing.get(firsts[function_id(failure.test)], {})
        coverage.failing.setdefault(failure.test, sibling)
    return with_reach(replace(context, coverage=coverage), passing)


def with_past(context: Context, memory: Memory) -> Context:
    """The context with what earlier repairs tell of where a fault is."""
    if not memory.settings().recalls:
        return context
    memory.refresh()

    @cache
    def cases(symbol: Symbol) -> list[str]:
        notes = (each.note for each in notes_at(memory.catalog, context.index, symbol))
        return [note.title for note in notes if (note.kind, note.status) == ("case", "active")]

    return replace(context, past_cases=cases)


def with_suspects(context: Context) -> Context:
    suspects = rank(context)
    if not suspects and context.baseline.shadowed:
        file, path = min(context.baseline.shadowed.items())
        raise RegreenError(
            f"The tests import {path}, not the project's {file}, so no edit here can change them."
            " Install the project in editable mode (`pip install -e .`)."
        )
    return replace(context, suspects=suspects)


def with_values(job: Job, context: Context) -> Context:
    """The context with the values seen in a few calls of its first suspects."""
    symbols = [s.symbol for s in context.suspects[:_MOST_VISITED] if s.symbol.kind == "function"]
    failing = context.failing_tests[:4]
    inspectors = (context.session.capabilities(test).inspector for test in failing)
    if not (symbols and (inspector := next(filter(None, inspectors), None))):
        return context
    passing = {test: 0 for symbol in symbols[:3] for test in context.coverage.reaching(symbol)[:6]}
    return replace(context, visits=inspector.visit(job, symbols, failing, list(passing)))
