"""One run of a tool's tests. After a hang or a crash, the other tests still get their turn."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import TIMEOUT, Run, file_of, function_id
from regreen_experts.runners.tools.run_context import MOST_OUTPUT_MB, Exit, RunContext
from regreen_experts.runners.tools.tally import FailureReason, is_selected
from regreen_experts.runners.tools.tool import Interruption, Tool
from regreen_experts.symbols.ids import test_id

_MOST_CRASHES, _MOST_HANGS = 30, 5
_LEAST_SECONDS = 4.0


def run_fresh(tool: Tool, context: RunContext, tests: Sequence[str]) -> Run:
    # A candidate that takes one named test down is out, whatever the others do.
    is_hasty = context.is_screening or bool(context.patch.changes and tests)
    waiting = deque([list(tests)])
    interruptions: list[Interruption] = []
    complete, patient = True, context
    hung: set[str] = set()
    while waiting and complete:
        selection, before = waiting.popleft(), len(context.tally)
        # A hang in one file says little about the next, and hangs in two say enough.
        is_suspect = len(hung) > 1 or (hung and hung.issuperset(map(file_of, selection)))
        context = _impatient(patient) if is_suspect else patient
        if (interruption := tool.run(context, selection)) is None:
            continue
        interruptions.append(interruption)
        if interruption.exit.ending == "silent":
            hung.update(map(file_of, interruption.stuck))
        apart = _blame(context, interruption, selection, _reason(tool, context, interruption.exit))
        if not apart and len(context.tally) == before:
            if not context.tally and not context.patch.changes and not context.is_screening:
                raise _not_started(tool, context, interruption.exit)
            complete = False
        taken = {*apart, *map(file_of, apart)}
        rest = [test for test in _without_result(tool, context, selection) if test not in taken]
        rest = [*interruption.unfinished, *rest]
        near = [test for test in rest if file_of(test) in hung]
        more = [*([test] for test in apart), near, [test for test in rest if test not in near]]
        waiting += filter(None, more)
        hangs = sum(each.exit.ending == "silent" for each in interruptions)
        if waiting and (is_hasty or hangs >= _MOST_HANGS or len(interruptions) >= _MOST_CRASHES):
            complete = False
    if crossing := context.crossing:
        # Reports that were read from files still have the far side's paths.
        for test, reason in context.tally.reasons.items():
            message = crossing.inward(reason.message, context.copy.folder)
            context.tally.reasons[test] = replace(reason, message=message)
    return context.tally.run(context.index, tests, str(context.copy.root), complete)


def _impatient(context: RunContext) -> RunContext:
    """With a limit that comes from the tests that have ended."""
    seconds = min(context.limits.testing, _LEAST_SECONDS + 3 * context.tally.slowest)
    return replace(context, limits=replace(context.limits, testing=seconds))


def _blame(
    context: RunContext, interruption: Interruption, selection: Sequence[str], reason: FailureReason
) -> list[str]:
    """Fail the tests that were stuck. Where only their file is known, give those to run alone."""
    apart = []
    for stuck in interruption.stuck:
        named = [t for t in selection if is_selected(t, stuck) and t != file_of(t)]
        inside = named or (_functions(context, stuck) if stuck == file_of(stuck) else [stuck])
        inside = [test for test in inside if test not in context.tally.outcomes]
        if len(set(map(function_id, inside))) > 1:
            apart += inside
        elif inside:
            context.tally.add(inside[0], reason)
        else:
            context.tally.add_around(stuck, reason)
    return apart


def _functions(context: RunContext, file: str) -> list[str]:
    return [test_id(symbol) for symbol in context.index.outline(file).tests]


def _without_result(tool: Tool, context: RunContext, selection: Sequence[str]) -> list[str]:
    started = set(map(file_of, context.tally.outcomes))
    rest: list[str] = []
    for file, named in groupby(selection or context.test_files(""), file_of):
        tests = list(named)
        if file in tests and file in started:
            functions = _functions(context, file)
            unnamed = set(map(test_id, tool.left_out(context.index, file))).difference(tests)
            tests = [test for test in functions if test not in unnamed] or functions
        rest += [test for test in tests if not context.tally.has(test)]
    return rest


def _reason(tool: Tool, context: RunContext, exit: Exit) -> FailureReason:
    if exit.ending == "silent":
        return FailureReason(TIMEOUT, tool.settings.did_not_end(context.limits.testing))
    if exit.ending == "oversized":
        memory = context.limits.memory_mb
        return FailureReason("MemoryError", f"The test used more than {memory} MB.")
    if exit.ending == "flooded":
        return FailureReason(TIMEOUT, f"The test printed {MOST_OUTPUT_MB} MB and had not ended.")
    return FailureReason("Crash", f"The test process ended early, with status {exit.status}.")


def _not_started(tool: Tool, context: RunContext, exit: Exit) -> RegreenError:
    why = {
        "silent": f"ran no test in {context.limits.building:g} s (raise `test_timeout`)",
        "oversized": f"used more than {context.limits.memory_mb} MB (raise `test_memory_mb`)",
    }.get(exit.ending, "did not get as far as the tests")
    said = exit.tail.replace(str(context.copy.root), str(context.index.sources.root))
    return RegreenError(f"{tool.title}{tool.where} {why}" + (f":\n{said}" if said else "."))
