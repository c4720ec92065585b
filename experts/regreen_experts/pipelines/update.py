"""The other side of a repair: the user's change is meant, and the tests follow it."""

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.evidence.results import Failure
from regreen_experts.models import Model
from regreen_experts.pipelines.report import FailureGroup, Repair, Status
from regreen_experts.strategies.update_tests.strategy import update_tests
from regreen_experts.verifier.proof import Proof, with_gaps

_OFFERED = ("fixed", "doubtful")
_SLIP = "It may bless a slip: one small edit to your change makes the tests pass as they are."


def may_follow(context: Context, meant: bool) -> bool:
    """Whether an edit to the tests may be the answer to some of the failures."""
    return bool(_following(context, meant) or _mended(context))


def _following(context: Context, meant: bool) -> list[Failure]:
    tests = {
        test
        for cause in context.causes
        if cause.name in ("changed_behaviour", "unfinished_change")
        or (cause.name in ("bug", "unknown") and (meant or cause.change.broken))
        for test in cause.tests
    }
    return [failure for failure in context.failures if failure.test in tests]


def _mended(context: Context) -> list[Failure]:
    own = (cause for cause in context.causes if cause.name != "unfinished_change")
    tests = next((cause.tests for cause in own if cause.test_edits), ())
    return [failure for failure in context.failures if failure.test in tests]


def _has_slip(context: Context) -> bool:
    cause = context.cause
    return bool(cause and cause.name in ("bug", "unknown") and cause.change.slips)


def updated(job: Job, context: Context, model: Model | None) -> Repair:
    """The tests' side. Its patch is empty if they can't be updated, and its message says why."""
    if mended := _mended(context):
        own = context.about(mended)
        edits = own.cause.test_edits[:1] if own.cause else ()
        attempts = [Proof(own).test(job, each) for each in edits]
    else:
        own = context.about(_following(context, True))
        attempts = update_tests(job, own, model)
    return report_of_update(context, own.failures, attempts)


def report_of_update(
    context: Context, failures: tuple[Failure, ...], attempts: list[Attempt]
) -> Repair:
    """The last attempt is the offer. `failures` are those that it was for."""
    last = attempts[-1] if attempts else None
    best = with_gaps(last) if last and last.verdict in _OFFERED else None
    others = tuple(failure for failure in context.failures if failure not in failures)
    groups = (
        FailureGroup(failures, (), tuple(attempts), best),
        *[FailureGroup(others)][: len(others)],
    )
    repair = Repair("unfixed", "", context.baseline, groups=groups, causes=context.causes)
    if best is None:
        why = last.reason if last else "They expect nothing that Regreen can rewrite."
        return replace(repair, message=f"The tests were not updated. {why}")
    candidate, left = best.candidate, {failure.test for failure in best.failures}
    doubt = best.reason if best.verdict == "doubtful" else ""
    if _has_slip(context):
        doubt = f"{_SLIP} {doubt}".strip()
    status: Status = "partial" if left or others else "doubtful" if doubt else "updated"
    reason = "" if best.verdict == "doubtful" else best.reason
    return replace(
        repair,
        status=status,
        message=" ".join(filter(None, (doubt, best.evidence, reason))),
        patch=candidate.patch,
        rung=candidate.strategy,
        summary=candidate.summary,
        evidence=best.evidence,
        doubt=doubt,
        fixed_tests=tuple(failure.test for failure in failures if failure.test not in left),
        side="tests",
    )


def chosen(source: Repair, update: Repair | None, *, meant: bool) -> Repair:
    """The side that was asked for, with the other as its alternative."""
    offers = (update,) if update and update.patch.changes else ()
    if not meant:
        return source if source.status == "fixed" else replace(source, alternatives=offers)
    if source.status == "fixed":
        is_finished = source.cause is not None and source.cause.name == "unfinished_change"
        if is_finished:
            return replace(source, status="updated")
        return replace(source, alternatives=offers)
    takes_back = any(group.best and group.best.reverts for group in source.groups)
    if update is None or (source.patch.changes and not (offers or takes_back)):
        return source
    return replace(update, alternatives=(source,) if source.patch.changes else ())
