"""Runs the steps of a test script that start no known runner, such as a build or a linter.

They are confined even on the user's own code, since nobody asked for each single run.
"""

import os
import re
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.words import listed
from regreen_experts.runners.confinement.layers import WHOLE
from regreen_experts.runners.javascript.launch import command_for, variables_for
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tally import COMPILE_ERROR, FailureReason

_TYPE_ERROR = re.compile(r"(?m)^(.+?)(?:\((\d+),\d+\):|:(\d+):\d+ -) error (TS\d+: .*)")
_NO_COVERAGE = re.compile(
    r"(?im)^(?=.*(coverage|lcov)[-/.])(?=.*(ENOENT|no such file|not (found|exist|find))).*"
)
"""The step reads a report that the runner was told not to write."""
_NOT_FOUND = 127


class Ended(Struct, frozen=True):
    """With neither field, the step passed."""

    failure: FailureReason | None = None
    why_not: str = ""
    """Why it could not be run, after "did not run: "."""


def run_step(context: RunContext, step: Step) -> Ended:
    name = step.words[0].value()
    is_node = name in ("node", "tsx") or step.manifest.has_link_for(name)
    is_node = is_node or step.manifest.program(name) is not None
    if step.role == "unrun" or (step.tail and os.name == "nt"):
        return Ended(why_not="Regreen can't run it in a copy of the project")
    if context.confinement.layer not in WHOLE and (step.tail or not is_node):
        return Ended(why_not=f"`{name}` can't be confined here")
    env = variables_for(context, step) | {"CI": "true", "NO_COLOR": "1"}
    command = command_for(context, step, step.words, env)
    if not (is_node or "/" in name or context.has_program(name, env["PATH"])):
        return Ended(why_not=f"`{name}` is not installed")
    with closing(context.confinement.another()) as confinement:
        held = replace(context, confinement=confinement, connections=None)
        exit = held.execute(command, step.folder, ProgressPatterns(advances=rb"^."), env)
        refused = list(map(str, confinement.refused()))
    if step.may_fail or _NO_COVERAGE.search(exit.tail):
        return Ended()
    if exit.ending != "exited":
        return Ended(why_not="it did not end")
    if exit.status and refused:
        return Ended(why_not=f"it tries to {listed(refused, most=2)}")
    if exit.status == _NOT_FOUND:
        return Ended(why_not=exit.tail.rpartition("\n")[2])
    return Ended(failure_of(context, step, exit) if exit.status else None)


def failure_of(context: RunContext, step: Step, exit: Exit) -> FailureReason:
    """Only a compiler's error has a place: no edit is to be made just to please a linter."""
    for path, line, pretty_line, message in _TYPE_ERROR.findall(exit.output):
        if file := context.stacks.file(path, step.folder):
            place = context.stacks.frame(file, int(line or pretty_line))
            return FailureReason(COMPILE_ERROR, message, (place,))
    said = f"`{step.text}`, a step of the test script, ended with status {exit.status}."
    return FailureReason("StepFailed", f"{said}\n{exit.tail}")
