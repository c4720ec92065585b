"""One run of a tool's tests. After a hang or a crash, the other tests still get their turn."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import TIMEOUT, Run, file_of, function_id
from regreen_experts.runners.tools.execution import MOST_OUTPUT_MB, Exit
from regreen_experts.runners.tools.stage import Stage
from regreen_experts.runners.tools.tally import Problem, is_selected
from regreen_experts.runners.tools.tool import Cut, Tool
from regreen_experts.symbols.ids import test_id

_MOST_CRASHES, _MOST_HANGS = 30, 5


def run_fresh(tool: Tool, stage: Stage, tests: Sequence[str]) -> Run:
    # A candidate that takes one named test down is out, whatever the others do.
    is_hasty = stage.is_screening or bool(stage.patch.changes and tests)
    waiting = deque([list(tests)])
    cuts: list[Cut] = []
    complete = True
    while waiting and complete:
        selection, before = waiting.popleft(), len(stage.tally)
        if (cut := tool.run(stage, selection)) is None:
            continue
        cuts.append(cut)
        apart = _blame(stage, cut, selection)
        if not apart and len(stage.tally) == before:
            if not stage.tally and not stage.patch.changes and not stage.is_screening:
                raise _not_started(tool, stage, cut.exit)
            complete = False
        taken = {*apart, *map(file_of, apart)}
        rest = [test for test in _without_result(stage, selection) if test not in taken]
        more = [[test] for test in apart] + [[*cut.unfinished, *rest]]
        waiting += filter(None, more)
        hangs = sum(each.exit.ending == "silent" for each in cuts)
        if waiting and (is_hasty or hangs >= _MOST_HANGS or len(cuts) >= _MOST_CRASHES):
            complete = False
    return stage.tally.run(stage.index, tests, str(stage.copy.root), complete)


def _blame(stage: Stage, cut: Cut, selection: Sequence[str]) -> list[str]:
    """Fail the tests that were stuck. Where only their file is known, give those to run alone."""
    apart = []
    for stuck in cut.stuck:
        named = [t for t in selection if is_selected(t, stuck) and t != file_of(t)]
        inside = named or (_functions(stage, stuck) if stuck == file_of(stuck) else [stuck])
        inside = [test for test in inside if test not in stage.tally.outcomes]
        if len(set(map(function_id, inside))) > 1:
            apart += inside
        elif inside:
            stage.tally.add(inside[0], _problem(stage, cut.exit))
        else:
            stage.tally.add_around(stuck, _problem(stage, cut.exit))
    return apart


def _functions(stage: Stage, file: str) -> list[str]:
    return [test_id(symbol) for symbol in stage.index.outline(file).symbols if symbol.is_test]


def _without_result(stage: Stage, selection: Sequence[str]) -> list[str]:
    started = set(map(file_of, stage.tally.outcomes))
    rest: list[str] = []
    for file, named in groupby(selection or stage.test_files(""), file_of):
        tests = list(named)
        if file in tests and file in started:
            tests = _functions(stage, file)
        rest += [test for test in tests if not stage.tally.has(test)]
    return rest


def _problem(stage: Stage, exit: Exit) -> Problem:
    if exit.ending == "silent":
        seconds = stage.limits.testing
        message = f"The test did not end within {seconds:g} s (the `test_timeout` setting)."
        return Problem(TIMEOUT, message)
    if exit.ending == "oversized":
        return Problem("MemoryError", f"The test used more than {stage.limits.memory_mb} MB.")
    if exit.ending == "flooded":
        return Problem(TIMEOUT, f"The test printed {MOST_OUTPUT_MB} MB and had not ended.")
    return Problem("Crash", f"The test process ended early, with status {exit.status}.")


def _not_started(tool: Tool, stage: Stage, exit: Exit) -> RegreenError:
    why = {
        "silent": f"ran no test in {stage.limits.building:g} s (raise `test_timeout`)",
        "oversized": f"used more than {stage.limits.memory_mb} MB (raise `test_memory_mb`)",
    }.get(exit.ending, "did not get as far as the tests")
    said = exit.tail.replace(str(stage.copy.root), str(stage.index.sources.root))
    return RegreenError(f"{tool.title}{tool.where} {why}" + (f":\n{said}" if said else "."))
