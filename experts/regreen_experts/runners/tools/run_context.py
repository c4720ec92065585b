"""One version of the code, laid out in a copy, in which a tool runs to its end under limits."""

import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Literal

from msgspec import Struct, field

from regreen_experts.core.git import inherited_variables
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.runners.confinement.per_process import Confinement
from regreen_experts.runners.confinement.zones import Zones
from regreen_experts.runners.groups import (
    is_oversized,
    kill,
    kill_group,
    lineage,
    lower_priority,
    start_group,
)
from regreen_experts.runners.session import Recorded
from regreen_experts.runners.stacks import StackParser
from regreen_experts.runners.tools.build_copy import BuildCopy
from regreen_experts.runners.tools.connections import ConnectionWatch
from regreen_experts.runners.tools.tally import Tally
from regreen_experts.runners.tools.wrapper import Crossing
from regreen_experts.runners.trees import writing_in
from regreen_experts.symbols import SymbolIndex

Ending = Literal["exited", "silent", "oversized", "flooded"]

MOST_OUTPUT_MB = 128
_POLL_SECONDS, _WEIGH_SECONDS = 0.1, 0.5
_FAR_SECONDS = 3.0
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class ProgressPatterns(Struct, frozen=True):
    """Patterns for the lines which show that a test begins, ends or makes progress."""

    opens: bytes = b"(?!)"
    closes: bytes = b"(?!)"
    advances: bytes = b"(?!)"
    is_host: bool = False
    """Whether tests may run in the tool's own process, and not only in those that it starts."""


class RunLimits(Struct, frozen=True):
    testing: float
    """Seconds with no sign of progress while a test runs."""
    building: float
    """The same at any other time."""
    memory_mb: int


class Exit(Struct, frozen=True):
    ending: Ending
    status: int
    output: str

    @property
    def tail(self) -> str:
        return "\n".join(line[:500] for line in self.output.strip().splitlines()[-15:])


def plain(text: str) -> str:
    return _COLOUR.sub("", text).replace("\r\n", "\n")


class RunContext(Struct, dict=True, frozen=True):
    job: Job
    copy: BuildCopy
    patch: Patch
    index: SymbolIndex
    """With the patch."""
    env: Mapping[str, str]
    limits: RunLimits
    is_screening: bool
    """Whether the result is only a hint, so that speed counts for more than detail."""
    test_files: Callable[[str], list[str]]
    """The tool's files with tests, in a folder or below it."""
    connections: ConnectionWatch | None
    confinement: Confinement
    recorded: Recorded | Literal["calls"] | None = None
    crossing: Crossing | None = None
    """Where the tool runs behind a wrapper."""
    tally: Tally = field(default_factory=Tally)

    @cached_property
    def stacks(self) -> StackParser:
        mapping = self.crossing.wrapper.mapping if self.crossing else None
        return StackParser(self.index, self.copy.root, mapping)

    def has_program(self, name: str, path: str) -> bool:
        if self.crossing:
            return self.crossing.wrapper.has(name, path)
        return shutil.which(name, path=path) is not None

    def scratch(self, name: str) -> Path:
        """A place beside the copy, which lasts as long as it does."""
        return self.copy.folder / name

    def execute(
        self,
        command: Sequence[str],
        folder: str,
        progress: ProgressPatterns,
        env: Mapping[str, str] = {},
        *,
        zones: Zones = {},  # noqa: B006
        downloads: bool = False,
    ) -> Exit:
        """With `downloads` it is a build tool, whose own connections are not the tests'."""
        self.copy.note_build()
        cwd = self.copy.root / folder
        env = {**self.env, **env}
        command, env = self.confinement.wrap(command, cwd, env, zones=zones, downloads=downloads)
        exit = self._run(command, cwd, env | {"PWD": str(cwd)}, progress)
        if exit.status:
            self.copy.check_room()
        return exit

    def _run(
        self, command: list[str], cwd: Path, env: Mapping[str, str], progress: ProgressPatterns
    ) -> Exit:
        """The output goes to a file, which no child that the process leaves can hold open."""
        log, exited = self.scratch("output.log"), threading.Event()
        script = ""
        if crossing := self.crossing:
            script = crossing.script(command, cwd, env)
            command, cwd, env = (
                crossing.wrapper.command,
                crossing.wrapper.root,
                inherited_variables(),
            )
        with writing_in(log.parent):
            log.unlink(missing_ok=True)
            with log.open("ab") as output:
                # Opened first, since changed code may remove it.
                file = log.open("rb")
                child = start_group(command, cwd, env, output, talks=False, listens=bool(script))
        if self.job.is_background:
            lower_priority(child.pid)

        def wait() -> None:
            with suppress(OSError, ValueError):
                if child.stdin:
                    child.stdin.write(os.fsencode(script))
                    child.stdin.flush()
            child.wait()
            exited.set()

        def interrupt() -> None:
            # Behind a wrapper, the next look ends it by closing its stdin.
            if not script:
                kill(lineage(child.pid))

        threading.Thread(target=wait, daemon=True).start()
        with file:
            try:
                with self.job.on_cancel(interrupt):
                    ending = self._watch(child.pid, exited, file, progress)
                self.job.check()
            finally:
                if child.stdin:
                    with suppress(OSError):
                        child.stdin.close()
                    exited.wait(_FAR_SECONDS)
                if not exited.is_set():
                    kill(lineage(child.pid))
                kill_group(child.pid)
                exited.wait()
            file.seek(0)
            text = file.read(MOST_OUTPUT_MB << 20).decode(errors="replace")
        text = crossing.inward(text, self.copy.folder) if crossing else text
        return Exit(ending, child.returncode, plain(text))

    def _watch(
        self, pid: int, exited: threading.Event, file: IO[bytes], progress: ProgressPatterns
    ) -> Ending:
        heard = weighed = time.monotonic()
        running, rest = 0, b""
        while not exited.wait(_POLL_SECONDS):
            self.job.check()
            now = time.monotonic()
            lines, _, rest = (rest + file.read(MOST_OUTPUT_MB << 20)).rpartition(b"\n")
            opened, closed, advances = (
                len(re.findall(pattern, lines, re.MULTILINE))
                for pattern in (progress.opens, progress.closes, progress.advances)
            )
            running = max(0, running + opened - closed)
            heard = now if opened or closed or advances else heard
            if self.connections and running:
                # The tool's own connections are to a package registry.
                self.connections.look(lineage(pid)[not progress.is_host :])
            if file.tell() >= MOST_OUTPUT_MB << 20:
                return "flooded"
            if now > heard + (self.limits.testing if running else self.limits.building):
                return "silent"
            if now > weighed + _WEIGH_SECONDS:
                weighed = now
                if is_oversized(pid, self.limits.memory_mb):
                    return "oversized"
        return "exited"
