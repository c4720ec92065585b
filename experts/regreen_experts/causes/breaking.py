"""Finds the change that broke the failing tests, by running them on earlier source."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.errors import PutOff
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.results import Failure, Run, file_of, function_id
from regreen_experts.runners.tools.tool import is_test_file
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.bisecting import Outcome, first_failing
from regreen_experts.vcs.difference import between, put_back
from regreen_experts.vcs.timeline import Code, Timeline

_MOST_STARTS = 3


def begin_earlier_source(job: Job, context: Context) -> None:
    """Start the run that `recent_change` will ask for, if it can go on beside other work."""
    ahead, history = context.session.capabilities().ahead, context.history
    if ahead and _key(context) not in context.changes and (head := history.git.head()):
        source, _ = put_back(context.index, history, head)
        if source != Patch():
            ahead(job, context.failing_tests, source)


def recent_change(job: Job, context: Context) -> RecentChange:
    """The uncommitted work if it broke a test or no commit did; otherwise that commit."""
    change = context.changes.get(_key(context)) or _found(job, context)
    if change.broken:
        context.changes[_key(context)] = change
    return change


def _key(context: Context) -> tuple[SymbolIndex, frozenset[str]]:
    return context.index, frozenset(context.failing_tests)


def _found(job: Job, context: Context) -> RecentChange:
    index, history = context.index, context.history
    if not (head := history.git.head()):
        return RecentChange()
    source, tests = put_back(index, history, head)
    before = _run_with(job, context, source)
    written, broken = source.inverse(index.sources), _passing_in(before, context)
    uncommitted = RecentChange(head, "", "", written, source, tests, broken)
    if broken:
        return replace(uncommitted, failed_before=_failed_before(before, tests))
    return _commit(job, context, head, is_clean=source.then(tests) == Patch()) or uncommitted


def _commit(job: Job, context: Context, head: str, *, is_clean: bool) -> RecentChange | None:
    index, history, failure = context.index, context.history, context.failures[0]
    known: dict[str, Outcome] = {head: "failed"} if is_clean else {}

    def outcome_at(commit: str) -> Outcome:
        if commit not in known:
            job.report("history", f"Running {failure.test} at commit {commit[:7]}")
            source, tests = put_back(index, history, commit)
            run = context.session.run(job, [failure.test], source.then(tests))
            known[commit] = _outcome(run, failure.test)
        return known[commit]

    starts = list(islice(_likely_green(context, failure, head), _MOST_STARTS))
    if not starts or outcome_at(head) != "failed":
        return None
    if not context.limits.bisects:
        raise PutOff
    green = next((commit for commit in starts if outcome_at(commit) == "passed"), "")
    if not (found := green and first_failing(history.git, green, head, outcome_at)):
        return None
    commit, base = found
    source, tests = put_back(index, history, base)
    before = _run_with(job, context, source)
    written, broken = between(index, history, base, commit), _passing_in(before, context)
    failed_before = _failed_before(before, tests) if broken else ()
    if not broken and written != Patch() and not _touches_tests(context, base, commit):
        # Today's tests may need helpers of the source that are newer than the commit.
        broken = (failure.test,)
    change = RecentChange(base, commit, history.git.title(commit), written, source, tests, broken)
    is_merge = len(history.git.parents(commit)) > 1
    return replace(change, failed_before=failed_before, is_merge=is_merge)


def _likely_green(context: Context, failure: Failure, head: str) -> Iterator[str]:
    """Where the test was seen to pass, and the commits that wrote it. None if it is new."""
    index = context.index
    test, file = test_symbol(index, failure.test), file_of(failure.test)
    if not index.sources.exists(file):
        # The source of a whole package does not compile.
        yield from context.history.git.parents(head)[:1]
        return
    code = Code(index, test.file, test) if test else Code(index, file)
    steps = Timeline(context.history).steps(code)
    if (newest := next(steps, None)) is None or (test and not newest.commit.id):
        return
    seen = context.last_passed.get(failure.test, "")
    commits = (step.commit.id for step in islice(steps, _MOST_STARTS))
    yield from (own for own in (seen, newest.commit.id) if own not in ("", head))
    yield from (own for own in commits if own != head)


def _touches_tests(context: Context, base: str, commit: str) -> bool:
    own = {frame.file for failure in context.failures[:1] for frame in failure.frames}
    return any(map(is_test_code, own.intersection(context.history.git.changed_since(base, commit))))


def _outcome(run: Run, test: str) -> Outcome:
    if _has_passed(run, test):
        return "passed"
    has_failed = any(own.test in (test, file_of(test)) for own in (*run.failures, *run.cut_off))
    return "failed" if has_failed or "failed" in run.outcomes_of(test) else "absent"


def _has_passed(run: Run, test: str) -> bool:
    """A case that is not there has not passed, whatever the other cases of its function did."""
    return run.proves(test) and (test == function_id(test) or test in run.outcomes)


def passing_with(job: Job, context: Context, old_source: Patch) -> tuple[str, ...]:
    """The failing tests that pass with the earlier source."""
    return _passing_in(_run_with(job, context, old_source), context)


def _run_with(job: Job, context: Context, old_source: Patch) -> Run:
    if old_source == Patch():
        return Run({})
    job.report("history", "Running the failing tests on the earlier source")
    return context.session.run(job, context.failing_tests, old_source)


def _passing_in(run: Run, context: Context) -> tuple[str, ...]:
    """A file that does not load today counts if it loaded then, and any of its tests passed."""
    files = {own.test for own in context.failures if own.phase == "collect"}
    loaded = {
        file for file in files if file not in run.outcomes and "passed" in run.outcomes_of(file)
    }
    return tuple(test for test in context.failing_tests if test in loaded or _has_passed(run, test))


def _failed_before(run: Run, old_tests: Patch) -> tuple[str, ...]:
    """A test that was rewritten for the change fails without it too, and so may its fixtures."""
    edited = {*old_tests.removed, *(change.file for change in old_tests.changes)}
    if not all(map(is_test_file, edited)):
        return ()
    ran = (failure.test for failure in run.failures if failure.phase != "collect")
    return tuple(test for test in ran if file_of(test) not in edited)
