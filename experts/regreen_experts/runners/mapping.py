"""The paths under which a wrapper, such as a container, shows this machine's folders."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import gettempdir

from regreen_experts.core.errors import RegreenError
from regreen_experts.runners.session import RunnerSettings


class PathMapping:
    def __init__(self, root: Path, mapping: Mapping[str, str]) -> None:
        self._root = root
        named = {here.replace("${workspaceFolder}", "."): there for here, there in mapping.items()}
        self._folders = {(root / os.path.expanduser(h)).resolve(): t for h, t in named.items()}
        if self._folders and not self._shows(root):
            raise RegreenError(
                f"`path_mapping` must say where the wrapper shows {root}, as in `.: /app`."
            )

    def _shows(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._folders)

    @property
    def copies_folder(self) -> Path | None:
        """Where copies must be for the wrapper to see them; None if the usual place will do."""
        # A copy's links into the project hold under another path only if they are relative.
        is_same = self.seen(self._root) == str(self._root)
        is_usual = not self._folders or (is_same and self._shows(Path(gettempdir()).resolve()))
        return None if is_usual else self._root / ".regreen"

    @property
    def folders(self) -> list[Path]:
        return list(self._folders)

    def here(self, text: str) -> str:
        """A variable of the far side, with this machine's paths in it."""
        ours = {there.rstrip("/\\"): str(folder) for folder, there in self._folders.items()}
        theirs = "|".join(map(re.escape, sorted(filter(None, ours), key=len, reverse=True)))
        pattern = rf"(?<![^:=\s])(?:{theirs or '(?!)'})(?![^/:\s])"
        return re.sub(pattern, lambda found: ours[found[0]], text)

    def seen(self, path: Path) -> str:
        holders = [folder for folder in self._folders if path.is_relative_to(folder)]
        if not holders:
            return str(path)
        folder = max(holders, key=lambda each: len(each.parts))
        return "/".join([self._folders[folder].rstrip("/\\"), *path.relative_to(folder).parts])


def mapping_of(root: Path, settings: RunnerSettings) -> PathMapping:
    return PathMapping(root, settings.path_mapping if settings.prefix else {})
