"""What git ignores, for a walk that goes from the top down and enters no ignored folder.

In a repository git itself is asked, since it also heeds `.git/info/exclude`, the user's global
file and what is tracked. Where there is no repository or no git, the `.gitignore` files are read.
"""

import os
import re
import subprocess
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

_ANYWHERE = "^(?:.+/)?"
_LIST_IGNORED = (
    # Opening a folder runs nothing, whatever program its git configuration names.
    *("git", "-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false", "ls-files", "-z"),
    *("--others", "--ignored", "--exclude-standard", "--directory"),
)
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class _File:
    """One `.gitignore`."""

    def __init__(self, folder: str, lines: list[str]) -> None:
        self._start = len(folder.rstrip("/")) + 1
        patterns = [p for p in GitIgnoreSpec.from_lines(lines).patterns if p.regex]
        self._patterns = patterns[::-1]
        # A usual file has a hundred patterns and most paths match none, which two looks tell.
        by_name, by_path = [], []
        for pattern in patterns:
            assert pattern.regex
            regex = pattern.regex.pattern.replace("(?P<ps_d>", "(?:")
            if regex.startswith(_ANYWHERE) and "/" not in str(pattern.pattern).rstrip("/"):
                by_name.append(regex.removeprefix(_ANYWHERE))
            else:
                by_path.append(regex if regex.startswith("^") else f"(?s:.*?){regex}")
        self._by_name, self._by_path = (
            re.compile("|".join(each) or "(?!)").match for each in (by_name, by_path)
        )

    def ignores(self, path: str, name: str) -> bool | None:
        """None if it says nothing of this path."""
        path = path[self._start :]
        if self._by_name(name) or self._by_path(path):
            for pattern in self._patterns:
                # pathspec also matches what lies below a folder, but the walk has settled those.
                found = pattern.match_file(path)
                if found and (not found.match.lastgroup or found.match.end() == len(path)):
                    return bool(pattern.include)
        return None


class Rules:
    """Those in force in one folder. Paths are absolute, with forward slashes."""

    def __init__(self, files: tuple[_File, ...] = (), listed: set[str] | None = None) -> None:
        self._files = files
        self._listed = listed

    def as_git_says(self, folder: str) -> "Rules":
        """For a folder in a repository. The files decide if git can't, or ignores all of it."""
        try:
            output = subprocess.run(
                _LIST_IGNORED,
                cwd=folder,
                env={name: value for name, value in os.environ.items() if name not in _PLACES},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=30,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return Rules(self._files)
        paths = set(os.fsdecode(output).split("\0")) - {""}
        if paths == {"./"}:
            return Rules(self._files)
        # git also lists a folder that no rule names, if all that it holds is ignored.
        paths -= {f"{PurePosixPath(path).parent}/" for path in paths}
        return Rules(listed={f"{folder}/{path}" for path in paths})

    def with_those_of(self, folder: str) -> "Rules":
        if self._listed is not None or not os.path.isfile(path := f"{folder}/.gitignore"):
            return self
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return Rules((_File(folder, file.read().splitlines()), *self._files))

    def ignore(self, folder: str, name: str) -> bool:
        """The name of a folder ends with a slash."""
        if self._listed is not None:
            return f"{folder}/{name}" in self._listed
        for file in self._files:
            if (answer := file.ignores(f"{folder}/{name}", name)) is not None:
                return answer
        return False
