"""Which of the project's files an import names. It probes a few paths and walks no tree."""

import os
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePosixPath
from sys import stdlib_module_names

from regreen_experts.core.sources import Sources
from regreen_experts.core.subfolders import subfolders

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_FRESH_SECONDS = 10


def find_module(sources: Sources, importer: str, name: str) -> PurePosixPath | None:
    """The module's path without a suffix: `shop/cart` for `shop/cart.py` or for that package."""
    parts = [part for part in name.split(".") if part]
    folders = list(PurePosixPath(importer).parents)
    if level := len(name) - len(name.lstrip(".")):
        return folders[level - 1].joinpath(*parts) if level <= len(folders) else None
    if not parts or parts[0] in stdlib_module_names:
        return None
    # pytest puts a test's own folder on the path; `src` or `lib` is there by the project's set-up.
    members = _member_folders(sources.root, int(time.monotonic() / _FRESH_SECONDS))
    own = [top for top in members if top.name == "src" and top.parent in folders]
    for tops in ([*folders], own, _top_folders(sources), members):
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
    at_root = (path for path in bare if os.path.isdir(sources.root / path))
    shared = (top.joinpath(*parts) for top in (*own, *members))
    with_code = (path for path in shared if any((sources.root / path).rglob("*.py")))
    return next(chain(at_root, with_code), None)


@lru_cache(maxsize=4)
def _member_folders(root: Path, period: int) -> list[PurePosixPath]:
    """Where the packages of a workspace keep their modules. Each keystroke makes a snapshot."""
    listings = subfolders(root).items()
    members = ((own, names) for own, names in listings if own and not names.isdisjoint(_MANIFESTS))
    return [PurePosixPath(own, base) for own, names in members for base in ("", *names & {"src"})]


def outermost(sources: Sources, path: Sequence[str]) -> int:
    """The index of the part of a module's path with which its name starts."""
    markers = ("/".join([*path[: at + 1], "__init__.py"]) for at in range(len(path)))
    tops = (at for at, marker in enumerate(markers) if sources.exists(marker))
    homes = (
        at + (path[at] == "src" and at + 1 < len(path))
        for at in reversed(range(len(path)))
        if not at or any(sources.exists("/".join([*path[:at], name])) for name in _MANIFESTS)
    )
    return next(chain(tops, homes))


def module_file(sources: Sources, module: PurePosixPath) -> str | None:
    files = ((module / "__init__.py").as_posix(), f"{module}.py")
    return next(filter(sources.exists, files), None)


@lru_cache(maxsize=4)
def _top_folders(sources: Sources) -> list[PurePosixPath]:
    with os.scandir(sources.root) as entries:
        return [PurePosixPath(e.name) for e in entries if e.is_dir() and e.name[0] != "."]
