"""Gives a copy a git repository of its own, which borrows the objects of the user's."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import git, inherited_variables

_OF_WORK_TREE = ("HEAD", "index", "sharedindex.*")
_REFERENCES = ("packed-refs", "shallow", "refs", "reftable")
_COMMON = ("config", *_REFERENCES, "info/exclude", "info/attributes")


def _folder_of(top: Path) -> Path:
    own = top / ".git"
    if own.is_file():
        return top / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    return own


def repository_state(top: Path) -> list[int]:
    """It changes with each commit, checkout and `git add`."""
    state = []
    for name in ("HEAD", "logs/HEAD", "index"):
        with suppress(OSError):
            state.append((_folder_of(top) / name).stat().st_mtime_ns)
    return state


def lend_repository(
    top: Path, twin: Path, links: Sequence[str], spell: Callable[[Path, Path], str]
) -> None:
    """`links` stand in for the real files in the copy, and `spell` names a path from a folder."""
    common = own = _folder_of(top)
    if (own / "commondir").is_file():
        common = own / os.fsdecode((own / "commondir").read_bytes()).strip()
    if not (common / "objects").is_dir():
        return
    new = twin / ".git"
    for name in ("objects/info", "info"):
        (new / name).mkdir(parents=True)
    for folder, patterns in ((own, _OF_WORK_TREE), (common, _COMMON)):
        for path in (path for pattern in patterns for path in folder.glob(pattern)):
            # git may be at work in the original.
            with suppress(FileNotFoundError, shutil.Error):
                copy = shutil.copytree if path.is_dir() else shutil.copy2
                copy(path, new / path.relative_to(folder))
    objects = spell((common / "objects").resolve(), new / "objects")
    (new / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
    with (new / "config").open("ab+") as config:
        config.seek(0)
        kept = re.sub(rb"(?im)^\s*(worktree|bare|fsmonitor)\s*=.*$", b"", config.read())
        config.truncate(0)
        config.write(kept)
    with (new / "info/exclude").open("ab") as exclude:
        # The copy gets bytecode even where the user has turned that off.
        exclude.write(b"\n__pycache__/")
        escaped = (re.sub(r"[\\*?\[ ]", r"\\\g<0>", link) for link in links)
        exclude.writelines(os.fsencode(f"\n/{link}") for link in escaped)
    _mark_skip_worktree(twin, links)


def _mark_skip_worktree(twin: Path, paths: Sequence[str]) -> None:
    """Have git take the tracked files below these paths as unchanged."""
    run = partial(git, twin, "--literal-pathspecs", env=inherited_variables(), seconds=60)
    with suppress(RegreenError):
        if paths and (tracked := run("ls-files", "-z", "--", *paths)):
            run("update-index", "--skip-worktree", "-z", "--stdin", given=tracked)
