"""The tests or their fixtures are at fault, and the source is not.

`edits` finds what was last done to the tests. `errors` reads the faults that an error shows by
itself, and `slips` guesses at typos, which count only if the mended test passes. A test that asks
for something new, or finds a real bug, has none of these signs.

    find(job, context).explanation  # "`quantity` became `quantiy` in tests/conftest.py:5 ..."
"""

from itertools import chain, islice

from regreen_experts.causes.test_bug import errors, slips
from regreen_experts.causes.test_bug.edits import Fault, edits_to_tests
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure

_MOST_RUNS = 3
_MOST_FAILURES = 20


def find(job: Job, context: Context) -> Cause | None:
    failures = [f for f in context.failures if f.test not in context.change.broken and not f.hung]
    if not failures:
        return None
    kinds = list({_kind(failure): failure for failure in reversed(failures)}.values())[::-1]
    kinds = kinds[:_MOST_FAILURES]
    edits = edits_to_tests(context, kinds)
    for failure in kinds:
        if fault := errors.fault_in(context, edits, failure):
            return _cause(fault, [f.test for f in failures if _kind(f) == _kind(failure)])
    guesses = chain.from_iterable(slips.guesses(context, edits, failure) for failure in kinds)
    tests = [failure.test for failure in failures]
    tried: set[Patch] = set()
    for fault in islice((own for own in guesses if own.mend not in tried), _MOST_RUNS):
        tried.add(fault.mend)
        job.report("test", f"Trying the tests with {fault.place.file} mended")
        if mended := list(filter(context.session.run(job, tests, fault.mend).proves, tests)):
            return _cause(fault, mended)
    return None


def _kind(failure: Failure) -> object:
    """Failures with the same one have the same fault."""
    return failure.exception, failure.message.partition(",")[0], failure.frames[-1:]


def _cause(fault: Fault, tests: list[str]) -> Cause:
    edits = (Candidate(fault.mend, "search", fault.step),) if fault.mend.changes else ()
    places = (fault.place,)
    return Cause(
        "test_bug", fault.explanation, tuple(tests), (fault.step,), places, test_edits=edits
    )
