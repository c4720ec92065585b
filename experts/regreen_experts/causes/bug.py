"""The source is wrong, and nothing says that it was meant."""

from regreen_experts.causes.crashes import crash_told, is_crash, is_misfit
from regreen_experts.causes.written import tests_named, undoings, what_it_changed, written_lines
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import clip
from regreen_experts.evidence.cause import Cause, CauseName, Slip
from regreen_experts.evidence.results import Frame, function_id
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.rows import statements
from regreen_experts.vcs.timeline import Code

_MANY_TESTS = 5


def find(job: Job, context: Context) -> Cause | None:
    return _lost_in_merge(context) or _slip(context) or _crash(context) or _new_test(context)


def _lost_in_merge(context: Context) -> Cause | None:
    """A line that one side wrote, and that the other therefore can't have meant to remove."""
    index, change, git = context.index, context.change, context.history.git
    tests = tuple(test for test in context.failing_tests if test in change.broken)
    if not (change.is_merge and tests):
        return None
    fork = git.merge_base(*git.parents(change.commit)[:2])
    for file, hunk in undoings(index, change):
        at_fork = context.history.version(fork, file)
        known = index.read(file) + (at_fork.read(file) if at_fork else "")
        if lost := [line.strip() for line in hunk.lines if line.strip() not in known]:
            told = f"The merge {change.title} lost `{clip(lost[0], 80)}` from {file}."
            return Cause("bug", f"{told} {tests_named(tests)[0]} passed before it.", tests)
    return None


def _slip(context: Context) -> Cause | None:
    change, tests = context.change, tuple(context.failing_tests)
    if not change.slips or _may_be_meant(context, change.slips[0]):
        return None
    slip = change.slips[0]
    place = Frame(slip.edit.file, slip.line)
    return Cause(
        "bug",
        f"{change.name[0].upper()}{change.name[1:]} seems to have a slip at"
        f" {place.file}:{place.line}. The failing tests pass if you r{slip.summary[1:]}.",
        tests,
        places=(place,),
    )


def _may_be_meant(context: Context, slip: Slip) -> bool:
    """Whether the edit may only put the change out of action."""
    index, change = context.index, context.change
    if len(change.broken) < len(context.failures):
        # A test that needs the change passes with the edit.
        return False
    if any(is_crash(index, failure) for failure in context.failures):
        return False
    if _puts_back(context, slip):
        return True
    is_wide = len(set(map(function_id, change.broken))) >= _MANY_TESTS
    return not is_wide and change.old_tests == Patch()


def _puts_back(context: Context, slip: Slip) -> bool:
    """Whether that token is all that the change altered in its statement."""
    index, file = context.index, slip.edit.file
    before = next(own.before or "" for own in context.change.written.changes if own.file == file)
    mended = index.patched(Patch.of(index.sources, [slip.edit]))
    rows = [s.words for s in Code(mended, file).statements if s.line <= slip.line <= s.end_line]
    old = [s.words for s in statements(file, before, 1, before.count("\n") + 1)]
    return all(old.count(row) > Code(index, file).rows.count(row) for row in rows if row[1:])


def _crash(context: Context) -> Cause | None:
    """Nobody means code to crash. If old code no longer fits the new, the change is unfinished."""
    index, change = context.index, context.change
    crashes = [
        failure for failure in context.failures if failure.frames and is_crash(index, failure)
    ]
    written = written_lines(index, change)
    if not (written and crashes) or 2 * len(crashes) < len(context.failures):
        return None
    failure, place = crashes[0], crashes[0].frames[-1]
    is_through = any(frame.line in written.get(frame.file, ()) for frame in failure.frames)
    if not (change.broken or is_through or is_misfit(failure)):
        return None
    told = f"{what_it_changed(context)}, and {crash_told(failure, place)}."
    name: CauseName = "unfinished_change" if is_misfit(failure) else "bug"
    return Cause(name, told, tuple(context.failing_tests), places=(place,) * is_misfit(failure))


def _new_test(context: Context) -> Cause | None:
    """With the source untouched, a test that was just written shows a bug or asks for more."""
    index, change = context.index, context.change
    if change.commit or change.old_tests == Patch() or written_lines(index, change):
        return None
    earlier = index.patched(change.old_tests)
    tests = tuple(test for test in context.failing_tests if _is_new(index, earlier, test))
    if not tests:
        return None
    names, several = tests_named(tests)
    return Cause(
        "bug",
        f"You wrote or edited {names} since the last commit and left the source as it was, so the"
        f" source does not yet do what {'they ask' if several else 'it asks'}.",
        tests,
    )


def _is_new(index: SymbolIndex, earlier: SymbolIndex, test: str) -> bool:
    if (symbol := test_symbol(index, test)) is None:
        return False
    now = Code(index, symbol.file, symbol)
    return (was := now.within(earlier)) is None or was.rows != now.rows
