"""The paths under which a wrapper, such as a container, shows this machine's folders."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from regreen_experts.core.errors import RegreenError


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
        is_usual = not self._folders or self._shows(Path(tempfile.gettempdir()).resolve())
        return None if is_usual else self._root / ".regreen"

    def seen(self, path: Path) -> str:
        holders = [folder for folder in self._folders if path.is_relative_to(folder)]
        if not holders:
            return str(path)
        folder = max(holders, key=lambda each: len(each.parts))
        return "/".join([self._folders[folder].rstrip("/\\"), *path.relative_to(folder).parts])
