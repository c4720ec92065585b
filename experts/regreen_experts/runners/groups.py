"""Starts a process in a group of its own, and weighs or ends it with all that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from regreen_experts.core.errors import RegreenError

_NICENESS = 5


def start_group(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    log: IO[bytes],
    *,
    talks: bool,
    listens: bool = False,
) -> subprocess.Popen[bytes]:
    """One that `talks` has pipes for stdin and stdout, one that `listens` for stdin alone."""
    try:
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE if talks or listens else subprocess.DEVNULL,
            stdout=subprocess.PIPE if talks else log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise RegreenError(f"Can't start {command[0]}: {error.strerror}.") from error


def lower_priority(leader: int) -> None:
    """Of a group, and of all that it starts later."""
    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            psutil.Process(leader).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.setpriority(os.PRIO_PGRP, leader, _NICENESS)
            # A Linux desktop shares the processor among sessions first, and a group is a session.
            Path(f"/proc/{leader}/autogroup").write_text(str(_NICENESS), "ascii")


def kill_group(leader: int) -> None:
    """This reaches orphans too. On Windows, those are left to the janitor."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def lineage(pid: int) -> list[psutil.Process]:
    """The process, and then its descendants. A child whose parent has ended is not among them."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def is_oversized(pid: int, memory_mb: int) -> bool:
    for process in lineage(pid):
        with suppress(psutil.Error):
            if process.memory_info().rss > memory_mb << 20:
                return True
    return False
