"""Tells when another program changes a project's notes, settings or last failures.

The project's tree is never walked or watched as a whole, so the size of `node_modules` or `.venv`
does not matter. Only the folders on the way to the files of interest are watched, each by itself.
"""

import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regreen.api.workspace import Workspace
from regreen.folders import config_folder, project_folder
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES

_RETRY_SECONDS = 2.0


@contextmanager
def watching(
    workspace: Workspace, files: Callable[[], Collection[str]], changed: Callable[[], object]
) -> Iterator[None]:
    """While this lasts, a thread calls `changed` at the start and whenever a look is due.

    `files` gives more of the project's files to watch. Its answer may change at any time.
    """
    stop = threading.Event()

    def keep_watch() -> None:
        while not stop.is_set():
            changed()
            try:
                _wait_for_change(workspace, files, changed, stop)
            except (OSError, RuntimeError):
                # A folder has just gone, or the system has no watch left. Until it has, this polls.
                stop.wait(_RETRY_SECONDS)

    threading.Thread(target=keep_watch, name="regreen-watch").start()
    try:
        yield
    finally:
        stop.set()


def commit_log(root: Path) -> Path | None:
    """The file in which git notes each commit and checkout. No program is run to find it."""
    marks = (folder / ".git" for folder in (root, *root.parents))
    if (mark := next(filter(os.path.exists, marks), None)) is None:
        return None
    with suppress(OSError):
        # In a worktree or a submodule it is a file that names the real folder.
        mark = mark.parent / os.fsdecode(mark.read_bytes().removeprefix(b"gitdir:").strip())
    return mark / "logs" / "HEAD"


def _wait_for_change(
    workspace: Workspace,
    files: Callable[[], Collection[str]],
    changed: Callable[[], object],
    stop: threading.Event,
) -> None:
    """Each change ends the watch, since it may have made or removed a folder on the way."""
    import watchfiles

    root, named = workspace.root, files()
    homes = [own / ".regreen" for own in (root, *workspace.earlier_roots.values())]
    settings = [folder / "config.yaml" for folder in (*homes, config_folder())]
    # These say where the cache of a run in a terminal is.
    settings += [root / name for name in (*PYTEST_FILES, *SHARED_FILES)]
    single = [*workspace.testing.terminal_files(), workspace.testing.on_save.file, *settings]
    single += [root / file for file in named]
    whole = [
        *workspace.notes.folders(),
        *(project_folder(own.parent) / "approvals" for own in homes),
    ]
    # Events name real paths on some systems, and a link's target may change as well as the link.
    trees = [Path(os.path.realpath(tree)) for tree in whole]
    targets = {*single, *(Path(os.path.realpath(path)) for path in single), *trees}
    on_the_way = {str(path) for target in targets for path in (target, *target.parents)}

    def existing() -> set[str]:
        above = {str(folder) for target in targets for folder in _folders_above(target, root)}
        return above | {folder for tree in trees for folder, _, _ in os.walk(tree)}

    folders = existing()
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        debounce=1000,
        step=200,
        stop_event=stop,
        rust_timeout=1000,
        yield_on_timeout=True,
        poll_delay_ms=1000,
        recursive=False,
        ignore_permission_denied=True,
    )
    for number, batch in enumerate(batches):
        if files() != named or any(
            path in on_the_way or any(map(Path(path).is_relative_to, trees)) for _, path in batch
        ):
            return
        if number == 0:
            # Only now is the watch known to stand, and something may have changed before it did.
            if existing() != folders:
                return
            changed()


def _folders_above(target: Path, root: Path) -> list[Path]:
    """Those that exist: all of them within the project, and outside it the nearest."""
    existing = [folder for folder in target.parents if os.path.isdir(folder)]
    return [folder for folder in existing if folder.is_relative_to(root)] or existing[:1]
