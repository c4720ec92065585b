"""Whether an edit could have changed the failing tests at all, as they are set up."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Run, file_of

_NO_CODE = "\n) ] } regreen ( [ {\n"
"""No language loads a file that starts with this."""
_MOST_TESTS, _MOST_FILES = 3, 8


def fault_in_set_up(job: Job, context: Context) -> Cause | None:
    """It costs two runs, so it is for when no edit has had an effect, or a model is to be asked."""
    tests = context.failing_tests[:_MOST_TESTS]
    files = [*dict.fromkeys(suspect.symbol.file for suspect in context.suspects)][:_MOST_FILES]
    # A runner that looks inside functions has seen where they were loaded from.
    is_seen = any(context.session.capabilities(test).inspector for test in tests)
    has_started = all(
        own.phase == "call" and own.place and not own.hung for own in context.failures
    )
    if not files or is_seen or not has_started or context.is_slow:
        return None
    job.report("locate", "Checking that the tests run the project's code")
    sources = context.index.sources
    broken = Patch.of(sources, [Edit(file, 0, 0, _NO_CODE) for file in files])
    control = context.session.run(job, tests)
    if not (control.failures or control.passed):
        told = (
            f"{listed(tests)} did not run when Regreen chose it by its name, so no candidate could"
            " be tested."
        )
        step = f"Name the test's file instead: `regreen fix {file_of(tests[0])}`."
        return Cause("environment", told, tuple(context.failing_tests), (step,))
    if control.failures and _is_same(context.session.run(job, tests, broken), control):
        told = (
            f"The tests do not load {listed(files)}: they fail in the same way when that code is"
            " made unreadable. They may use a built or an installed copy of it."
        )
        step = "Have the tests import the source, or have the test script build it first."
        return Cause("environment", told, tuple(context.failing_tests), (step,))
    return None


def _is_same(run: Run, control: Run) -> bool:
    """A build that fails on the code has read it, and may leave its old output to the tests."""
    return _ends(run) == _ends(control) and run.unbuilt == control.unbuilt


def _ends(run: Run) -> set[tuple[str, str, int]]:
    """A message may differ from run to run."""
    lines = (next((frame.line for frame in own.frames), 0) for own in run.failures)
    return {(own.test, own.exception, n) for own, n in zip(run.failures, lines, strict=True)}
