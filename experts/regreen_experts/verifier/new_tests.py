"""Whether new tests are worth having: they catch a mutant, or they show a reported bug."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import counted, first_line, listed
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol, is_test_code
from regreen_experts.verifier.proof import denied
from regreen_experts.verifier.reach import cut_short, lines_run
from regreen_experts.verifier.task_verifier import TaskVerifier

Mutants = Callable[[Context, dict[Symbol, list[int]]], list[Trial]]
"""Small faults on the given lines of some functions."""

_SCREENING_SECONDS = 20.0
_MOST_CONFIRMED = 4


def verify_tests(
    job: Job,
    verifier: TaskVerifier,
    candidate: Candidate,
    targets: Sequence[Symbol],
    mutants: Mutants,
) -> Attempt:
    run = _run(job, verifier, candidate)
    if isinstance(run, Attempt):
        return run
    if run.failures or not run.passed:
        reason = _told(run.failures[0]) if run.failures else "None of its tests ran to a pass."
        return Attempt(candidate, "failed", reason, failures=run.failures, run=run)
    tests, names = run.passed, listed([target.name for target in targets])
    with verifier.after(candidate.patch) as after:
        index, session = after.index, after.session
        ran = lines_run(job, session, tests)
        lines = {
            target: own
            for target in targets
            if (own := sorted(ran.get(target.file, set()).intersection(_body(target))))
        }
        if not lines:
            return Attempt(candidate, "refused", f"Its tests never run {names}.")
        job.report("verify", f"Trying the new tests on mutants of {names}")
        trials = mutants(after, lines)
        trials = trials or [(edit,) for edit in cut_short(index, lines, raises=False)]
        with job.detached() as own_time, own_time.part(_SCREENING_SECONDS) as part:
            screened = list(session.screen(part, trials, tests))
        caught = [trial for trial, result in screened if result.failed]
        # A mutant that crashes would fail even a test that asserts nothing.
        fresh = (session.run(job, tests, Patch.of(index.sources, trial)) for trial in caught)
        if not any(
            any(map(_is_assertion, run.failures))
            for _, run in zip(range(_MOST_CONFIRMED), fresh, strict=False)
        ):
            reason = f"Its tests still pass when {names} returns wrong results. Check exact values."
            return Attempt(candidate, "refused", reason)
    kept = verifier.keeps(job, candidate)
    if kept.verdict == "broke":
        return kept
    if kept.run and (late := [f for f in kept.run.failures if f.test in tests]):
        return Attempt(candidate, "failed", f"With the whole suite, {_told(late[0])}")
    one = len(tests) == 1
    evidence = (
        f"{counted(len(tests), 'new test')} pass{'es' * one}, run{'s' * one}"
        f" {listed([target.name for target in lines])} and fail{'s' * one} on {len(caught)} of"
        f" {counted(len(screened), 'mutant')}."
    )
    others = f" {kept.evidence}" if verifier.baseline(job).passed else ""
    return replace(kept, verdict="fixed", evidence=evidence + others)


def verify_reproduction(job: Job, verifier: TaskVerifier, candidate: Candidate) -> Attempt:
    """`unverified` if it fails as a test of a real bug would. Only a person knows which bug."""
    run = _run(job, verifier, candidate)
    if isinstance(run, Attempt):
        return run
    if not run.failures:
        return Attempt(candidate, "failed", "Its test passes, so it does not show the bug.")
    for failure in run.failures:
        in_source = any(not is_test_code(frame.file) for frame in failure.frames)
        if failure.phase != "call" or not (in_source or _is_assertion(failure)):
            return Attempt(candidate, "failed", f"The test itself is broken: {_told(failure)}")
    return Attempt(candidate, "unverified", failures=run.failures, run=run)


def _run(job: Job, verifier: TaskVerifier, candidate: Candidate) -> Run | Attempt:
    for change in candidate.patch.changes:
        if change.before is not None or not is_test_code(change.file):
            return Attempt(candidate, "refused", f"It changes {change.file}, which is read-only.")
    if flaw := verifier.flaw(candidate, is_source=False):
        return flaw
    job.report("verify", "Running the new tests")
    run = verifier.context.session.run(
        job, [c.file for c in candidate.patch.changes], candidate.patch
    )
    return denied(candidate, run) if run.denied else run


def _body(function: Symbol) -> range:
    return range(min(function.name_line + 1, function.end_line), function.end_line + 1)


def _is_assertion(failure: Failure) -> bool:
    return failure.exception.rpartition(".")[2] in ("AssertionError", "Failed")


def _told(failure: Failure) -> str:
    name = failure.test.partition("::")[2] or failure.test
    return f"{name} fails with {failure.exception}: {first_line(failure.message)}"
