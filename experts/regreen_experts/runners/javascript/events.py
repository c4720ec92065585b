"""Reads what the reporters in `reporters/` print."""

import re
from collections import Counter

import msgspec
from msgspec import Struct

from regreen_experts.evidence.results import TIMEOUT, Outcome
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext, plain
from regreen_experts.runners.tools.tally import COMPILE_ERROR, FailureReason
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.symbols.ids import join_id, reported_id

PROGRESS = ProgressPatterns(
    rb'^@regreen \{"event":"started"', rb'^@regreen \{"event":"ended"', rb"^@regreen ", is_host=True
)
_EVENT = re.compile(r"(?m)^@regreen (\{.*\})$\n?")
_NO_PARSE = re.compile(r"Transform failed|PARSE_ERROR|Parse fail|Failed to parse|error TS\d+")
_BABEL = re.compile(r"(?m)^(?:.*SyntaxError: )?(.+?): (.* \((\d+):\d+\))$")
_TIMED_OUT = re.compile(r"(?i)test timed out|Exceeded timeout of")


class _Thrown(Struct):
    name: str
    message: str
    stack: str


class Event(Struct):
    event: str
    file: str = ""
    titles: list[str] = []
    outcome: Outcome = "passed"
    milliseconds: float = 0.0
    problem: _Thrown | None = None


def read_events(context: RunContext, folder: str, exit: Exit) -> Interruption | None:
    running: Counter[str] = Counter()
    is_finished = False
    for line in _EVENT.findall(exit.output):
        event = msgspec.json.decode(line, type=Event)
        is_finished |= event.event == "finished"
        if file := read_event(context, folder, event):
            running[file] += {"started": 1, "ended": -1}.get(event.event, 0)
    if is_finished and (len(context.tally) or not exit.status):
        return None
    said = Exit(exit.ending, exit.status, re.sub(r"\n+", "\n", _EVENT.sub("", exit.output)))
    return Interruption(said, () if is_finished else tuple(+running))


def read_event(context: RunContext, folder: str, event: Event) -> str | None:
    """Add what it says to the tally. Gives the project's file that it is about."""
    if not event.file or (file := context.stacks.file(event.file, folder)) is None:
        return None
    if event.event == "around" and event.problem:
        test = reported_id(context.index, file, event.titles) if event.titles else file
        context.tally.add_around(test, _reason(context, folder, event.problem, test == file))
    elif event.event == "result":
        _read_result(context, folder, file, event)
    return file


def _read_result(context: RunContext, folder: str, file: str, event: Event) -> None:
    if event.titles:
        test = reported_id(context.index, file, event.titles)
    elif any(symbol.is_test for symbol in context.index.outline(file).symbols):
        # Node calls a file passed that ended before its tests could run.
        return
    else:
        test = join_id(file, ["main"])
    end: Outcome | FailureReason = event.outcome
    if event.outcome == "failed":
        end = _reason(context, folder, event.problem or _Thrown("Error", "", ""), False)
    context.tally.add(test, end, event.milliseconds / 1000)


def _reason(context: RunContext, folder: str, thrown: _Thrown, is_loading: bool) -> FailureReason:
    message, stack, stacks = plain(thrown.message), plain(thrown.stack), context.stacks
    # Jest puts a page of general advice before the error.
    if is_loading and "\nDetails:\n" in message:
        message = message.partition("\nDetails:\n")[2].strip()
        thrown = _Thrown("SyntaxError", message, stack)
    if is_loading and (thrown.name == "SyntaxError" or _NO_PARSE.search(message)):
        # Vite gives a path from the package as if it were absolute.
        places = stacks.frames(message.replace("At file: /", "at "), folder)
        places = places or stacks.frames(stack, folder)
        if (found := _BABEL.search(message)) and (file := stacks.file(found[1], folder)):
            places, message = (stacks.frame(file, int(found[3])),), message[found.start(2) :]
        return FailureReason(COMPILE_ERROR, message, places[-1:])
    name = TIMEOUT if _TIMED_OUT.search(message[:100]) else thrown.name
    return FailureReason(name, message, stacks.frames(stack.replace(message, ""), folder))
