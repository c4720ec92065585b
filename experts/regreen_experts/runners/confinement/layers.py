"""Finds out what holds changed code on this machine, by trying an act that must be denied."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.runners.confinement import seatbelt
from regreen_experts.runners.confinement.rules import INSIDE, Mount, Rules
from regreen_experts.runners.confinement.zones import SYSTEM
from regreen_experts.runners.session import RunnerSettings

Layer = Literal[
    "sandbox", "landlock+seccomp", "seccomp", "landlock", "sandbox-exec", "runtime", "off"
]

OF_LINUX: tuple[Layer, ...] = ("landlock+seccomp", "seccomp", "landlock")
WHOLE: tuple[Layer, ...] = ("sandbox", "landlock+seccomp", "seccomp", "sandbox-exec")
"""Those that hold the writes and the connections of any program."""
GUARDED: tuple[Layer, ...] = ("landlock", "sandbox-exec", "runtime")
"""Those under which the guards inside Python and Node.js run."""

DESCRIPTIONS: dict[Layer, str] = {
    "sandbox": "bubblewrap (the `sandbox` setting), for every test run",
    "landlock+seccomp": "Landlock and seccomp hold changed code's writes and connections",
    "seccomp": "seccomp holds changed code's writes and connections",
    "landlock": "Landlock holds changed code's writes; runtime guards, its connections",
    "sandbox-exec": "sandbox-exec holds changed code's writes and connections",
    "runtime": "Runtime guards hold changed code, in Python and Node.js",
    "off": "None (the `confinement` setting): changed code can do whatever you can",
}

_TRIAL = """
echo > "$1/allowed" || exit 1
(echo > "$2/denied") 2> /dev/null && exit 1
exit 0
"""
_proving = threading.Lock()


class Far(Struct, frozen=True):
    """What was found behind a wrapper."""

    layer: Layer
    python: str
    busy_ports: tuple[int, ...]
    busy_pids: tuple[int, ...]


def layer_for(settings: RunnerSettings) -> Layer:
    if settings.sandbox:
        return "sandbox"
    if settings.confinement != "auto":
        return settings.confinement
    with _proving:
        return strongest()


@cache
def strongest() -> Layer:
    possible: tuple[Layer, ...] = OF_LINUX if sys.platform == "linux" else ("sandbox-exec",)
    return next(filter(holds, possible), "runtime")


@cache
def can_mount(layer: Layer) -> bool:
    """Whether Linux lets us show a copy in place of a folder. Many distributions forbid it."""
    return layer in OF_LINUX and holds(layer, mounts=True)


def parts_of(layer: Layer) -> tuple[str, ...]:
    """What `launched` has to set up."""
    return tuple(layer.split("+")) if layer in OF_LINUX else ()


def launched(command: Sequence[str], rules: Path, python: str = sys.executable) -> list[str]:
    return [python, "-I", "-S", str(INSIDE / "launch.py"), str(rules), *command]


def _status_of(command: Sequence[str]) -> int:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return 1
    return done.returncode


def holds(
    layer: Layer,
    *,
    mounts: bool = False,
    python: str = sys.executable,
    parent: Path | None = None,
    seen: Callable[[Path], str] = str,
    start: Callable[[Sequence[str]], int] = _status_of,
) -> bool:
    """The last four are for a trial behind a wrapper, which shows `parent` under another path."""
    with tempfile.TemporaryDirectory(prefix="regreen-layer-", dir=parent) as name:
        top = Path(name).resolve()
        own, outside, file, report = (top / each for each in ("own", "out", "rules", "report"))
        shown = outside / "shown"
        for folder in (own, outside, shown, shown / "kept", own / "kept"):
            folder.mkdir()
        report.touch()
        zones = {str(path): zone for path, zone in SYSTEM.items()}
        zones[seen(own)], zones[seen(shown)] = "own", "private"
        rules = Rules(True, zones, seen(report), parts_of(layer), busy_ports=(9,))
        if mounts:
            rules = replace(rules, views=(Mount(str(shown), str(own), ["kept"]),))
        file.write_bytes(msgspec.json.encode(rules))
        trial = ["/bin/sh", "-c", _TRIAL, "sh", str(shown if mounts else own), str(outside)]
        is_linux = layer in OF_LINUX
        status = start(
            launched(trial, file, python) if is_linux else seatbelt.wrapped(trial, rules)
        )
        is_held = (own / "allowed").exists() and not (outside / "denied").exists()
        is_heard = "seccomp" not in layer or b"denied" in report.read_bytes()
        return status == 0 and is_held and is_heard
