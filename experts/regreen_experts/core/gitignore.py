"""Reads a `.gitignore` where git can't be asked. The one use of pathspec's private parts.

pathspec can't tell a pattern that names a path from one that names a folder above it, except
through the shape of its regular expressions.

The contract test is tests/experts/core/test_gitignore.py.
"""

import re

from pathspec import GitIgnoreSpec

_ANYWHERE = "^(?:.+/)?"


class GitIgnore:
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
