"""Reads what the reporters in `reporters/` print."""

import os
import re
from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from regreen_experts.evidence.results import TIMEOUT, Outcome, file_of
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext, plain
from regreen_experts.runners.tools.tally import COMPILE_ERROR, FailureReason
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.symbols.ids import join_id, reported_id

PROGRESS = ProgressPatterns(
    rb'^@regreen \{"event":"started"', rb'^@regreen \{"event":"ended"', rb"^@regreen ", is_host=True
)
_EVENT = re.compile(r"(?m)^@regreen (\{.*\})$\n?")
_NO_PARSE = re.compile(
    r"Transform failed|PARSE_ERROR|Parse fail|Failed to parse|error TS\d+"
    r"|\A(Expression expected|Expected '.+', got )"
)
_BABEL = re.compile(r"(?m)^(?:.*SyntaxError: )?(.+?): (.* \((\d+):\d+\))$")
_TIMED_OUT = re.compile(r"(?i)test timed out|Exceeded timeout of|^Timeout of \d+ms exceeded")
_COMPILED = {".js": ("ts", "tsx", "js", "jsx"), ".mjs": ("mts", "ts", "mjs"), ".cjs": ("cts", "ts")}


class Thrown(Struct):
    name: str
    message: str
    stack: str


class Event(Struct):
    event: str
    file: str = ""
    titles: list[str] = []
    outcome: Outcome = "passed"
    milliseconds: float = 0.0
    problem: Thrown | None = None
    repeat: int = 1
    """Its number among the file's tests with these titles."""


class Heard(Struct, frozen=True):
    """How the run of a suite went."""

    files: frozenset[str]
    """Those that it began."""
    interruption: Interruption | None = None
    unexplained: Exit | None = None
    """Its end, if that tells of a failure although no test has failed."""

    @classmethod
    def of(cls, parts: Sequence["Heard"]) -> "Heard":
        files = frozenset(file for part in parts for file in part.files)
        stopped = [part.interruption for part in parts if part.interruption]
        stuck = tuple(dict.fromkeys(file for own in stopped for file in own.stuck))
        return cls(files, Interruption(stopped[0].exit, stuck) if stopped else None)


def read_events(context: RunContext, folder: str, exit: Exit, tests: Sequence[str]) -> Heard:
    running: Counter[str] = Counter()
    is_finished = has_told = is_explained = False
    events = [msgspec.json.decode(line, type=Event) for line in _EVENT.findall(exit.output)]
    known = {context.stacks.file(path, folder) for path in {event.file for event in events}}
    apart = known | {file for file in map(file_of, tests) if file not in context.index.files}
    for event in events:
        is_finished |= event.event == "finished"
        is_explained |= event.event == "excused" or event.problem is not None
        if file := read_event(context, folder, event, apart):
            running[file] += {"started": 1, "ended": -1}.get(event.event, 0)
            has_told |= event.event in ("result", "around")
    said = Exit(exit.ending, exit.status, re.sub(r"\n+", "\n", _EVENT.sub("", exit.output)))
    if is_finished and (has_told or not exit.status):
        is_failed = exit.status and exit.ending == "exited" and not is_explained
        return Heard(frozenset(running), unexplained=said if is_failed else None)
    return Heard(frozenset(running), Interruption(said, () if is_finished else tuple(+running)))


def read_event(
    context: RunContext, folder: str, event: Event, apart: Container[str | None] = ()
) -> str | None:
    """Add what it says to the tally. Gives the project's file that it is about.

    A built file stands for its source, unless one of the two is `apart`.
    """
    if not event.file:
        return None
    file = context.stacks.file(event.file, folder) or _source_of(context, folder, event.file, apart)
    if file and event.event == "around" and event.problem:
        test = reported_id(context.index, file, event.titles) if event.titles else file
        reason = reason_of(context, folder, event.problem, is_loading=test == file)
        context.tally.add_around(test, reason)
    elif file and event.event == "result":
        _read_result(context, folder, file, event)
    return file


def _source_of(
    context: RunContext, folder: str, path: str, apart: Container[str | None]
) -> str | None:
    """For a file that git ignores: that of which a build made it, or else itself."""
    built = Path(os.path.normpath(context.copy.root / folder / path))
    if not built.is_relative_to(context.copy.root):
        return None
    own, stacks = built.relative_to(context.copy.root), context.stacks
    names = (f"{own.stem}.{suffix}" for suffix in _COMPILED.get(own.suffix, ()))
    files = (file for name in names for file in stacks.ending_in(name))
    folders = set(own.parent.parts)
    likest = min(files, key=lambda file: len(folders ^ set(file.split("/")[:-1])), default=None)
    is_apart = likest is None or likest in apart or own.as_posix() in apart
    return own.as_posix() if is_apart else likest


def _read_result(context: RunContext, folder: str, file: str, event: Event) -> None:
    if event.titles:
        test = reported_id(context.index, file, event.titles, event.repeat)
    elif context.index.outline(file).tests:
        # Node calls a file passed that ended before its tests could run.
        return
    else:
        test = join_id(file, ["main"])
    end: Outcome | FailureReason = event.outcome
    if event.outcome == "failed":
        end = reason_of(context, folder, event.problem or Thrown("Error", "", ""), is_loading=False)
    context.tally.add(test, end, event.milliseconds / 1000)


def reason_of(
    context: RunContext, folder: str, thrown: Thrown, *, is_loading: bool
) -> FailureReason:
    message, stack, stacks = plain(thrown.message), plain(thrown.stack), context.stacks
    # Jest puts a page of general advice before the error.
    if is_loading and "\nDetails:\n" in message:
        message = message.partition("\nDetails:\n")[2].strip()
        thrown = Thrown("SyntaxError", message, stack)
    if is_loading and (thrown.name == "SyntaxError" or _NO_PARSE.search(message)):
        # Vite gives a path from the package as if it were absolute.
        places = stacks.frames(message.replace("At file: /", "at "), folder)
        places = places or stacks.frames(stack, folder)
        if (found := _BABEL.search(message)) and (file := stacks.file(found[1], folder)):
            places, message = (stacks.frame(file, int(found[3])),), message[found.start(2) :]
        return FailureReason(COMPILE_ERROR, message, places[-1:])
    name = TIMEOUT if _TIMED_OUT.search(message[:100]) else thrown.name
    return FailureReason(name, message, stacks.frames(stack.replace(message, ""), folder))
