"""Takes back each recent change in turn, to see which of them the failures depend on."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines
from regreen_experts.locator.ranking import rank
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol

_MOST_CHANGES = 8
_MOST_TESTS = 8
_SECONDS = 3.0


def cures(job: Job, context: Context) -> dict[Symbol, tuple[str, ...]]:
    """The failing tests that pass when the latest change to a function is undone."""
    if not context.history.in_git:
        return {}
    functions = [s.symbol for s in rank(context) if s.symbol.kind == "function"]
    revisions = context.history.changes(functions, context.since)
    trials: dict[Trial, Symbol] = {}
    for symbol in [s for s in functions if s in revisions and revisions[s].text][:_MOST_CHANGES]:
        now = context.index.sources.read(symbol.file)
        lines = split_lines(now)
        lines[symbol.line - 1 : symbol.end_line] = [revisions[symbol].text]
        trials[tuple(Change(symbol.file, now, "".join(lines)).edits())] = symbol
    tests = [failure.test for failure in context.failures[:_MOST_TESTS]]
    with job.part(_SECONDS) as part:
        screened = context.session.screen(part, trials, tests, isolate=True, run_all=True)
        return {trials[trial]: result.passed for trial, result in screened if result.passed}
