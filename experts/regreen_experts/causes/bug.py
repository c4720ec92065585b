"""The source is wrong, and nothing says that it was meant."""

from regreen_experts.causes.changed_behaviour import is_upheaval
from regreen_experts.causes.crashes import crash_told, is_crash, is_misfit
from regreen_experts.causes.slips.intent import may_be_meant
from regreen_experts.causes.slips.switching_off import may_switch_off
from regreen_experts.causes.written import (
    new_tests,
    sentence_start,
    tests_named,
    undoings,
    what_it_changed,
    written_lines,
)
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import clip
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Frame


def find(job: Job, context: Context) -> Cause | None:
    return _lost_in_merge(context) or _slip(job, context) or _crash(context) or _new_test(context)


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


def _slip(job: Job, context: Context) -> Cause | None:
    change, tests = context.change, tuple(context.failing_tests)
    if not change.slips or may_be_meant(job, context, change.slips[0]):
        return None
    slip = change.slips[0]
    place = Frame(slip.edit.file, slip.line)
    passes = f"{tests_named(tests[:1])[0]} passes if you r{slip.summary[1:]}"
    where = f"at {place.file}:{place.line}"
    is_open = change.old_tests == Patch() and not is_upheaval(context)
    if is_open and may_switch_off(context, Patch.of(context.index.sources, [slip.edit])):
        told = (
            f"{what_it_changed(context)}. {passes} {where}, but no test shows whether that mends"
            " a slip or switches the change off."
        )
        return Cause("unknown", told, tests, places=(place,))
    told = f"{sentence_start(change.name)} seems to have a slip {where}. {passes}."
    return Cause("bug", told, tests, places=(place,))


def _crash(context: Context) -> Cause | None:
    """Nobody means code to crash. If old code no longer fits the new, the change is unfinished."""
    index, change = context.index, context.change
    crashes = [
        failure for failure in context.failures if failure.frames and is_crash(index, failure)
    ]
    written = written_lines(index, change)
    if not ((written or change.broken) and crashes) or 2 * len(crashes) < len(context.failures):
        return None
    failure, place = crashes[0], crashes[0].frames[-1]
    is_through = any(frame.line in written.get(frame.file, ()) for frame in failure.frames)
    if not (change.broken or is_through or is_misfit(failure)):
        return None
    told = f"{what_it_changed(context)}, and {crash_told(failure, place)}."
    is_missed = any(file.rpartition("/")[2] in failure.message for file in change.written.removed)
    if is_missed or is_misfit(failure):
        return Cause("unfinished_change", told, tuple(context.failing_tests), places=(place,))
    return Cause("bug", told, tuple(context.failing_tests))


def _new_test(context: Context) -> Cause | None:
    """With the source untouched, a test that was just written shows a bug or asks for more."""
    index, change = context.index, context.change
    if change.commit or written_lines(index, change):
        return None
    if not (tests := new_tests(context, context.failing_tests)):
        return None
    names, several = tests_named(tests)
    return Cause(
        "bug",
        f"You wrote or edited {names} since the last commit and left the source as it was, so the"
        f" source does not yet do what {'they ask' if several else 'it asks'}.",
        tests,
    )
