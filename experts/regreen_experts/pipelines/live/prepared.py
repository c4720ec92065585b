"""The answer that Fix or Update would give, made beforehand where it costs little."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause, ranked_causes
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.update import updated
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_memory import Memory, Note

_MOST_SUITE_SECONDS = 20.0
_BUDGET_SECONDS = 60.0


class Answer(Struct, frozen=True):
    repair: Repair | None
    notes: dict[str, Note]
    """A note that has come since, such as a rejection, may change the answer."""

    def given(self, repairer: Repairer, tests: Sequence[str], *, meant: bool) -> Repair | None:
        """The repair, if this repairer would come to the same for these failing tests."""
        repair = self.repair
        if repair is None or repairer.advice.expert or self.is_outdated(repairer.memory):
            return None
        if repairer.model and not repair.is_proved:
            return None
        own = {failure.test for failure in repair.failures}
        is_one_fix = repair.status == "fixed" and len(repair.groups) == 1
        if not (own == set(tests) or (is_one_fix and own.issuperset(tests))):
            return None
        if meant and is_one_fix and repair.cause and repair.cause.name == "unfinished_change":
            return replace(repair, status="updated")
        return repair if meant == (repair.side == "tests") else None

    def is_outdated(self, memory: Memory) -> bool:
        return self.notes != _notes(memory)


def prepared(job: Job, repairer: Repairer, context: Context) -> Answer:
    """For the explained failures of a whole run. It stores nothing."""
    notes = _notes(repairer.memory)
    cause = next(filter(_is_cheap, ranked_causes(context.causes)), None)
    if cause is None or context.baseline.seconds > _MOST_SUITE_SECONDS:
        return Answer(None, notes)
    context = context.narrowed([own for own in context.failures if own.test in cause.tests])
    repair: Repair | None
    if cause.name == "test_bug" or (cause.name == "changed_behaviour" and not cause.change.slips):
        with job.part(_BUDGET_SECONDS) as timed:
            repair = updated(timed, context, None)
    else:
        repair = _without_search(job, repairer, context)
    return Answer(repair if repair and repair.patch.changes else None, notes)


def _is_cheap(cause: Cause) -> bool:
    if cause.name in ("bug", "unknown"):
        return bool(cause.change.slips)
    if cause.name == "test_bug":
        return bool(cause.test_edits)
    return cause.name in ("unfinished_change", "changed_behaviour")


class _NeedsSearch(Exception):
    pass


def _without_search(job: Job, repairer: Repairer, context: Context) -> Repair | None:
    def give_up(job: Job, context: Context, log: AttemptLog) -> None:
        raise _NeedsSearch

    try:
        repair = replace(repairer, search=give_up).answer(job, context, _BUDGET_SECONDS)
    except _NeedsSearch:
        return None
    return None if repair.warnings else repair


def _notes(memory: Memory) -> dict[str, Note]:
    memory.refresh()
    return dict(memory.catalog.notes)
