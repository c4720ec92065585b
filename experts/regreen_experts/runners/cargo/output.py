"""Reads what `cargo test` prints: the compiler's JSON, and then each harness's text."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct

from regreen_experts.evidence.results import Frame
from regreen_experts.runners.cargo.arguments import Selection
from regreen_experts.runners.cargo.modules import rust_id
from regreen_experts.runners.tools.run_context import Exit, RunContext
from regreen_experts.runners.tools.tally import FailureReason
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.symbols.ids import join_id

_HEADER = re.compile(r"(?m)^ +(?:Running .*\((.*)\)|Doc-tests \S+)$")
_TEST = re.compile(
    r"(?m)^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)?"
)
_FAILURES = re.compile(r"(?ms)^failures:$.*?^test result: ")
_OUTPUT = re.compile(r"(?ms)^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:$)")
_DOCTEST = re.compile(r"(.+?) - (.*?) ?\(line (\d+)\)")
_PANIC = re.compile(
    r"(?ms)^thread '.*?panicked at (.*?):(\d+):\d+:\n(.*?)(?=^stack backtrace:|^note: run with|\Z)"
)
# The harness calls a test through a closure, whose place is the test's first line.
_HARNESS_CALL = re.compile(r"\{closure.*\n.*\n(?= *\d+: .*FnOnce.*::call_once)")
_MOST_ERRORS = 4
_Record = TypeVar("_Record")


class _Span(Struct):
    file_name: str
    line_start: int
    is_primary: bool
    expansion: "_Expansion | None" = None


class _Expansion(Struct):
    span: _Span


class _Diagnostic(Struct):
    level: str
    spans: list[_Span]
    rendered: str | None = None


class _Target(Struct):
    src_path: str
    name: str = ""


class Message(Struct):
    manifest_path: str = ""
    target: _Target | None = None
    executable: str | None = None
    message: _Diagnostic | None = None


class Reader:
    def __init__(self, context: RunContext, folder: str, selection: Selection) -> None:
        self._selection = selection
        self._context = context
        self._folder = folder
        self._stuck: list[str] = []

    def read(self, exit: Exit) -> Interruption | None:
        build, *parts = _HEADER.split(exit.output)
        messages = messages_in(build)
        if self._read_errors(messages):
            return None
        programs = {_name(each.executable): each for each in messages if each.executable}
        if exit.ending != "exited" and parts:
            # Cargo had no time to say so.
            parts[-1] += "\nerror: test failed"
        for program, text in zip(parts[::2], parts[1::2], strict=True):
            self._read_harness(programs.get(_name(program)) if program else None, text)
        if self._stuck or exit.ending != "exited" or (exit.status and not parts):
            return self._interruption(exit)
        return None

    def _interruption(self, exit: Exit) -> Interruption:
        said = re.sub(r'(?m)^\{"(reason|type)".*\n', "", exit.output)
        return Interruption(Exit(exit.ending, exit.status, said), tuple(self._stuck))

    def _read_errors(self, messages: list[Message]) -> bool:
        said = (each.message for each in messages if each.message)
        errors = {own.rendered or "": own for own in said if own.level == "error" and own.spans}
        place = next(filter(None, map(self._place, errors.values())), None)
        if place:
            files = self._selection.files or self._context.test_files("") or [place.file]
            # The id of a folder would stand only for the tests that the suite has.
            for own in [[file] for file in files] if self._selection.needs else [files]:
                self._context.tally.add_unbuilt(own, "".join(list(errors)[:_MOST_ERRORS]), place)
        return place is not None

    def _place(self, error: _Diagnostic) -> Frame | None:
        span = next((span for span in error.spans if span.is_primary), None)
        while span:
            if file := self._context.stacks.file(span.file_name, self._folder):
                return self._context.stacks.frame(file, span.line_start)
            span = span.expansion.span if span.expansion else None
        return None

    def _read_harness(self, program: Message | None, text: str) -> None:
        """Without a program, the tests are doctests."""
        context, stacks = self._context, self._context.stacks
        ends = dict(_TEST.findall(_FAILURES.sub("", text)))
        if program and program.target:
            root = stacks.file(program.target.src_path)
            crate = posixpath.dirname(stacks.file(program.manifest_path) or "")
            ids = {name: rust_id(context.index.sources, root, name) for name in ends if root}
        else:
            root, crate, ids = None, self._folder, self._doctests(list(ends))
        has_ended = bool(ends) and "\ntest result: " in text.rpartition("\nrunning ")[2]
        outputs = dict(_OUTPUT.findall(text))
        failed = set(re.findall(r"(?m)^    (.+)$", text.rpartition("\nfailures:\n")[2]))
        for name, test in ids.items():
            # What a test's child process prints can come between its name and its result.
            if ends[name] == "FAILED" or (not ends[name] and has_ended and name in failed):
                if has_ended:
                    context.tally.add(test, self._reason(outputs.get(name, ""), crate, name))
            elif ends[name] or has_ended:
                context.tally.add(test, "skipped" if ends[name] == "ignored" else "passed")
            elif name == next(reversed(ends)):
                self._stuck.append(test)
        if root and not self._stuck and "error: test failed" in text and not failed & ends.keys():
            # It has a harness of its own, or it failed after its last test.
            said = text.partition("error: test failed")[0].strip()[-2000:]
            context.tally.add_around(root, self._reason(said, crate, ""))
        elif root and not ends and "\nrunning " not in text:
            context.tally.add(join_id(root, ["main"]), "passed")

    def _doctests(self, names: list[str]) -> dict[str, str]:
        """A patch moves lines, so the examples of one item go by their order."""
        found = filter(None, map(_DOCTEST.fullmatch, names))
        ids: dict[str, str] = {}
        seen: Counter[tuple[str, str]] = Counter()
        for each in sorted(found, key=lambda each: int(each[3])):
            if file := self._context.stacks.file(each[1], self._folder):
                item = re.sub(r"<.*>", "", each[2]) or "crate"
                seen[file, item] += 1
                number = f" {seen[file, item]}" if seen[file, item] > 1 else ""
                ids[each[0]] = join_id(file, item.split("::"), f"doctest{number}")
        return {name: ids[name] for name in names if name in ids}

    def _reason(self, text: str, crate: str, name: str) -> FailureReason:
        stacks = self._context.stacks
        if not (panic := _PANIC.search(text)):
            return FailureReason("TestFailure", text, stacks.frames(text, self._folder)[-1:])
        frames = stacks.frames(_HARNESS_CALL.sub("", text[panic.end() :]), crate)
        if example := _DOCTEST.fullmatch(name):
            # The place of a panic in the example itself is not a line of the file.
            file = stacks.file(example[1], self._folder)
            frames = (Frame(file, int(example[3])), *frames) if file else frames
        elif not frames and (file := stacks.file(panic[1], self._folder)):
            frames = (stacks.frame(file, int(panic[2])),)
        return FailureReason("panic", panic[3], frames)


def _name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def messages_in(text: str) -> list[Message]:
    return list(records_in(text, '{"reason"', Message))


def records_in(text: str, start: str, kind: type[_Record]) -> Iterator[_Record]:
    """From the lines of JSON that start so."""
    for line in text.split("\n"):
        if line.startswith(start):
            with suppress(msgspec.DecodeError):
                yield msgspec.json.decode(line, type=kind)
