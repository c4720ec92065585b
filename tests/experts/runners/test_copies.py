"""A copy holds one candidate at a time, and nothing in it leads back to the user's project."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.runners.copy_pool import Copies
from regreen_experts.runners.go.tool import GoTest
from regreen_experts.runners.session import RunnerSettings

PATCH = Patch((Change("shop.py", "a = 1\n", "a = 2\n"),))


@pytest.fixture
def copies_of(project, tmp_path):
    project.write({"shop.py": "a = 1\n"})
    return lambda: closing(Copies(Sources(project.root), parent=tmp_path / "copies"))


def lock_files(patched):
    """As Windows does with those that a process has open."""
    patched.setattr("regreen_experts.runners.copies.remove", lambda path: False)


def test_a_patch_that_cannot_be_undone_is_not_passed_on(copies_of, monkeypatch):
    with copies_of() as copies, copies.borrow() as copy:
        copy.apply(PATCH)
        lock_files(monkeypatch)
        with pytest.raises(RegreenError, match=r"Can't restore shop\.py"):
            copy.reset()


def test_a_file_that_was_locked_goes_at_the_next_reset(copies_of, monkeypatch):
    with copies_of() as copies, copies.borrow() as copy:
        (copy.root / "test.log").write_text("Started\n")
        with monkeypatch.context() as patched:
            lock_files(patched)
            copy.reset()
        copy.reset()
        assert [path.name for path in copy.root.iterdir()] == ["shop.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="Links need developer mode")
def test_a_patch_to_a_link_changes_what_applying_it_would(project, copies_of):
    (project.root / "alias.py").symlink_to("shop.py")
    with copies_of() as copies, copies.borrow() as copy:
        files = [copy.root / "alias.py", copy.root / "shop.py"]
        copy.apply(Patch((Change("alias.py", "a = 1\n", "a = 2\n"),)))
        assert [file.read_text() for file in files] == ["a = 2\n"] * 2
        copy.reset()
        assert [file.read_text() for file in files] == ["a = 1\n"] * 2
    assert project.read("shop.py") == "a = 1\n"


def test_copies_that_resist_removal_are_left_to_the_janitor(copies_of, monkeypatch):
    monkeypatch.setattr("shutil.rmtree", lambda *arguments, **options: None)
    with copies_of() as copies, copies.borrow() as copy:
        assert (copy.root / "shop.py").exists()
    assert not copies.folder.exists()


def test_a_daemon_that_a_test_started_ends_with_the_copies(copies_of):
    with copies_of() as copies, copies.borrow() as copy:
        daemon = subprocess.Popen(
            [sys.executable, "-Suc", "import time; print(); time.sleep(20)"],
            env=os.environ | {"PWD": str(copy.root)},
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        daemon.stdout.readline()
    with daemon:
        assert daemon.wait() != 0


def test_a_git_hook_does_not_lead_a_tools_tests_to_the_users_repository(project, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    assert "GIT_DIR" not in GoTest(Sources(project.root), "", RunnerSettings()).environment()


def test_a_later_copy_gets_the_bytecode_and_still_runs_its_own_text(copies_of):
    def imported(copy):
        command = [sys.executable, "-E", "-v", "-c", "import shop; print(shop.a)"]
        done = subprocess.run(command, cwd=copy.root, capture_output=True, text=True)
        return done.stdout.strip(), f"matches {copy.root / 'shop.py'}" in done.stderr

    with copies_of() as copies, copies.borrow() as first:
        assert imported(first) == ("1", False)
        copies.keep_bytecode(first)
        with copies.borrow() as second:
            assert imported(second) == ("1", True)
            second.apply(PATCH)
            assert imported(second) == ("2", False)
