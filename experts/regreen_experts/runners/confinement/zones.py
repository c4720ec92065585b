"""What a path outside the copy is to a test process, and which paths toolchains use."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from regreen_experts.symbols import Family

Zone = Literal["own", "private", "quiet", "device", "shared", "outside"]
"""Changed code may write in `own`, and in `private`, where it sees a copy of the real folder.
A write in `quiet` is denied and harmless: a toolchain tries it, and does without. In `device`
the kernel decides. In `shared` it may make new entries, which are removed afterwards. Anything
else is `outside`, where an act is reported."""

Zones = dict[Path, Zone]

SHARED_MEMORY = Path("/dev/shm")
"""Semaphores can be made nowhere else."""
SYSTEM: Zones = {Path(r"\\.\NUL"): "device"}
if sys.platform != "win32":
    SYSTEM = {Path("/dev"): "device", Path("/proc"): "device", Path("/sys"): "quiet"}
    SYSTEM[SHARED_MEMORY] = "shared"


def of_toolchain(family: Family | None, env: Mapping[str, str]) -> Zones:
    """With no family it is a `test_command`, which may be any build tool."""
    zones = dict(_of_toolchain(family, env))
    return {Path(os.path.realpath(path)): zone for path, zone in zones.items()}


def _of_toolchain(family: Family | None, env: Mapping[str, str]) -> Iterator[tuple[Path, Zone]]:
    home = Path.home()

    def named(variable: str, usual: Path) -> Path:
        path = Path(env.get(variable, "").split(os.pathsep)[0])
        return path if path.is_absolute() else usual

    if sys.platform == "win32":
        cache, config = named("LOCALAPPDATA", home), named("APPDATA", home)
    elif sys.platform == "darwin":
        cache, config = home / "Library/Caches", home / "Library/Application Support"
    else:
        cache = named("XDG_CACHE_HOME", home / ".cache")
        config = named("XDG_CONFIG_HOME", home / ".config")
    if family in ("go", None):
        yield named("GOCACHE", cache / "go-build"), "own"
        yield named("GOMODCACHE", named("GOPATH", home / "go") / "pkg/mod"), "quiet"
        yield config / "go", "quiet"
    if family in ("rust", None):
        yield named("CARGO_HOME", home / ".cargo"), "quiet"
        yield named("RUSTUP_HOME", home / ".rustup"), "quiet"
    if family in ("java", None):
        yield home / ".m2", "quiet"
    if family in ("javascript", None):
        yield named("npm_config_cache", home / ".npm"), "quiet"
    if family is None:
        gradle = named("GRADLE_USER_HOME", home / ".gradle")
        for name in ("caches", "daemon", "native", "notifications", "workers", "wrapper", ".tmp"):
            yield gradle / name, "own"
