"""Runs a command under bubblewrap: with no network, and with writes confined to the copy."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import repository_root
from regreen_experts.runners.copies import Copy

_ISOLATION = (
    *("--unshare-all", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)
_REPLACED = ("/tmp", "/var/tmp", "/run")
"""The tests get empty ones, as they may write there and as services keep their sockets there."""
_BUILD_CACHES = ("GOCACHE", "CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")


def confined(command: Sequence[str], copy: Copy, cwd: Path, env: Mapping[str, str]) -> list[str]:
    """The same command in a sandbox. The process ids that it sees are its own."""
    replaced = [Path(folder).resolve() for folder in _REPLACED if os.path.isdir(folder)]
    needed = [
        path
        for path in dict.fromkeys(_needed(command[0], copy, env))
        if any(folder in path.parents for folder in replaced) and path.exists()
    ]
    options = [bubblewrap(), *_ISOLATION]
    for folder in replaced:
        options += ["--tmpfs", str(folder)]
    for path in needed:
        options += ["--ro-bind", str(path), str(path)]
    for path in _sockets():
        if not any(map(path.is_relative_to, replaced)) or any(map(path.is_relative_to, needed)):
            options += ["--ro-bind", os.devnull, str(path)]
    # What the copies share is no part of this one.
    options += ["--tmpfs", str(copy.folder.parent)]
    # Regreen writes to the log and the root from outside. As mounts, they can't become links.
    for how, path in (
        ("--bind", copy.folder),
        ("--ro-bind-try", copy.folder / "output.log"),
        ("--ro-bind", copy.folder / copy.root.relative_to(copy.folder).parts[0]),
        ("--bind", copy.root),
    ):
        options += [how, str(path), str(path)]
    for name in _BUILD_CACHES:
        options += ["--setenv", name, str(copy.folder / name.lower())]
    return [*options, "--setenv", "TMPDIR", "/tmp", "--chdir", str(cwd), "--", *command]


def _needed(program: str, copy: Copy, env: Mapping[str, str]) -> Iterator[Path]:
    """What the tests read, wherever it lies: the project, the program, and what runs them."""
    yield repository_root(copy.sources.root) or copy.sources.root
    yield Path(__file__).parents[1]
    searched = os.pathsep.join(env.get(name, "") for name in ("PATH", "PYTHONPATH"))
    for path in (program, os.path.realpath(program), *searched.split(os.pathsep)):
        if os.path.isabs(path):
            folder = Path(path) if os.path.isdir(path) else Path(path).parent
            yield folder.parent if folder.name == "bin" else folder


def _sockets() -> Iterator[Path]:
    """Those that are open now. A read-only mount stops no connection to one."""
    lines = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
    for path in {line.split(maxsplit=7)[-1] for line in lines if " /" in line}:
        with suppress(OSError):
            if stat.S_ISSOCK(os.stat(path).st_mode):
                yield Path(path).resolve()


def bubblewrap() -> str:
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program is None:
        raise RegreenError(
            "The `sandbox` setting needs bubblewrap (`bwrap`), on Linux. Install it, or turn the"
            " setting off. No test was run."
        )
    return _working(program)


@cache
def _working(program: str) -> str:
    try:
        command = [program, *_ISOLATION, "--", program, "--version"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RegreenError(f"Can't run {program}, for the `sandbox` setting: {error}") from error
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split()).rstrip(".")
        raise RegreenError(
            f"bubblewrap can't make a sandbox here ({said}). Allow it user namespaces, or turn the"
            " `sandbox` setting off. No test was run."
        )
    return program
