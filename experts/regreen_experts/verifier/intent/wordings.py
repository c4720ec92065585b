"""Earlier wordings of a failing test, which may ask for the very same thing.

To add a message, or to split the call from the assertion, makes the text new and not the demand.
Only a run can tell: the old wording fails on today's source too, and one patch satisfies both.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Failure, function_id
from regreen_experts.runners.session import Trial
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.git import FileCommit
from regreen_experts.vcs.timeline import Code, Timeline
from regreen_experts.verifier.intent.assertions import assertion_in, birth
from regreen_experts.verifier.intent.culprit import taking_back

_MOST_TESTS, _MOST_WORDINGS = 3, 4


class Wording(Struct, frozen=True):
    failure: Failure
    """Today's."""
    edits: Trial
    """They give the test this wording."""
    written: FileCommit

    def is_met_by(self, job: Job, context: Context, patch: Patch) -> bool:
        both = Patch.of(context.index.sources, [*self.edits, *patch.edits()])
        test = self.failure.test
        with job.detached() as own_time:
            return context.session.run(own_time, [function_id(test)], both).proves(test)


def wordings(
    job: Job,
    context: Context,
    timeline: Timeline,
    births: Sequence[tuple[FileCommit | None, Failure]],
) -> list[Wording]:
    """Those that fail on today's source. `births` has the commit of each assertion's text."""
    edited = {function_id(f.test): (at, f) for at, f in reversed(births) if at and at.parent}
    return [
        wording
        for commit, failure in list(edited.values())[-_MOST_TESTS:]
        for wording in islice(_before(job, context, timeline, commit, failure), _MOST_WORDINGS)
    ]


def _before(
    job: Job, context: Context, timeline: Timeline, commit: FileCommit, failure: Failure
) -> Iterator[Wording]:
    index = context.index
    if (test := test_symbol(index, failure.test)) is None:
        return
    code = Code(index, test.file, test)
    steps = dropwhile(lambda step: step.commit.age < commit.age, timeline.steps(code))
    step = next(steps, None)
    if step is None or step.before is None or step.before.symbol is None:
        return
    edits = taking_back(code, step.before)
    old_test = Patch.of(index.sources, edits)
    run = context.session.run(job, [function_id(failure.test)], old_test)
    same = next((each for each in run.failures if each.test == failure.test), None)
    old = code.within(index.patched(old_test))
    if same and old and (written := birth(index, steps, assertion_in(old, same), set())):
        yield Wording(failure, edits, written)
        yield from _before(job, context, timeline, written, failure)
