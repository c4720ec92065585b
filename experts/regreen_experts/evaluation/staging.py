"""A bug's code, ready to be repaired, and its known fix. No file is written."""

import math
import os
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex, is_test_code, language_of
from regreen_experts.vcs.git import Git
from regreen_experts.vcs.historical_sources import HistoricalSources


class StagedBug(Struct, frozen=True):
    id: str
    index: SymbolIndex
    tests: tuple[str, ...]
    fix: Patch
    """Without changes, if none is known."""
    known_until: float = math.inf
    """A note from after this time may hold the answer."""


def from_folder(id: str, folder: Path, fixed: Path | None, tests: tuple[str, ...]) -> StagedBug:
    for each in filter(None, (folder, fixed)):
        if not os.path.isdir(each):
            raise RegreenError(f"{each} is not a folder.")
    sources = Sources(folder)
    fix = _fix(sources, Sources(fixed)) if fixed else Patch()
    if fixed and not fix.changes:
        raise RegreenError(f"{fixed} has the same source files as {folder}.")
    return StagedBug(id, SymbolIndex(sources), tests, fix)


def from_commit(id: str, root: Path, typed: str, tests: tuple[str, ...]) -> StagedBug:
    """The project at that commit, with its source files as they were before it."""
    named = ("--end-of-options", f"{typed}^{{commit}}")
    (commit,) = _git(root, "rev-parse", "--verify", *named, end="\n", missing=f"commit {typed}")
    shown = ("show", "--no-patch", "--no-show-signature")
    written, *parents = _git(root, *shown, "--format=%at %P", commit)[0].split()
    if not parents:
        raise RegreenError(f"git has no commit before {typed}. Is this a shallow clone?")
    after, before = _tree(root, commit), _tree(root, parents[0])
    mixed = {file: blob for file, blob in after.items() if not _is_source(file)}
    mixed |= {file: blob for file, blob in before.items() if _is_source(file)}
    options = ("--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff")
    changed = set(_git(root, "diff", *options, commit, "--"))
    git, today = Git(root), Sources(root).files

    def laid(tree: dict[str, str]) -> HistoricalSources:
        versions = [
            (commit if blob == after.get(file) else parents[0], file)
            for file, blob in tree.items()
            if file in changed or blob != after.get(file)
        ]
        git.fetch(versions)
        old = {file: git.blob(at, file) for at, file in versions}
        if lost := [file for file, data in old.items() if data is None]:
            raise RegreenError(f"git can't read {lost[0]} at {typed}. Is this a partial clone?")
        # What git doesn't track may be set-up that the tests need, unless it is code.
        later = (f for f in today if f not in tree and (f in changed or language_of(f)))
        return HistoricalSources(
            root, {file: data or b"" for file, data in old.items()}, frozenset(later)
        )

    sources = laid(mixed)
    if not (fix := _fix(sources, laid(after))).changes:
        raise RegreenError(f"The commit {typed} changes no source file of {root}.")
    began = int(_git(root, *shown, "--format=%ct", parents[0])[0])
    return StagedBug(id, SymbolIndex(sources), tests, fix, min(began, int(written) - 1))


def _is_source(file: str) -> bool:
    return language_of(file) is not None and not is_test_code(file)


def _fix(buggy: Sources, fixed: Sources) -> Patch:
    changes = (
        Change(file, buggy.read(file) if buggy.exists(file) else None, fixed.read(file))
        for file in filter(_is_source, fixed.files)
        if not buggy.exists(file) or buggy.data(file) != fixed.data(file)
    )
    return Patch(tuple(change for change in changes if change.before != change.after))


def _tree(root: Path, commit: str) -> dict[str, str]:
    """The blob of each regular file. Links and submodules stay as they are today."""
    entries = (entry.partition("\t") for entry in _git(root, "ls-tree", "-r", "-z", commit))
    return {file: about.split()[2] for about, _, file in entries if about.startswith("100")}


def _git(root: Path, *arguments: str, end: str = "\0", missing: str = "") -> list[str]:
    try:
        output = Git(root).ask(*arguments)
    except RegreenError as error:
        raise RegreenError(f"git finds no {missing or 'history'} in {root} ({error}).") from error
    return list(filter(None, os.fsdecode(output).split(end)))
