"""What git ignores, for a walk that goes from the top down and enters no ignored folder.

In a repository git itself is asked, since it also heeds `.git/info/exclude`, the user's global
file and what is tracked. Where there is no repository or no git, the `.gitignore` files are read.
"""

import os
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import git, inherited_variables
from regreen_experts.core.gitignore import GitIgnore

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


class Rules:
    """Those in force in one folder. Paths are absolute, with forward slashes."""

    def __init__(self, files: tuple[GitIgnore, ...] = (), listed: set[str] | None = None) -> None:
        self._files = files
        self._listed = listed

    def as_git_says(self, folder: str) -> "Rules":
        """For a folder in a repository. The files decide if git can't, or ignores all of it."""
        try:
            output = git(folder, *_LIST_IGNORED, env=inherited_variables())
        except RegreenError:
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
            return Rules((GitIgnore(folder, file.read().splitlines()), *self._files))

    def ignore(self, folder: str, name: str) -> bool:
        """The name of a folder ends with a slash."""
        if self._listed is not None:
            return f"{folder}/{name}" in self._listed
        for file in self._files:
            if (answer := file.ignores(f"{folder}/{name}", name)) is not None:
                return answer
        return False
