"""Which tests run some code, and whether they run every statement that a patch changes."""

from collections.abc import Iterable, Sequence

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Edit, Patch
from regreen_experts.evidence.results import Lines
from regreen_experts.languages.adapter import tracing_of
from regreen_experts.runners.session import Session
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.verifier.regressions import broken_tests
from regreen_experts.verifier.task_verifier import TaskVerifier

_MOST_TRACED = 150


def tests_running(job: Job, verifier: TaskVerifier, patch: Patch) -> list[str]:
    """The passing tests that call a function which the patch changes."""
    index, baseline = verifier.context.index, verifier.baseline(job)
    functions = [symbol for symbol in changed_symbols(index, patch) if symbol.kind == "function"]
    if not (functions and baseline.passed):
        return []
    job.report("verify", "Looking for the tests that run the change")
    # One run in which the functions raise costs less than tracing a whole suite.
    trips = cut_short(index, functions, raises=True)
    tripped = verifier.context.session.run(job, (), Patch.of(index.sources, trips))
    return list(broken_tests(baseline, tripped))


def unreached(job: Job, verifier: TaskVerifier, patch: Patch, tests: Sequence[str]) -> list[str]:
    """The changed places that none of these tests runs, in words."""
    index = verifier.context.index
    patched = patch.laid_over(index.sources)
    constants = [
        symbol.name
        for symbol in changed_symbols(index, patch)
        if symbol.kind == "constant" and index.text(symbol) not in patched.read(symbol.file)
    ]
    # A branch that no test took may have been dropped, and then the new code is all run.
    undone = [Change(change.file, change.after, change.before or "") for change in patch.changes]
    if places := constants + _not_run(undone, lines_run(job, verifier.context.session, tests), ""):
        return places
    with verifier.after(patch) as after:
        return _not_run(patch.changes, lines_run(job, after.session, tests), "the new ")


def _not_run(changes: Sequence[Change], ran: Lines, which: str) -> list[str]:
    return [
        f"{which}{change.file}:{rows[0]}"
        for change in changes
        if (tracing := tracing_of(change.file))
        for rows in tracing.new_statements(change)
        if ran.get(change.file, set()).isdisjoint(rows)
    ]


def lines_run(job: Job, session: Session, tests: Sequence[str]) -> Lines:
    ran: Lines = {}
    step = -(-len(tests) // _MOST_TRACED)
    for lines in session.trace(job, tests[::step], ()).failing.values():
        for file, own in lines.items():
            ran.setdefault(file, set()).update(own)
    return ran


def cut_short(index: SymbolIndex, functions: Iterable[Symbol], *, raises: bool) -> list[Edit]:
    """The edits by which these functions raise, or else return nothing, as soon as they start."""
    return [own.cut_short(index, f, raises) for f in functions if (own := tracing_of(f.file))]
