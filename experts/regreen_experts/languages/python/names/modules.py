"""Which of the project's files an import names. It probes a few paths and walks no tree."""

import os
from functools import lru_cache
from pathlib import PurePosixPath
from sys import stdlib_module_names

from regreen_experts.core.sources import Sources


def find_module(sources: Sources, importer: str, name: str) -> PurePosixPath | None:
    """The module's path without a suffix: `shop/cart` for `shop/cart.py` or for that package."""
    parts = [part for part in name.split(".") if part]
    folders = list(PurePosixPath(importer).parents)
    if level := len(name) - len(name.lstrip(".")):
        return folders[level - 1].joinpath(*parts) if level <= len(folders) else None
    if not parts or parts[0] in stdlib_module_names:
        return None
    # pytest puts a test's own folder on the path; `src` or `lib` is there by the project's set-up.
    for tops in ([*folders], _top_folders(sources)):
        found = [
            path
            for top in tops
            if not (top.parts and sources.exists(f"{top}/__init__.py"))
            and module_file(sources, path := top.joinpath(*parts))
        ]
        if found:
            return found[0] if len(found) == 1 or tops == folders else None
    # A package need not have an `__init__.py`.
    bare = (PurePosixPath(top, *parts) for top in ("", "src"))
    return next((path for path in bare if os.path.isdir(sources.root / path)), None)


def module_file(sources: Sources, module: PurePosixPath) -> str | None:
    files = ((module / "__init__.py").as_posix(), f"{module}.py")
    return next(filter(sources.exists, files), None)


@lru_cache(maxsize=4)
def _top_folders(sources: Sources) -> list[PurePosixPath]:
    with os.scandir(sources.root) as entries:
        return [PurePosixPath(e.name) for e in entries if e.is_dir() and e.name[0] != "."]
