"""The home folder, what holds it and the top of a disk are never a project."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from regreen.api import Workspace, project_root
from regreen.cli import app
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources, is_too_wide
from regreen_experts.runners.copy_pool import Copies
from tests.projects import Project
from tests.server.lsp.conftest import lexical_recall, start  # noqa: F401
from tests.server.workspaces.rows import BUGGY, SHOP, TEST


@pytest.fixture
def home(private_home):
    files = {"scratch/shop.py": BUGGY, "scratch/tests/test_shop.py": TEST, "setup.cfg": ""}
    files |= {".ssh/id": "", "Downloads/x/test_x.py": "def test_x():\n    assert False\n"}
    return Project(private_home).write(SHOP | files).commit()


def test_which_folders_are_too_wide(home, tmp_path):
    (tmp_path / "link").symlink_to(home.root)
    for folder in (home.root, home.root.parent, Path(home.root.anchor), tmp_path / "link"):
        assert is_too_wide(folder) and not Sources(folder).files
        with pytest.raises(RegreenError, match="is not a project"):
            Workspace(folder).repairs.run_tests(Job())
    for default in (home.root, home.root.parent):
        assert project_root(home.root / "scratch/tests", default) == home.root / "scratch"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        *((line, 2) for line in ("fix", "fix test_shop.py", "locate", "run x", "init", "status")),
        *((line, 2) for line in ("diagnose --symptom x", "learn history", "expert grow")),
        ("expert create x --project", 2),
        ("memory add --kind pitfall --title x", 2),
        ("memory add --kind pitfall --title x --layer pattern", 0),
        ("expert list", 0),
    ],
)
def test_only_commands_that_need_no_project_work_there(home, monkeypatch, capsys, line, status):
    monkeypatch.chdir(home.root)
    with pytest.raises(SystemExit) as exit:
        app.run([*line.split(), "--json"])
    message = json.loads(capsys.readouterr().out).get("message", "")
    assert (exit.value.code, "is not a project" in message) == (status, bool(status))
    assert not (home.root / ".regreen").exists()


def test_mcp_refuses_it_by_name_too(home, project):
    assert "is not a project" in project.cli("mcp", "--project", str(home.root)).stderr


def test_a_repository_of_dotfiles_brings_nothing_into_the_copy(home):
    with closing(Copies(Sources(home.root / "scratch"))) as copies, copies.borrow() as copy:
        assert [path.name for path in copy.root.parent.iterdir()] == ["scratch"]


async def test_an_editor_that_has_it_open_works_on_a_files_own_folder(home, start):  # noqa: F811
    editor = await start(home.root, plugin=True)
    editor.open("scratch/tests/test_shop.py")
    editor.open("test_shop.py")
    assert "Move a lone file" in (await editor.command("fix", "test_shop.py"))["message"]
    assert (await editor.command("runTests", "scratch/shop.py"))["message"] == "1 failed."
