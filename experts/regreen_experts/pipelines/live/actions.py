"""What the user asks for, starting from what is known of the snapshot.

Only what the code was shown to decide is taken over. All else is found out anew, since it may
depend on something outside the files.
"""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.causes.explain import tell
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Failure, Run, is_within
from regreen_experts.pipelines import failures
from regreen_experts.pipelines.live.findings import Findings
from regreen_experts.pipelines.live.knowledge import Knowledge
from regreen_experts.pipelines.locate import location_of, with_location
from regreen_experts.pipelines.remember import remember_run
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Location, Repair
from regreen_experts.pipelines.tracing import with_values
from regreen_experts.runners.session import Runner

_RECENT_SECONDS = 5.0
"""A run that ended this recently is as good as one made for the action."""


def run_tests(job: Job, known: Knowledge, tests: Sequence[str]) -> Run:
    """Always a real run. If it has other results than were known, it replaces all that was."""
    with known.attended(job, waits=False) as found:
        if found.is_perishable:
            found = known.anew()
        run = failures.run_tests(job, found.blank, tests)
        if found.is_contradicted_by(run):
            known.anew()
        elif not tests and found.whole is None:
            found.saw_whole(run)
    return run


def locate(
    job: Job, known: Knowledge, tests: Sequence[str], run: Run | None, *, values: bool
) -> Location:
    """A `run` that has just been made of these tests is not made again."""
    with known.attended(job) as found:
        if context := _lasting(found, tests):
            tell(job, context.causes)
        else:
            if not (run and found.has_run) or found.explained:
                found = known.anew()
            context = found.blank
            if run and run.failures:
                context = replace(context, baseline=run, failures=run.failures, whole=not tests)
            else:
                context = failures.find_failures(job, context, tests, whole=False)
            found.repairer.passes.record(context.baseline)
            context = found.explain(job, context)
        if found.located and found.located.failures == context.failures:
            context = found.located
        elif context.failures:
            context = with_location(job, context, found.repairer.memory)
        return location_of(with_values(job, context) if values else context)


def repair(
    job: Job,
    known: Knowledge,
    repairer: Repairer,
    tests: Sequence[str],
    budget: float | None,
    *,
    meant: bool,
    so_far: bool,
) -> Repair:
    """The `repairer`'s runner is not used.

    With `so_far`, the tests are the first that the loop saw fail, and stand for all that do.
    """
    started = time.monotonic()
    with known.attended(job, needs_whole=True) as found:
        if context := _lasting(found, tests):
            tell(job, context.causes)
        else:
            if not _is_recent(found):
                found = known.anew()
            context = _explained(job, found, tests, so_far=so_far)
        if context is None:
            repairer = replace(repairer, runner=known.anew().repairer.runner)
            return repairer.repair(job, known.index, tests, budget, meant=meant)
        repairer, answer = replace(repairer, runner=found.repairer.runner), found.answer
        repair = answer.given(repairer, context.failing_tests, meant=meant) if answer else None
        if repair is None:
            update = answer.given(repairer, context.failing_tests, meant=True) if answer else None
            if repairer.model or (update and update.side != "tests"):
                update = None
            repair = repairer.answer(
                job, context, budget, meant=meant, started=started, update=update, leave=found.rest
            )
    remember_run(repairer.memory, known.index, repair)
    return repair


def runner(job: Job, known: Knowledge) -> Runner:
    """For work that opens its own session in the kept copies."""
    with known.attended(job, waits=False):
        return known.anew().repairer.runner


def _lasting(found: Findings, tests: Sequence[str]) -> Context | None:
    context = found.lasting(_failures_of(found.whole, tests, surely=True))
    return context if context and context.whole else None


def _is_recent(found: Findings) -> bool:
    """Whether nothing that it holds is older than a moment, or has a cause that may have gone."""
    if found.is_perishable:
        return False
    if found.whole is None:
        return True
    is_usable = bool(found.whole.failures) and found.has_run
    return is_usable and time.monotonic() - found.whole_at < _RECENT_SECONDS


def _explained(job: Job, found: Findings, tests: Sequence[str], *, so_far: bool) -> Context | None:
    """From a run of the whole suite. None where named tests need a run of their own."""
    can, is_new = found.blank.session.capabilities(), found.whole is None
    if can.warm_up and not found.is_slow:
        can.warm_up()
    if is_new:
        if tests and not (can.staged and all(map(found.is_test, tests))):
            return None
        job.report("test", "Running the tests")
        try:
            if tests:
                found.run_whole(job)
            else:
                found.saw_whole(failures.find_failures(job, found.blank, ()).baseline)
        except failures.NotStarted:
            return None
        except RegreenError:
            # The ordinary way has the better words for it.
            if tests:
                return None
            raise
    whole = found.whole
    failing = _failures_of(whole, tests, surely=not is_new)
    if whole is None or (not failing and (tests or not is_new)):
        return None
    if whole.unreachable and (tests or not is_new):
        return None
    job.emit(Tested(whole))
    failing = whole.failures if so_far else failing
    return found.explain(job, replace(found.blank, baseline=whole, failures=failing))


def _failures_of(run: Run | None, tests: Sequence[str], *, surely: bool) -> tuple[Failure, ...]:
    """Empty if the run lacks one of the tests, or with `surely` if one of them did not fail."""
    if run is None or not all(map(run.outcomes_of, tests)):
        return ()
    if surely and not all(any(is_within(f.test, test) for f in run.failures) for test in tests):
        return ()
    return tuple(f for f in run.failures if any(is_within(f.test, t) for t in tests or (".",)))
