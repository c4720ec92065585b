"""Tries the edits of one token in the new lines that the failing tests run."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.causes.slips.edits import slip_edits
from regreen_experts.causes.slips.intent import only_idles
from regreen_experts.causes.written import written_lines
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Slip
from regreen_experts.evidence.results import Lines, file_of, function_id
from regreen_experts.symbols.variables import FUNCTIONS
from regreen_experts.symbols.versions import ancestors

_MOST_TRACED, _MOST_TARGETS, _MOST_SURVIVORS = 2, 20, 12
_MOST_AT_IMPORT = 6
_LEAST_SECONDS, _MOST_SECONDS = 6.0, 12.0
_UNKNOWN = re.compile(r"(?:name|attribute|variable) '(\w+)'|(\w+) is not (?:defined|a function)")


def with_slips(job: Job, context: Context) -> Context:
    """The context with the lines that a few failing tests run, and with the change's slips."""
    if not (written := written_lines(context.index, context.change)):
        return context
    firsts = {function_id(failure.test): failure.test for failure in reversed(context.failures)}
    tests = [*dict.fromkeys([*reversed(firsts.values()), *context.failing_tests])][:_MOST_TARGETS]
    context = replace(context, coverage=context.session.trace(job, tests[:_MOST_TRACED], ()))
    seconds = min(_MOST_SECONDS, max(_LEAST_SECONDS, 2 * context.baseline.seconds))
    job.report("history", "Looking for a slip in the changed lines")
    guards = [*tests[1:], *_guards(context, seconds / 16)]
    with job.part(seconds) as part:
        for candidates in _candidates(context, written):
            slips = slips_passing(part, context, candidates, tests[:1])[:_MOST_SURVIVORS]
            for at, slip in enumerate(slips):
                if not only_idles(context, slip) and slips_passing(job, context, [slip], guards):
                    return replace(context, change=replace(context.change, slips=(*slips[at:],)))
    return context


def _candidates(context: Context, written: Lines) -> tuple[list[Slip], list[Slip]]:
    """Those in functions, and a few outside, each of which needs a process of its own."""
    said = " ".join(failure.message[:300] for failure in context.failures[:_MOST_TRACED])
    unknown = {"".join(found) for found in _UNKNOWN.findall(said)}
    in_calls: list[Slip] = []
    at_import: list[Slip] = []
    for file, lines in written.items():
        ran = [own.get(file, set()) for own in context.coverage.failing.values() if own]
        reached = set().union(*ran) | _in_tracebacks(context, file)
        for node, slip in slip_edits(file, context.index.read(file), lines, unknown):
            if not any(own.parent and own.parent.type in FUNCTIONS for own in _bodies(node)):
                at_import.append(slip)
            elif not ran or not reached.isdisjoint(_lines_around(node)):
                in_calls.append(slip)
    in_calls.sort(key=lambda slip: -slip.likelihood)
    at_import.sort(key=lambda slip: -slip.likelihood)
    likely = [slip for slip in at_import if slip.likelihood > 0.1][:_MOST_AT_IMPORT]
    return in_calls, likely


def _in_tracebacks(context: Context, file: str) -> set[int]:
    return {f.line for failure in context.failures for f in failure.frames if f.file == file}


def _bodies(node: Node) -> Iterator[Node]:
    for own in (node, *ancestors(node)):
        if own.parent and own.parent.child_by_field_name("body") == own:
            yield own


def _lines_around(node: Node) -> range:
    """Those of its statement, up to its own. Not every line of a long one is seen to run."""
    holders = (own for own in ancestors(node) if own.parent and "block" in own.parent.type)
    statement = next(holders, node)
    return range(statement.start_point[0] + 1, node.end_point[0] + 2)


def _guards(context: Context, seconds: float) -> list[str]:
    """Passing tests for some seconds: first those that the change edited, then the nearest."""
    old_tests, run = context.change.old_tests, context.baseline
    edited = {*old_tests.removed, *(change.file for change in old_tests.changes)}
    near = set(map(file_of, context.failing_tests))
    guards = []
    for test in sorted(
        run.passed, key=lambda t: (file_of(t) not in edited, file_of(t) not in near)
    ):
        if (cost := run.durations.get(test, 0.0) + 0.001) <= seconds:
            seconds -= cost
            guards.append(test)
    return guards


def slips_passing(
    job: Job, context: Context, slips: Sequence[Slip], tests: Sequence[str]
) -> list[Slip]:
    if not (slips and tests):
        return list(slips)
    trials = [(slip.edit,) for slip in slips]
    with closing(context.session.screen(job, trials, tests)) as results:
        green = {trial[0] for trial, result in results if not result.failed}
    return [slip for slip in slips if slip.edit in green]
