"""Keeps a Python child in the copy even when a test gives it an environment of its own."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from collections import deque
from typing import Any

from regreen_probe.places import on_import

STARTS_WORKER = "regreen.worker"
"""An audit event, since `multiprocessing` starts its processes without one."""

_PROBE = os.path.dirname(os.path.dirname(__file__))
_PROGRAMS = os.path.dirname(sys.executable)
_environment = os.environ
_OURS = {name: value for name, value in _environment.items() if name.startswith("REGREEN_PROBE_")}
_started: deque[Any] = deque(maxlen=20)


def _is_of_this_environment(command: Any, path: str | None) -> bool:
    program = command[0] if isinstance(command, (list, tuple)) and command else command
    try:
        return os.path.dirname(shutil.which(os.fsdecode(program), path=path) or "") == _PROGRAMS
    except (TypeError, ValueError):
        return False


def started_python() -> bool:
    """Whether a program of this environment was started, which may be the project's server."""
    return any(_is_of_this_environment(command, None) for command in _started)


def _announce_workers(module: Any) -> None:
    start = module.BaseProcess.start

    @functools.wraps(start)
    def announce_and_start(self: Any) -> None:
        sys.audit(STARTS_WORKER)
        start(self)

    module.BaseProcess.start = announce_and_start


def follow_children() -> None:
    on_import("multiprocessing.process", _announce_workers)
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_in_copy(self: Any, args: Any, *more: Any, **options: Any) -> None:
        _started.append(args)
        own = options.get("env")
        if own is not None and _is_of_this_environment(args, own.get("PATH")):
            ours = {k: v for k, v in _environment.items() if k.startswith("REGREEN_PROBE_")}
            path = [entry for entry in own.get("PYTHONPATH", "").split(os.pathsep) if entry]
            entries = os.pathsep.join(dict.fromkeys([_PROBE, *path]))
            options["env"] = {**own, **_OURS, **ours, "PYTHONPATH": entries}
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = start_in_copy  # type: ignore[method-assign]
