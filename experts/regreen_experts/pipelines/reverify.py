"""Verifies a fix again, on text that changed after it was verified or on the last commit."""

from msgspec.structs import replace

from regreen_experts.causes.breaking import recent_change
from regreen_experts.context.context import Context
from regreen_experts.core.carrying import carried
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.results import Run, file_of, function_id
from regreen_experts.pipelines.outcome import report_of
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup, Repair
from regreen_experts.pipelines.update import report_of_update
from regreen_experts.runners.session import Runner
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.slow_suite import SlowSuite
from regreen_experts.verifier.updates.verifier import verify_update
from regreen_experts.verifier.verifier import Verifier


def verify_again(job: Job, runner: Runner, index: SymbolIndex, repair: Repair) -> Repair | None:
    """None if the user edited the same lines, or if the fix no longer holds or is needed."""
    patch = carried(repair.patch, index.sources)
    if repair.rung is None or patch is None:
        return None
    parts = [group.best.candidate for group in repair.groups if group.best]
    notes = tuple(note for part in parts for note in part.notes)
    accepted = all(part.accepted for part in parts)
    candidate = Candidate(patch, repair.rung, repair.summary, repair.doubt, notes, accepted)
    with runner.open(index) as session:
        job.report("verify", "The project has changed, so the fix is tested again")
        staged = session.capabilities().staged
        suite = staged.run_if_quick(job) if staged else session.run(job)
        baseline, whole = suite or Run({}, complete=False), suite is not None
        # The user may have named tests that the suite leaves out, or have deleted some since.
        left_out = [test for test in repair.fixed_tests if not baseline.outcomes_of(test)]
        if named := [test for test in left_out if index.sources.exists(file_of(test))]:
            baseline = baseline.joined(session.run(job, named))
        # An id with a fresh parameter at each collection stands for its whole function.
        gone = {function_id(test) for test in repair.fixed_tests if test not in baseline.outcomes}
        failures = tuple(
            failure
            for failure in baseline.failures
            if failure.test in repair.fixed_tests or function_id(failure.test) in gone
        )
        if not failures:
            return None
        context = Context(index, session, failures, baseline=baseline, whole=whole)
        if repair.side == "tests":
            return _update_again(job, replace(context, causes=repair.causes), repair, candidate)
        cause = repair.cause
        if cause and cause.name != "unknown":
            context = replace(context, change=recent_change(job, context))
        slow = None if whole else SlowSuite(context)
        attempt = Verifier(context, slow).verify(job, candidate)
        if slow and attempt.verdict in ("fixed", "doubtful"):
            attempt = Proof(context, slow).confirm(job, attempt)
    log = RepairLog(context)
    recalled = tuple(note for group in repair.groups if group.best for note in group.notes)
    expert = repair.groups[0].expert
    group = FailureGroup(failures, repair.suspects, (attempt,), attempt, recalled, expert)
    if not log.record(group):
        return None
    again = replace(report_of(log), causes=repair.causes, alternatives=repair.alternatives)
    is_finished = (repair.status, again.status) == ("updated", "fixed")
    return replace(again, status="updated") if is_finished else again


def _update_again(
    job: Job, context: Context, repair: Repair, candidate: Candidate
) -> Repair | None:
    if repair.cause and repair.cause.name == "test_bug":
        attempt = Proof(context).test(job, candidate)
    else:
        change = recent_change(job, context)
        attempt = verify_update(job, replace(context, change=change), candidate)
    again = report_of_update(context, context.failures, [attempt])
    return replace(again, alternatives=repair.alternatives) if again.patch.changes else None


def check_alone(job: Job, runner: Runner, committed: SymbolIndex, repair: Repair) -> None:
    """Raise if, on the last commit, the fix breaks a test or leaves one of its own failing."""
    patch = carried(repair.patch, committed.sources)
    if repair.rung is None or patch is None:
        raise RegreenError(
            "The fix is in a file that is not committed, or at or next to uncommitted lines, so it"
            " can't be committed alone. No branch was made. Commit those first, or use --apply."
        )
    with runner.open(committed) as session:
        job.report("verify", "Testing the fix without your uncommitted changes")
        proof = Proof(Context(committed, session, baseline=session.run(job)))
        kept = proof.keeps(job, Candidate(patch, repair.rung, repair.summary))
    failures = kept.run.failures if kept.run else kept.failures
    failing = [each.test for each in failures if not kept.run or each.test in repair.fixed_tests]
    if failing or kept.run is None:
        raise RegreenError(
            f"The fix needs your uncommitted changes: without them, {listed(failing) or 'a test'}"
            " would not pass. No branch was made. Commit those first, or use --apply."
        )
