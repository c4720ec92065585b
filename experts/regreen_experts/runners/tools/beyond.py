"""Follows a build's relative paths, which may lead out of the repository."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, is_too_wide


def reached_by(
    sources: Sources, names: tuple[str, ...], paths_in: Callable[[str], Iterable[str]]
) -> Iterator[Path]:
    """The build files with these names above the project, and the folders that any of them names.

    Their paths start at the folder to which the name is relative.
    """
    root, ends = sources.root, tuple(f"/{name}" for name in names)
    inside = (root / file for file in sources.entries if f"/{file}".endswith(ends))
    waiting = [
        (path.parents[name.count("/")], name)
        for path in inside
        for name in names
        if path.as_posix().endswith(f"/{name}")
    ]
    above = [folder for folder in root.parents if waiting and not is_too_wide(folder)]
    waiting += ((folder, name) for folder in (*above, root) for name in names)
    seen = set()
    while waiting:
        folder, name = waiting.pop()
        if (file := folder / name) in seen:
            continue
        seen.add(file)
        with suppress(OSError, ValueError, RegreenError):
            is_own = folder.is_relative_to(root)
            data = sources.data(file.relative_to(root).as_posix()) if is_own else file.read_bytes()
            yield from [file] * (not is_own)
            for path in paths_in(data.decode("utf-8-sig", errors="replace")):
                place = Path(os.path.normpath(folder / path))
                if os.path.isabs(path) or not place.is_dir():
                    continue
                # A path may climb higher than the place to which it leads.
                climb = (part for part in Path(os.path.normpath(path)).parts if part == "..")
                if not (top := Path(os.path.normpath(folder.joinpath(*climb)))).is_relative_to(
                    root
                ):
                    yield top
                if not place.is_relative_to(root):
                    yield place
                    waiting += ((place, own) for own in names)
