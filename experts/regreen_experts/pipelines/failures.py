"""The first step of a repair: run the tests, and see which fail."""

from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.causes.new_connections import with_new_connections
from regreen_experts.causes.not_started import why_not_started
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Run, file_of, is_within
from regreen_experts.runners.unreachable import describe_unreachable


class NotStarted(RegreenError):
    """The tests did not even start, and the cause is known."""

    def __init__(self, cause: Cause) -> None:
        steps = "".join(f" Next: {step}" for step in cause.next_steps[:1])
        super().__init__(cause.explanation + steps)
        self.cause = cause


def run_tests(job: Job, context: Context, tests: Sequence[str]) -> Run:
    """Run the named tests, or all. It is an error if there is none to run."""
    sources = context.index.sources
    for test in tests:
        if not (sources.exists(file_of(test)) or (sources.root / test).is_dir()):
            raise RegreenError(f"There is no test {test}: {file_of(test)} does not exist.")
    job.report("test", f"Running {tests[0] if len(tests) == 1 else 'the tests'}")
    try:
        run = context.session.run(job, tests)
    except RegreenError as error:
        if cause := why_not_started(context.index, context.session.settings, error):
            raise NotStarted(cause) from error
        raise
    if _is_cut_off(run):
        run = with_new_connections(job, context, run)
    if _is_cut_off(run):
        raise RegreenError(describe_unreachable(run.unreachable))
    if all(failure.phase != "collect" for failure in run.failures):
        if missing := [test for test in tests if not run.outcomes_of(test)]:
            raise RegreenError(f"The runner found no test {missing[0]}.")
        if not run.outcomes:
            raise RegreenError(f"The runner found no tests in {sources.root}.")
    job.emit(Tested(run))
    return run


def _is_cut_off(run: Run) -> bool:
    """A few other failures are likely to have the same cause."""
    return bool(run.unreachable) and len(run.unreachable) >= len(run.failures)


def find_failures(
    job: Job, context: Context, tests: Sequence[str], *, whole: bool = True
) -> Context:
    """The context with its baseline, and with the failures among the named tests, or among all.

    Without `whole`, and in a slow suite, named tests that fail are enough of a baseline.
    """
    can = context.session.capabilities()
    if tests and can.staged:
        can.staged.start_from(tests, trusting=not whole)
    if can.warm_up:
        can.warm_up()
    run = run_tests(job, context, tests)
    only_named = replace(context, baseline=run, failures=run.failures, whole=False)
    if tests and run.failures and not whole:
        return only_named
    baseline = run
    if tests:
        job.report("test", "Running the other tests")
        staged = can.staged if run.failures else None
        others = staged.run_if_quick(job) if staged else context.session.run(job)
        if others is None:
            return only_named
        baseline = others.joined(run)
    # A named test that passed alone may still fail with the others.
    failures = run.failures or tuple(
        failure
        for failure in baseline.failures
        if any(is_within(failure.test, test) for test in tests)
    )
    if not failures and not run.passed:
        raise RegreenError("Every test was skipped or is expected to fail, so none can be proved.")
    return replace(context, baseline=baseline, failures=failures)
