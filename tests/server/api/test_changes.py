import shutil
import threading
from pathlib import Path

import pytest
import watchfiles

from regreen.api import Workspace, watching
from regreen.folders import config_folder


@pytest.fixture
def watch(project, monkeypatch):
    """Does something once a watch stands, and gives the folders that were watched then."""
    real, stands, changed = watchfiles.watch, threading.Event(), threading.Event()
    watched = set()

    def spy(*folders, **options):
        # The watch of the test before may still be winding down.
        if not any(Path(folder).is_relative_to(project.root.resolve()) for folder in folders):
            yield from real(*folders, **options)
            return
        watched.clear()
        watched.update(map(Path, folders))
        for batch in real(*folders, **options | {"step": 10, "rust_timeout": 50}):
            yield batch
            if not batch:
                stands.set()

    def noticed(action, seconds=30):
        stands.clear()
        assert stands.wait(30)
        changed.clear()
        action()
        return changed.wait(seconds)

    monkeypatch.setattr(watchfiles, "watch", spy)
    project.write({"tests/test_a.py": "", "node_modules/a/index.js": "", "src/a.py": ""})
    with watching(Workspace(project.root), lambda: {"tests/test_a.py"}, changed.set):
        yield noticed, watched


def test_folders_are_followed_as_they_come_and_go(project, watch):
    noticed, _ = watch
    for _ in range(2):
        assert noticed(lambda: project.write({".regreen/notes/deep/a.md": "one"}))
        assert noticed(lambda: project.write({".regreen/notes/deep/a.md": "two"}))
        assert noticed(lambda: shutil.rmtree(project.root / ".regreen"))
    assert noticed(lambda: project.write({".pytest_cache/v/cache/lastfailed": "{}"}))
    assert noticed(lambda: project.write({"tests/test_a.py": "changed"}))
    config_folder().mkdir(parents=True, exist_ok=True)
    assert noticed(lambda: (config_folder() / "config.yaml").write_text("budget: 5"))


def test_the_rest_of_the_tree_is_not_watched(project, watch):
    noticed, watched = watch
    assert not noticed(lambda: project.write({"node_modules/a/b.js": "", "other.txt": ""}), 0.3)
    root = project.root.resolve()
    assert {folder for folder in watched if folder.is_relative_to(root)} == {root, root / "tests"}


def test_a_folder_that_is_made_while_the_watch_starts_is_watched_too(project, monkeypatch):
    real, is_watched = watchfiles.watch, threading.Event()
    notes = project.write({"a.py": ""}).root.resolve() / ".regreen" / "notes"

    def late(*folders, **options):
        if str(notes) in folders:
            is_watched.set()
        notes.mkdir(parents=True, exist_ok=True)
        return real(*folders, **options | {"step": 10, "rust_timeout": 50})

    monkeypatch.setattr(watchfiles, "watch", late)
    with watching(Workspace(project.root), tuple, lambda: None):
        assert is_watched.wait(10)


def test_it_polls_while_the_system_has_no_watch_left(project, monkeypatch):
    def refuse(*folders, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    looks = threading.Semaphore(0)
    with watching(Workspace(project.write({"a.py": ""}).root), tuple, looks.release):
        assert looks.acquire(timeout=30) and looks.acquire(timeout=30)
