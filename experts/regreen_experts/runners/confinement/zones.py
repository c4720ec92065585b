"""What a path outside the copy is to a test process, and where toolchains keep theirs."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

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


class UserFolders:
    """Where programs that run with these variables keep their caches and settings."""

    def __init__(self, env: Mapping[str, str], *, is_far: bool = False) -> None:
        """With `is_far` they run behind a wrapper, which is taken for a Linux."""
        self._env = env
        self.home = home = Path(env.get("HOME") or "/root") if is_far else Path.home()
        if sys.platform == "win32" and not is_far:
            self.cache, self.config = self.named("LOCALAPPDATA", home), self.named("APPDATA", home)
        elif sys.platform == "darwin" and not is_far:
            self.cache, self.config = home / "Library/Caches", home / "Library/Application Support"
        else:
            self.cache = self.named("XDG_CACHE_HOME", home / ".cache")
            self.config = self.named("XDG_CONFIG_HOME", home / ".config")

    def named(self, variable: str, usual: Path) -> Path:
        path = Path(self._env.get(variable, "").split(os.pathsep)[0])
        return path if path.is_absolute() else usual
