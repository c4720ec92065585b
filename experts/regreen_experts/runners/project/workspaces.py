"""Tells which packages on the disk belong together: by a workspace's list, or by their paths."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import is_too_wide, repository_root
from regreen_experts.core.subfolders import subfolders
from regreen_experts.runners.project.toolchains import TOOLCHAINS
from regreen_experts.runners.tools.tool import NOT_A_PACKAGE, Toolchain

_MOST_BYTES = 1_000_000
_COMMENT = re.compile(r"(?m)^\s*(#|//).*")
_DEPENDENCY = re.compile(
    r"""(?:\bpath["']?\s*=\s*["']|\b(?:file|link):(?:/*\$?\{[\w:]+\}/)?|=>\s*|(?:^|\s)-e\s+)"""
    r"""([\w.@-][\w.@/\\-]*)|(?<![\w./\\])(\.\.[/\\][\w.@/\\-]+)""",
    re.MULTILINE,
)
"""A path that is called a dependency's, or any that leads out of the package."""


def is_package(folder: Path) -> bool:
    return any(_manifests(folder, toolchain) for toolchain in TOOLCHAINS)


def joined_at(package: Path) -> Path | None:
    """The folder above that holds a package and those that it belongs with, if there are any."""
    top = repository_root(package)
    above = takewhile(lambda own: not is_too_wide(own), package.parents)
    parents = [parent for parent in above if top is None or parent.is_relative_to(top)]
    if listing := next((parent for parent in parents if _lists(parent, package)), None):
        return listing
    # Outside a repository, what lies above two folders may be all of the user's work.
    if top not in parents or top is None:
        return None
    links, waiting = _links(top), [package.relative_to(top).as_posix()]
    group = set(waiting)
    while waiting:
        waiting += (new := links[waiting.pop()] - group)
        group |= new
    common = top / posixpath.commonpath(group)
    return None if common == package else common


def members_below(top: Path) -> list[str]:
    """The folders of the packages that are not projects of their own."""
    links = _links(top) if repository_root(top) else {}
    folders = (folder for folder in subfolders(top) if folder)
    return [folder for folder in folders if folder in links or _lists(top, top / folder)]


def _lists(top: Path, package: Path) -> bool:
    folder = package.relative_to(top).as_posix()
    return not NOT_A_PACKAGE.search(f"{folder}/") and any(
        (top / name).is_file()
        and _manifests(package, toolchain)
        and re.search(pattern, _text(top / name))
        and toolchain.has_member(top, folder)
        for toolchain in TOOLCHAINS
        for name, pattern in toolchain.workspace_marks.items()
    )


def _links(top: Path) -> dict[str, set[str]]:
    """For each package, those that it depends on by a path and those that so depend on it."""
    links: dict[str, set[str]] = defaultdict(set)
    listings = subfolders(top)
    for toolchain in TOOLCHAINS:
        names = {toolchain.manifest, *toolchain.more_manifests}
        packages = {own: listed & names for own, listed in listings.items() if listed & names}
        for folder, manifests in packages.items():
            for path in (own for name in manifests for own in _paths(top, folder, name)):
                places = {path, path.removesuffix("/src")}
                for other in places.intersection(packages) - {folder}:
                    links[folder].add(other)
                    links[other].add(folder)
    return links


def _paths(top: Path, folder: str, manifest: str) -> Iterator[str]:
    for found in _DEPENDENCY.findall(_COMMENT.sub("", _text(top / folder / manifest))):
        path = posixpath.normpath(PurePosixPath(folder, "".join(found).replace("\\", "/")))
        yield "" if path == "." else path


def _manifests(folder: Path, toolchain: Toolchain) -> list[str]:
    names = filter(None, (toolchain.manifest, *toolchain.more_manifests))
    return [name for name in names if (folder / name).is_file()]


def _text(file: Path) -> str:
    try:
        return read_cloned(file.parent, file, _MOST_BYTES).decode("utf-8-sig", "replace")
    except RegreenError:
        return ""
