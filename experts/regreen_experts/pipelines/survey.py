"""The first steps of a repair: find the failures, trace them, and rank the suspects."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted
from regreen_experts.evidence.results import Failure, Run, Visit, file_of, function_id, is_within
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.locator.evidence import Evidence
from regreen_experts.locator.passes import Passes
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.reached import with_reach
from regreen_experts.locator.sample import sample, without_slowest
from regreen_experts.notes.placing import notes_at
from regreen_experts.runners.services import down
from regreen_experts.runners.session import SLOW_SECONDS, Session, Staged
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.vcs.history import History
from regreen_memory import Memory

_MOST_TRACED = 40
_MOST_VISITED = 8


class Survey(Struct, frozen=True):
    baseline: Run
    failures: tuple[Failure, ...]
    """Those that were asked about."""
    whole: bool = True
    """Whether the baseline is the whole suite."""

    @property
    def is_slow(self) -> bool:
        return not self.whole or self.baseline.seconds > SLOW_SECONDS


class Past(Struct, frozen=True):
    """What earlier runs and repairs tell of where a fault is."""

    passes: Passes
    memory: Memory

    def added_to(self, evidence: Evidence) -> Evidence:
        last_passed = self.passes.last(failure.test for failure in evidence.failures)
        if not self.memory.settings().recalls:
            return replace(evidence, last_passed=last_passed)
        self.memory.refresh()

        @cache
        def cases(symbol: Symbol) -> list[str]:
            notes = (each.note for each in notes_at(self.memory.catalog, evidence.index, symbol))
            return [note.title for note in notes if (note.kind, note.status) == ("case", "active")]

        return replace(evidence, last_passed=last_passed, past_cases=cases)


def run_tests(job: Job, session: Session, index: SymbolIndex, tests: Sequence[str]) -> Run:
    """Run the named tests, or all. It is an error if there is none to run."""
    for test in tests:
        if not (index.sources.exists(file_of(test)) or (index.sources.root / test).is_dir()):
            raise RegreenError(f"There is no test {test}: {file_of(test)} does not exist.")
    job.report("test", f"Running {tests[0] if len(tests) == 1 else 'the tests'}")
    run = session.run(job, tests)
    # The few other failures are likely to have the same cause.
    if run.unreachable and len(run.unreachable) >= len(run.failures):
        raise RegreenError(down(run.unreachable))
    if all(failure.phase != "collect" for failure in run.failures):
        if missing := [test for test in tests if not run.outcomes_of(test)]:
            raise RegreenError(f"The runner found no test {missing[0]}.")
        if not run.outcomes:
            raise RegreenError(f"The runner found no tests in {index.sources.root}.")
    return run


def survey(
    job: Job, session: Session, index: SymbolIndex, tests: Sequence[str], *, whole: bool = True
) -> Survey:
    """Without `whole`, named tests that fail are enough. So they are in a slow suite."""
    if tests and isinstance(session, Staged):
        session.start_from(tests, trusting=not whole)
    session.warm_up()
    run = run_tests(job, session, index, tests)
    if tests and run.failures and not whole:
        return Survey(run, run.failures, whole=False)
    baseline = run
    if tests:
        job.report("test", "Running the other tests")
        staged = session if run.failures and isinstance(session, Staged) else None
        others = staged.run_if_quick(job) if staged else session.run(job)
        if others is None:
            return Survey(run, run.failures, whole=False)
        baseline = others.joined(run)
    # A named test that passed alone may still fail with the others.
    failures = run.failures or tuple(
        failure
        for failure in baseline.failures
        if any(is_within(failure.test, test) for test in tests)
    )
    if not failures and not run.passed:
        raise RegreenError("Every test was skipped or is expected to fail, so none can be proved.")
    return Survey(baseline, failures)


def gather(
    job: Job,
    session: Session,
    index: SymbolIndex,
    found: Survey,
    *,
    quick: bool = False,
    guards: Sequence[str] = (),
) -> Evidence:
    """`quick` is enough for ranking. A repair also needs to know which tests guard each line.

    `guards` are passing tests that must be traced.
    """
    job.report("locate", f"Tracing {counted(len(found.failures), 'failing test')}")
    # When there are too many, one of each function comes first.
    firsts = {function_id(failure.test): failure.test for failure in reversed(found.failures)}
    failing = [*dict.fromkeys([*reversed(firsts.values()), *(f.test for f in found.failures)])]
    if guards and not found.whole and isinstance(session, Staged):
        session.start_from([*failing, *guards])
    if found.whole:
        passing = without_slowest(found.baseline, failing)
    else:
        passing = [test for test in session.collected(job, failing) if test not in failing]
    near = set(map(file_of, failing))
    passing = sample(passing, failing) if quick or not found.whole else passing
    passing.sort(key=lambda test: file_of(test) not in near)
    passing = list(dict.fromkeys([*guards, *passing]))
    coverage = session.trace(job, failing[:_MOST_TRACED], passing)
    for failure in found.failures:
        sibling = coverage.failing.get(firsts[function_id(failure.test)], {})
        coverage.failing.setdefault(failure.test, sibling)
    return with_reach(Evidence(index, History(index), found.failures, coverage), passing)


def suspects_of(evidence: Evidence, baseline: Run) -> tuple[Suspect, ...]:
    suspects = rank(evidence)
    if not suspects and baseline.shadowed:
        file, path = min(baseline.shadowed.items())
        raise RegreenError(
            f"The tests import {path}, not the project's {file}, so no edit here can change them."
            " Install the project in editable mode (`pip install -e .`)."
        )
    return suspects


def values_at(
    job: Job, session: Session, evidence: Evidence, suspects: Sequence[Suspect]
) -> dict[Symbol, list[Visit]]:
    symbols = [s.symbol for s in suspects[:_MOST_VISITED] if s.symbol.kind == "function"]
    passing = {test: 0 for symbol in symbols[:3] for test in evidence.coverage.reaching(symbol)[:6]}
    failing = [failure.test for failure in evidence.failures[:4]]
    return session.visit(job, symbols, failing, list(passing)) if symbols else {}
