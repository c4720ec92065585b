"""A kept Vitest or Jest, on a copy of its own. `hosts/` holds the other side."""

import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run
from regreen_experts.runners.javascript.events import Event, read_event
from regreen_experts.runners.javascript.imports import Imports
from regreen_experts.runners.javascript.tools import HostedTool
from regreen_experts.runners.process import Process
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tally import Tally
from regreen_experts.symbols import SymbolIndex

Choose = Callable[[Mapping[str, int]], list[str]]
"""From test files, each with the number of imports between it and an edit, to those to run."""

_SETTINGS = re.compile(
    r"(^|/)(package\.json|node_modules|\.env.*|\.(babel|swc|postcss)rc.*|[tj]sconfig.*\.json"
    r"|[^/]*\.(config|workspace|projects)\.([^/]*\.)?(json|[cm]?[jt]s))$"
)
_ENDINGS = ("exited", "silent", "oversized")
_STOP_SECONDS = 0.5
_MOST_GROWTH = 400 << 20


def is_settings(file: str) -> bool:
    """Whether a runner may read it once, as it starts."""
    return _SETTINGS.search(file) is not None


class LostError(Exception):
    """The process hung, crashed or could not start."""


class _Status(Struct, rename="camel"):
    is_spent: bool
    """Whether it holds something that only its end gives back."""
    settings: list[str]
    bytes: int


class Host:
    def __init__(self, tool: HostedTool, context: RunContext, stack: ExitStack) -> None:
        """It takes over what `stack` holds, which is the context."""
        self._tool, self._context = tool, context
        self._copy = context.copy
        self._stale: set[str] = set()
        self._has_moved = False
        self._is_busy = True
        self._settings: set[str] = set()
        """The files that the process has read for good."""
        near = (f for f in context.index.files if posixpath.dirname(f) == tool.folder)
        self._note_settings(filter(is_settings, near))
        self._most_bytes = 0
        self.has_started = False
        self.runs = 0
        self.is_usable = True
        command, variables = tool.suite.host(context)
        cwd = self._copy.root / tool.suite.folder
        command, env = context.confinement.wrap_kept(command, cwd, {**context.env, **variables})
        log, memory = context.scratch("host.log"), context.limits.memory_mb
        self._process: Process[dict[str, object], dict[str, Any]] = Process(
            command, cwd, env | {"PWD": str(cwd)}, log, memory
        )
        stack.callback(self._process.end)
        self._stack = stack.pop_all()

    def close(self) -> None:
        self.is_usable = False
        self._stack.close()

    def advance(self, index: SymbolIndex) -> None:
        """Hold another snapshot. After a change to what it has read for good, it is not usable."""
        if index.sources is self._copy.sources:
            return
        changed = self._copy.advance(index.sources)
        self._context = replace(self._context, index=index)
        self._stale.update(changed)
        self._has_moved |= any(
            before is None or not index.sources.exists(file) for file, before in changed.items()
        )
        if any(file in self._settings or is_settings(file) for file in changed):
            self.is_usable = False

    def prepare(self, job: Job) -> None:
        for _ in self._ask(job, "prepare"):
            pass

    def run(
        self, job: Job, edited: Collection[str], failing: Collection[str], choose: Choose
    ) -> Generator[tuple[str, Run], None, None]:
        """Each test file with all its results, as it ends. It comes again if it fails later."""
        context = replace(self._context, tally=Tally())
        folder, root = self._tool.folder, str(self._copy.root)
        waiting: Counter[str] = Counter()
        paths = {"edited": self._paths(edited), "failing": self._paths(failing)}
        for message in self._ask(job, "run", **paths):
            if message["event"] == "related":
                found = [(context.stacks.file(p, folder), p, n) for p, n in message["related"]]
                # Several of the runner's projects may hold one file.
                waiting.update(file for file, _, _ in found if file)
                spelled = {file: path for file, path, _ in found}
                chosen = choose({file: steps for file, _, steps in found if file})
                self._process.send({"do": "choose", "files": [spelled[own] for own in chosen]})
                continue
            event = msgspec.convert(message, Event)
            if file := read_event(context, folder, event):
                waiting[file] -= event.event == "ended"
                if waiting[file] <= 0 and event.event in ("ended", "around"):
                    yield file, context.tally.run(context.index, [file], root, True)
        self.runs += 1

    def _paths(self, files: Collection[str]) -> list[str]:
        return [posixpath.join(self._copy.root.as_posix(), file) for file in files]

    def _ask(self, job: Job, action: str, **details: object) -> Iterator[dict[str, Any]]:
        """What the process tells until it is idle again."""
        for _ in self._messages(job):
            pass
        job.check()
        stale, moved = self._paths(self._stale), self._has_moved
        self._stale, self._has_moved, self._is_busy = set(), False, True
        known = {"changed": stale, "hasMoved": moved, "paths": self._tool.suite.paths}
        self._process.send({"do": action, **known, **details})
        try:
            yield from self._messages(job)
        except (Cancelled, GeneratorExit):
            self._stop(is_testing=action == "run")
            raise
        if action == "run":
            self._copy.reset()
        elif not self.runs:
            self._copy.spare_new_files()

    def _messages(self, job: Job) -> Iterator[dict[str, Any]]:
        seconds = self._context.limits.building
        # With a background job, the process would lose its priority for good.
        own = Job()
        with job.on_cancel(own.cancel):
            while self._is_busy:
                heard = self._process.receive(own, seconds)
                message: dict[str, Any] = dict(heard)
                if message.keys() == {"event"} and heard["event"] in _ENDINGS:
                    self.close()
                    raise LostError
                # Tests may print JSON too.
                if message.get("to") == "regreen" and not self._note_idle(message):
                    if message["event"] == "related":
                        seconds = self._context.limits.testing
                    yield message

    def _note_idle(self, message: dict[str, Any]) -> bool:
        if message["event"] != "idle" or message.get("to") != "regreen":
            return False
        status = msgspec.convert(message, _Status)
        self._is_busy, self.has_started = False, True
        self._note_settings(filter(None, map(self._file, status.settings)))
        # The first run loads all that it needs, so growth counts from there.
        if not self.runs:
            self._most_bytes = status.bytes + _MOST_GROWTH
        self.is_usable &= not status.is_spent and status.bytes <= self._most_bytes
        return True

    def _note_settings(self, files: Iterable[str]) -> None:
        self._settings |= Imports(self._context.index).reach(set(files) - self._settings)

    def _file(self, path: str) -> str | None:
        with suppress(ValueError):
            return Path(path).relative_to(self._copy.root).as_posix()
        return None

    def _stop(self, *, is_testing: bool) -> None:
        """A test that won't stop is killed with the process. Other work may end in its own time."""
        self._process.send({"do": "cancel"})
        deadline = time.monotonic() + _STOP_SECONDS
        while is_testing and self._is_busy and (left := deadline - time.monotonic()) > 0:
            self._note_idle(dict(self._process.receive(Job(), left)))
        if is_testing and (self._is_busy or not self.is_usable):
            self.close()
        elif is_testing:
            self._copy.reset()
