"""Reads what `go test -json` prints."""

import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.runners.go.tags import constraint_of
from regreen_experts.runners.tools.conditions import is_ruled_out
from regreen_experts.runners.tools.run_context import Exit, RunContext, plain
from regreen_experts.runners.tools.tally import FailureReason
from regreen_experts.runners.tools.tool import Interruption
from regreen_experts.symbols.ids import join_id

_CHATTER = re.compile(r"(?m)^(\s*(=== [A-Z]+|--- (FAIL|PASS|SKIP):) .*|FAIL(\t.*)?|PASS)$\n?")
_PANIC = re.compile(r"(?m)^(?:panic|fatal error): (.*?)(?: \[recovered.*\])?$")
_LOGGED = re.compile(r"(?m)^ *([^\s:]+\.go):(\d+): ?")
_NOT_BUILT = re.compile(r"(?m)^FAIL\s+(\S+) \[(?:build|setup) failed\]")
_ERROR = re.compile(r"(?m)^(?:vet: )?(\S.*?\.go):(\d+)(?::\d+)?: (.*)")
_NOT_INSTALLED = re.compile(r"missing go\.sum entry|module lookup disabled|Get \"https?:")


class _Event(Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    elapsed: float = 0.0
    import_path: str = ""
    failed_build: str = ""


class _Package(Struct):
    ends: dict[str, _Event | None] = {}
    """By the test's name. None until it has ended."""
    printed: dict[str, list[str]] = {}
    paused: set[str] = set()
    """Parallel tests that are waiting for their turn."""
    end: _Event | None = None
    above: dict[str, list[str]] = {}
    """Each test's parents. A title may hold a slash, so its name alone does not tell."""

    def parents(self, names: Iterable[str]) -> set[str]:
        return {parent for name in names for parent in self.above.get(name, ())}

    def output(self, name: str) -> str:
        return _CHATTER.sub("", plain("".join(self.printed.get(name, ()))))


class Build(Struct, frozen=True):
    folder: str
    """The module's."""
    path_of: Callable[[str], str]
    """From an import path to its folder."""
    tags: tuple[str, ...]
    has_more_tags: bool
    """Whether they are more than those of the suite."""


class Reader:
    def __init__(self, context: RunContext, build: Build, tests: Sequence[str]) -> None:
        self._context = context
        self._build = build
        self._module = build.folder
        self._path_of = build.path_of
        self._named = set(map(file_of, tests))
        self._stuck: list[str] = []
        self._unfinished: list[str] = []
        self._crashed = False

    def read(self, exit: Exit) -> Interruption | None:
        packages: dict[str, _Package] = defaultdict(_Package)
        builds: dict[str, str] = defaultdict(str)
        for line in exit.output.split("\n"):
            event = _Event("build-output", output=line + "\n")
            with suppress(msgspec.DecodeError):
                event = msgspec.json.decode(line, type=_Event)
            if event.action == "build-output":
                builds[event.import_path] += event.output
            elif event.package:
                _take(packages[event.package], event)
        # Before Go 1.24, the compiler's words are not wrapped in events.
        unbuilt = dict.fromkeys(_NOT_BUILT.findall(builds[""]), builds[""])
        for imported, package in packages.items():
            if _NOT_BUILT.search("".join(package.printed.get("", ()))):
                unbuilt[imported] = builds[package.end.failed_build if package.end else ""]
            else:
                self._read_package(self._path_of(imported), package)
        for imported, text in unbuilt.items():
            self._read_errors(self._path_of(imported), text)
        if self._crashed or exit.ending != "exited" or (exit.status and not self._context.tally):
            said = Exit(exit.ending, exit.status, "".join(builds.values()))
            return Interruption(said, tuple(self._stuck), tuple(self._unfinished))
        return None

    def _files(self, folder: str) -> list[str]:
        """Of two files for different platforms that define one test, the named one is first."""
        read, tags = self._context.index.read, self._build.tags
        below = dict.fromkeys([*self._context.test_files(folder), *sorted(self._named)])
        near = (file for file in below if (posixpath.dirname(file) or ".") == folder)
        own = [file for file in near if not is_ruled_out(constraint_of(read(file)), tags)]
        return sorted(own, key=lambda file: file not in self._named)

    def _read_errors(self, folder: str, text: str) -> None:
        stacks = self._context.stacks
        places = ((stacks.file(path, self._module), line) for path, line, _ in _ERROR.findall(text))
        place = next((stacks.frame(file, int(line)) for file, line in places if file), None)
        if _NOT_INSTALLED.search(text):
            return
        said = re.sub(r"(?m)^(# |FAIL).*\n", "", text)
        if (files := self._files(folder)) and self._build.has_more_tags:
            # Their folder's id would stand for the tests that need no tag.
            for file in self._named.intersection(files):
                self._context.tally.add_unbuilt([file], said, place)
        elif files:
            self._context.tally.add_unbuilt(files, said, place)
        else:
            self._context.tally.untested_errors.append(said)

    def _read_package(self, folder: str, package: _Package) -> None:
        if not package.ends and (package.end is None or package.end.action != "fail"):
            return
        if not (files := self._files(folder)):
            return
        tally, outline = self._context.tally, self._context.index.outline
        homes = {symbol.name: file for file in files[::-1] for symbol in outline(file).symbols}

        def id_of(name: str) -> str:
            function, _, case = name.partition("/")
            return join_id(homes.get(function, files[0]), [function], case)

        ends = package.ends
        unended = [name for name, end in ends.items() if end is None]
        failed = [name for name, end in ends.items() if end and end.action == "fail"]
        parents, summing = package.parents(ends), package.parents([*failed, *unended])
        running = [name for name in unended if name not in summing and name not in package.paused]
        holder, panic = self._panic(package, [*failed, *unended])
        suspects = running if running and not ends.get(holder) else failed
        inside = (name for name in suspects if not holder or f"{name}/".startswith(f"{holder}/"))
        culprit = [name for name in inside if panic and name not in summing][-1:]
        # After a panic in a subtest, its parent is run again without the cases that have a result.
        resumed = set(map(function_id, tally.outcomes))
        for name, end in ends.items():
            test = id_of(name)
            if panic and name in culprit:
                tally.add(test, panic)
            elif end is None:
                self._stuck += [test] * (name in running and not panic)
            elif name in summing or test in resumed:
                continue
            elif end.action == "fail" and name in parents:
                tally.add_around(test, self._reason(folder, package.output(name)))
            elif end.action == "fail":
                tally.add(test, self._reason(folder, package.output(name)), end.elapsed)
            elif name not in parents:
                tally.add(test, "passed" if end.action == "pass" else "skipped", end.elapsed)
        cases = (name for name in (*culprit, *unended) if "/" in name)
        self._unfinished += dict.fromkeys(function_id(id_of(name)) for name in cases)
        self._crashed |= bool(culprit or unended)
        if not (failed or unended) and package.end and package.end.action == "fail":
            own = [file for file in files if file in self._named] or files
            reason = panic or self._reason(folder, package.output(""))
            tally.add_around(posixpath.commonpath(own) or ".", reason)

    def _panic(self, package: _Package, names: list[str]) -> tuple[str, FailureReason | None]:
        """The test in whose output it stands, which may be above the one that caused it."""
        for name in ["", *reversed(names)]:
            text = package.output(name)
            if (found := _PANIC.search(text)) and "\ngoroutine " in text[found.end() :]:
                first = text[found.end() :].split("\ngoroutine ")[1]
                frames = self._context.stacks.frames(first, self._module)
                return name, FailureReason("panic", found[1], frames)
        return "", None

    def _reason(self, folder: str, text: str) -> FailureReason:
        stacks = self._context.stacks
        places = ((stacks.file(path, folder), line) for path, line in _LOGGED.findall(text))
        frames = [stacks.frame(file, int(line)) for file, line in places if file]
        message = textwrap.dedent(_LOGGED.sub("", re.sub(r"(?m)^ {8}", "", text)))
        return FailureReason("TestFailure", message, tuple(frames[:1]))


def _take(package: _Package, event: _Event) -> None:
    if event.action == "output":
        package.printed.setdefault(event.test, []).append(event.output)
    elif event.action == "run":
        starts = (event.test[: slash.start()] for slash in re.finditer("/", event.test))
        unended = (name for name in starts if name in package.ends and not package.ends[name])
        package.above[event.test] = [name for name in unended if name not in package.paused]
        package.ends[event.test] = None
    elif event.action in ("pause", "cont"):
        package.paused ^= {event.test}
    elif event.action in ("pass", "fail", "skip") and event.test:
        package.ends[event.test] = event
    elif event.action in ("pass", "fail", "skip"):
        package.end = event
