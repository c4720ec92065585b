"""A test process in a group of its own, under limits, that talks in lines of JSON."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict, TypeVar, cast

import msgspec

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.job import Job
from regreen_experts.runners.groups import (
    is_oversized,
    kill,
    kill_group,
    lineage,
    lower_priority,
    start_group,
)
from regreen_experts.runners.trees import remove, writing_in

Sent = TypeVar("Sent")
Received = TypeVar("Received")

KILLED = (-9, -15, 128 + 9, 128 + 15)
"""The statuses of a process that somebody ended, as Python or as a wrapper gives them."""

_POLL_SECONDS = 0.1
_PIPE_BYTES, _PROMPT_READS, _GATHER_SECONDS = 1 << 16, 4, 0.004
_CLEAN_UP_SECONDS = 3.0
# For what is no part of any test, such as the migration of a test database.
_BUSY_SECONDS = 1800.0
# Finding its children reads the whole process table. On Linux the kernel holds the limit anyway.
_WEIGH_SECONDS = 2.0 if sys.platform == "linux" else 0.3


class Ending(TypedDict):
    """Stands in for a message that did not come."""

    event: Literal["exited", "silent", "oversized"]


class Process(Generic[Sent, Received]):
    def __init__(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        log: Path,
        memory_mb: int,
        *,
        is_wrapper: bool = False,
    ) -> None:
        """A wrapper passes on no signal, so what runs behind it stops at the end of stdin."""
        self._is_wrapper = is_wrapper
        self._is_cancelled = self._is_lowered = False
        self._log = log
        self._memory_mb = memory_mb
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        remove(log)
        with writing_in(log.parent), log.open("wb") as output:
            self._child = start_group(command, cwd, env, output, talks=True)
        self._ended = False
        self._reads = 0
        """Since it was last sent something."""
        self._weighed = time.monotonic()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as pipe:
            for line in self._lines(pipe.fileno()):
                # Start-up code may print before the probe takes the pipe, and a kill cuts a line.
                with suppress(ValueError, msgspec.DecodeError):
                    self._messages.put(msgspec.json.decode(line[line.index(b'{"event"') :]))
        self._messages.put({"event": "exited"})

    def _lines(self, pipe: int) -> Iterator[bytes]:
        start = bytearray()
        while data := os.read(pipe, _PIPE_BYTES):
            *lines, rest = data.split(b"\n")
            for line in lines:
                yield bytes(start + line)
                start.clear()
            start += rest
            self._reads += 1
            # To wake this thread can cost the writer more than a short test does.
            if self._reads > _PROMPT_READS and not rest:
                time.sleep(_GATHER_SECONDS)

    def send(self, message: Sent) -> None:
        self._reads = 0
        assert self._child.stdin is not None
        with suppress(OSError, ValueError):
            self._child.stdin.write(msgspec.json.encode(message) + b"\n")
            self._child.stdin.flush()

    def receive(self, job: Job, seconds: float) -> Received | Ending:
        if job.is_background and not self._is_lowered:
            self._is_lowered = True
            lower_priority(self._child.pid)
        with job.on_cancel(lambda: self._messages.put(None)):
            return self._receive(job, seconds)

    def _receive(self, job: Job, seconds: float) -> Received | Ending:
        deadline = time.monotonic() + seconds
        gone = False
        while True:
            if job.cancelled:
                self._is_cancelled = True
                raise Cancelled
            with suppress(queue.Empty):
                if (message := self._messages.get(timeout=_POLL_SECONDS)) is None:
                    continue
                if message["event"] not in ("busy", "resumed"):
                    return cast(Received, message)
                is_busy = message["event"] == "busy"
                deadline = time.monotonic() + (_BUSY_SECONDS if is_busy else seconds)
                continue
            if gone:
                return {"event": "exited"}
            # A child that it left behind may hold the pipe open.
            gone = self._child.poll() is not None
            if time.monotonic() > deadline:
                return {"event": "silent"}
            if time.monotonic() > self._weighed + _WEIGH_SECONDS:
                self._weighed = time.monotonic()
                if is_oversized(self._child.pid, self._memory_mb):
                    return {"event": "oversized"}

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(seconds)
        return None

    def output(self) -> str:
        """The end of what it printed, for the user's eyes only."""
        # Changed code may have removed it.
        with suppress(FileNotFoundError), self._log.open("rb") as file:
            file.seek(max(0, self._log.stat().st_size - 20_000))
            return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-12:])
        return ""

    def end(self, *, gently: bool | None = None) -> None:
        """Kill it and everything that it started.

        If `gently`, it is first interrupted so that fixtures can clean up. By default that is so
        after a cancellation.
        """
        if self._ended:
            return
        self._ended = True
        if self._child.poll() is None:
            # A child whose parent has ended can no longer be found.
            family = lineage(self._child.pid)
            if (self._is_cancelled if gently is None else gently) or self._is_wrapper:
                self._interrupt()
                family += lineage(self._child.pid) if self._child.poll() is None else []
            kill(family)
        kill_group(self._child.pid)
        self._child.wait()
        self._close_input()

    def _interrupt(self) -> None:
        with suppress(OSError):
            if self._is_wrapper:
                self._close_input()
            elif sys.platform == "win32":
                self._child.send_signal(signal.CTRL_BREAK_EVENT)
            else:
                os.killpg(self._child.pid, signal.SIGINT)
        self.wait(_CLEAN_UP_SECONDS + 2 * self._is_wrapper)

    def _close_input(self) -> None:
        assert self._child.stdin is not None
        with suppress(OSError):
            self._child.stdin.close()
