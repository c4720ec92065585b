"""Runs a tool to its end, in a process group of its own and under limits."""

import re
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.runners.groups import is_oversized, kill, kill_group, lineage, start_group
from regreen_experts.runners.tools.connections import ConnectionWatch
from regreen_experts.runners.trees import writing_in

Ending = Literal["exited", "silent", "oversized", "flooded"]

MOST_OUTPUT_MB = 128
_POLL_SECONDS, _WEIGH_SECONDS = 0.1, 0.5
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class ProgressPatterns(Struct, frozen=True):
    """Patterns for the lines which show that a test begins, ends or makes progress."""

    opens: bytes = b"(?!)"
    closes: bytes = b"(?!)"
    advances: bytes = b"(?!)"
    is_host: bool = False
    """Whether tests may run in the tool's own process, and not only in those that it starts."""


class Limits(Struct, frozen=True):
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


class Execution:
    """A process whose output goes to a file, which no child that it leaves can hold open."""

    def __init__(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], log: Path
    ) -> None:
        with writing_in(log.parent):
            log.unlink(missing_ok=True)
            with log.open("ab") as output:
                env = {**env, "PWD": str(cwd)}
                # Opened first, since changed code may remove it.
                self._output = log.open("rb")
                self._child = start_group(command, cwd, env, output, talks=False)
        self._exited = threading.Event()
        threading.Thread(target=self._wait, daemon=True).start()

    def _wait(self) -> None:
        self._child.wait()
        self._exited.set()

    def finish(
        self,
        job: Job,
        progress: ProgressPatterns,
        limits: Limits,
        connections: ConnectionWatch | None,
    ) -> Exit:
        with self._output as file:
            try:
                ending = self._watch(job, progress, limits, connections)
            finally:
                self._end()
            file.seek(0)
            output = file.read(MOST_OUTPUT_MB << 20).decode(errors="replace")
        return Exit(ending, self._child.returncode, plain(output))

    def _watch(
        self,
        job: Job,
        progress: ProgressPatterns,
        limits: Limits,
        connections: ConnectionWatch | None,
    ) -> Ending:
        heard = weighed = time.monotonic()
        running, rest, file = 0, b"", self._output
        while not self._exited.wait(_POLL_SECONDS):
            job.check()
            now = time.monotonic()
            lines, _, rest = (rest + file.read(MOST_OUTPUT_MB << 20)).rpartition(b"\n")
            opened, closed, advances = (
                len(re.findall(pattern, lines, re.MULTILINE))
                for pattern in (progress.opens, progress.closes, progress.advances)
            )
            running = max(0, running + opened - closed)
            heard = now if opened or closed or advances else heard
            if connections and running:
                # The tool's own connections are to a package registry.
                connections.look(lineage(self._child.pid)[not progress.is_host :])
            if file.tell() >= MOST_OUTPUT_MB << 20:
                return "flooded"
            if now > heard + (limits.testing if running else limits.building):
                return "silent"
            if now > weighed + _WEIGH_SECONDS:
                weighed = now
                if is_oversized(self._child.pid, limits.memory_mb):
                    return "oversized"
        return "exited"

    def _end(self) -> None:
        if not self._exited.is_set():
            kill(lineage(self._child.pid))
        kill_group(self._child.pid)
        self._exited.wait()
