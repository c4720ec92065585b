"""What git ignores, for a walk that goes from the top down and enters no ignored folder.

In a repository git itself is asked, since it also heeds `.git/info/exclude`, the user's global
file and what is tracked. Where there is no repository or no git, the `.gitignore` files are read.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import git, inherited_variables
from regreen_experts.core.gitignore import GitIgnore

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
_CHECK_IGNORED = ("check-ignore", "-z", "--stdin")
_TICK_NS = 20 * 10**6
"""The clock that dates files lags behind the system's by up to this much."""


class Rules:
    """Those in force in one folder. Paths are absolute, with forward slashes."""

    def __init__(
        self, files: tuple[GitIgnore, ...] = (), listed: set[str] | None = None, listed_at: int = 0
    ) -> None:
        self._files = files
        self._listed, self._listed_at = listed, listed_at

    def as_git_says(self, folder: str) -> "Rules":
        """For a folder in a repository. The files decide if git can't, or ignores all of it."""
        moment = time.time_ns() - _TICK_NS
        try:
            paths = _paths(git(folder, *_LIST_IGNORED, env=inherited_variables()))
        except RegreenError:
            return Rules(self._files)
        if paths == {"./"}:
            return Rules(self._files)
        # git also lists a folder that no rule names, if all that it holds is ignored.
        paths -= {f"{PurePosixPath(path).parent}/" for path in paths}
        return Rules(listed={f"{folder}/{path}" for path in paths}, listed_at=moment)

    def catch_up(self, folder: str, entries: Mapping[str, os.DirEntry[str]]) -> None:
        """Ask git about those of a folder's entries that may have come since it made its list."""
        if self._listed is None or not self._is_new(folder):
            return
        new = {f"./{name}": own for name, own in entries.items() if self._is_new(own.path)}
        if not new:
            return
        # git fails if none is ignored.
        with suppress(RegreenError):
            output = git(folder, *_CHECK_IGNORED, given=os.fsencode("\0".join(new)))
            for path in new.keys() & _paths(output):
                end = "/" if new[path].is_dir(follow_symlinks=False) else ""
                self._listed.add(f"{folder}/{new[path].name}{end}")

    def _is_new(self, path: str) -> bool:
        try:
            status = os.lstat(path)
        except OSError:
            return True
        times = status.st_mtime_ns, status.st_ctime_ns
        return any(self._listed_at <= at <= time.time_ns() for at in times)

    def with_those_of(self, folder: str) -> "Rules":
        if self._listed is not None or not os.path.isfile(path := f"{folder}/.gitignore"):
            return self
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return Rules((GitIgnore(folder, file.read().splitlines()), *self._files))

    def ignore(self, folder: str, name: str) -> bool:
        """The name of a folder ends with a slash."""
        if self._listed is not None:
            return f"{folder}/{name}" in self._listed
        for file in self._files:
            if (answer := file.ignores(f"{folder}/{name}", name)) is not None:
                return answer
        return False


def _paths(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")) - {""}
