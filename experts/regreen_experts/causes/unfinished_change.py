"""A rename, a move, a new signature or a new shape has reached only some of its uses."""

from collections.abc import Sequence

from regreen_experts.causes.crashes import is_crash
from regreen_experts.causes.written import new_tests
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import counted, listed
from regreen_experts.evidence.cause import Cause, RecentChange
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.operations.blame import comes_from, is_misfit, points_at
from regreen_experts.operations.carrying import Carried, carried
from regreen_experts.operations.reading import read
from regreen_experts.operations.recognising import finished_by

_MOST_TRACED = 4


def find(job: Job, context: Context) -> Cause | None:
    change = context.change
    if not (change.written.changes or change.written.removed):
        return None
    operations = read(context.index, change, Patch())
    blamed = {own: [f for f in context.failures if comes_from(f, own)] for own in operations}
    guilty = sorted((own for own in operations if blamed[own]), key=lambda own: -len(blamed[own]))
    tests = {failure.test for failures in blamed.values() for failure in failures}
    fix, update = _patches(context, guilty or operations)
    # A wrong value shows no place, and neither does an error that the code has caught.
    if len(tests) < len(context.failures) and update.patch.changes:
        rest = [test for test in context.failing_tests if test not in tests]
        run = context.session.run(job, rest, update.patch)
        tests.update(filter(run.proves, rest))
        guilty = guilty or [own for own in operations if own.summary in update.summaries]
    if not tests:
        return None
    # The first error hides those that the change's other operations will cause.
    guilty += (own for own in operations if own not in guilty and own.summary in update.summaries)
    return Cause(
        "unfinished_change",
        explanation(change, guilty),
        tuple(test for test in context.failing_tests if test in tests),
        _next_steps(guilty),
        _places(context.failures, guilty),
        (fix.candidate,) if fix.patch.changes else (),
        (update.candidate,) if update.patch != fix.patch else (),
    )


def find_unfinished_code(job: Job, context: Context) -> Cause | None:
    """The failing tests run code that is visibly half done, though no error points at it."""
    index, change, failures = context.index, context.change, context.failures
    if change.slips or not (change.written.changes or change.written.removed):
        return None
    is_expected = asks_for_more(context)
    open_ends = [
        (own, each)
        for own in read(index, change, Patch())
        for each in own.leftovers
        if each.is_sure and not each.is_test
        if own.is_breaking or (own.is_loose_end and is_expected)
    ]
    if not open_ends:
        return None
    coverage = context.session.trace(job, context.failing_tests[:_MOST_TRACED], ())

    def was_run(operation: Operation, leftover: Leftover) -> bool:
        runs = (own.get(leftover.file, ()) for own in coverage.failing.values())
        lines = {line for own in runs for line in own}
        if not operation.is_loose_end:
            return not lines.isdisjoint(leftover.lines)
        # A new definition belongs anywhere in its file, and a new variable in its function.
        symbol = index.outline(leftover.file).at(leftover.line)
        if symbol is None or symbol.kind != "function" or symbol.name_line == leftover.line:
            return bool(lines)
        return not lines.isdisjoint(range(symbol.line + 1, symbol.end_line + 1))

    guilty = list(dict.fromkeys(own for own, each in open_ends if was_run(own, each)))
    if not guilty:
        return None
    tests, places = tuple(context.failing_tests), _places(failures, guilty)
    return Cause(
        "unfinished_change", explanation(change, guilty), tests, _next_steps(guilty), places
    )


def shown_by(context: Context, patch: Patch) -> Cause | None:
    """The cause, if a patch that makes the tests pass does nothing but finish the change."""
    if not (operations := carried_on(context, patch)):
        return None
    places = (Frame(c.file, hunk.start + 1) for c in patch.changes for hunk in c.hunks())
    return Cause(
        "unfinished_change",
        explanation(context.change, operations),
        tuple(context.failing_tests),
        places=tuple(places),
        change=context.change,
    )


def carried_on(context: Context, patch: Patch) -> list[Operation]:
    """The operations that a patch carries on. Empty if it does anything else as well."""
    return finished_by(context.index, context.change, patch, asks_for_more(context))


def asks_for_more(context: Context) -> bool:
    """Whether the code breaks down, or fails a test that was written with the change.

    An old test that only gets another value may be out of date, and ask for no edit at all.
    """
    index, failures = context.index, context.failures
    is_broken = any(is_crash(index, each) or is_misfit(each) for each in failures)
    return is_broken or bool(new_tests(context, context.failing_tests))


def explanation(change: RecentChange, operations: Sequence[Operation]) -> str:
    who = change.name[0].upper() + change.name[1:] if change.commit else "You"
    first, *others = operations
    sentence = f"{who} {first.did}"
    if first.still:
        sure = [each for each in first.leftovers if each.is_sure]
        count = len({(each.file, each.line) for each in sure})
        where = " in the tests" * all(each.is_test for each in sure or first.leftovers)
        still, verb, rest = first.still.split(" ", 2)
        verb = verb if count > 1 else "has" if verb == "have" else f"{verb}s"
        places = counted(count, "place") if count else "some code"
        sentence += f"; {places}{where} {still} {verb} {rest}"
    more = [own.did for own in others if own.still and own.words[:1] != first.words[:1]]
    also = f" {'It' if change.commit else 'You'} also {listed(more, 2)}." if more else ""
    return f"{sentence}.{also}"


def _patches(context: Context, guilty: Sequence[Operation]) -> tuple[Carried, Carried]:
    """For the source alone, and with the tests."""

    def is_wanted(operation: Operation, leftover: Leftover) -> bool:
        if operation.is_breaking and leftover.is_sure:
            return True
        is_hit = any(points_at(failure, leftover) for failure in context.failures)
        return operation.did in deeds and (leftover.is_sure or is_hit)

    index, change, deeds = context.index, context.change, {own.did for own in guilty}
    fix = carried(index, change, lambda own, each: not each.is_test and is_wanted(own, each))
    return fix, carried(index, change, is_wanted)


def _places(failures: Sequence[Failure], operations: Sequence[Operation]) -> tuple[Frame, ...]:
    """Those at which the tests failed come first."""
    failed = {(frame.file, frame.line) for failure in failures for frame in failure.frames}

    def is_hit(leftover: Leftover) -> bool:
        return any((leftover.file, line) in failed for line in leftover.lines)

    leftovers = [
        each for own in operations for each in own.leftovers if each.is_sure or is_hit(each)
    ]
    leftovers.sort(key=lambda each: (each.is_test, not is_hit(each)))
    return tuple(dict.fromkeys(Frame(each.file, each.line) for each in leftovers))


def _next_steps(operations: Sequence[Operation]) -> tuple[str, ...]:
    unknown = [
        f"{each.file}:{each.line}"
        for own in operations
        for each in own.leftovers
        if own.still and each.is_sure and not each.edits and not own.guesses
    ]
    return (f"Convert {listed(list(dict.fromkeys(unknown)), 5)}.",) if unknown else ()
