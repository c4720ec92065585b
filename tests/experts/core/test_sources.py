import random

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, split_lines
from tests.projects import Project


def test_the_files_are_those_that_git_lists(tmp_path, monkeypatch):
    files = [
        f"{a}{b}{c}" for a in ("", "a/", "b/") for b in ("", "a/", "c/") for c in ("x.py", "y.log")
    ]
    rules = ["*.log", "!y.log", "/x.py", "a/", "!a/", "c", "/b/a", "**/c/*.py", "a/*", "!x.py", "#"]
    chance = random.Random(3)
    project = Project(tmp_path).write(dict.fromkeys(files, ""))
    project.git("init", "--quiet")
    for _ in range(60):
        ignores = {
            f"{folder}.gitignore": chance.choice(["\n", "\r\n"])
            .join([*chance.sample(rules, 3), ""])
            .encode(chance.choice(["utf-8", "utf-8-sig"]))
            for folder in ("", "a/", "b/")
        }
        project.write(ignores)
        listed = project.git("ls-files", "--others", "--exclude-standard").decode().split()
        assert Sources(project.root).files == sorted(listed), ignores
        with monkeypatch.context() as without_git:
            without_git.setenv("PATH", "")
            assert Sources(project.root).files == sorted(listed), ignores


def test_a_folder_of_a_repository_follows_the_rules_above_it(project):
    project.write({".gitignore": "gen_*.py", "app/gen_a.py": "", "app/a.py": ""}).commit()
    assert Sources(project.root / "app").entries == {"a.py": False, "gen_a.py": True}


def test_what_is_made_during_the_walk_is_ignored_as_git_would(project):
    project.write({"a.py": "", "src/kept.log": "", "src/out/kept.py": ""}).commit()
    project.write({".gitignore": "build/\nout/\n*.log\n"})
    walk = Sources(project.root).walk()
    made = ["build/a.py", "b.log", "src/é b.log", "src/out/b.py", "src/new/b.log", "src/new/b.py"]
    project.write(dict.fromkeys(made, ""))
    found = dict(walk)
    assert found == Sources(project.root).entries
    assert {file for file, is_ignored in found.items() if is_ignored} == {"build", *made[1:5]}


def test_environments_are_left_out_whatever_their_name(project):
    project.write({"py311/pyvenv.cfg": "", "py311/a.py": "", "c/conda-meta/x": "", "a.py": ""})
    assert Sources(project.root).files == ["a.py"]


def test_a_snapshot_keeps_the_text_that_it_first_read(project):
    sources = Sources(project.write({"a.py": "old"}).root)
    assert sources.read("a.py") == "old"
    project.write({"a.py": "new"})
    assert (sources.read("a.py"), Sources(project.root).read("a.py")) == ("old", "new")


def test_a_buffer_would_be_saved_as_its_file_is(project):
    project.write({"bom.py": b"\xef\xbb\xbfx = 1", "gbk.py": b"# coding: gbk\n"})
    sources = Sources(project.root, {"bom.py": "x = 2", "gbk.py": "# coding: gbk\n名 = 1"})
    assert sources.data("bom.py") == b"\xef\xbb\xbfx = 2"
    assert sources.data("gbk.py") == "# coding: gbk\n名 = 1".encode("gbk")


def test_a_file_that_cannot_be_read_is_named(project):
    sources = Sources(project.write({"a.py": "x = '名'".encode("gbk")}).root)
    with pytest.raises(RegreenError, match=r"a\.py is not in the encoding"):
        sources.read("a.py")
    with pytest.raises(RegreenError, match=r"Can't read b\.py"):
        sources.read("b.py")


def test_a_path_is_followed_through_links(project, tmp_path):
    (tmp_path / "link").symlink_to(project.write({"a.py": ""}).root)
    sources = Sources(tmp_path / "link")
    assert (
        sources.relative(project.root / "a.py")
        == sources.relative(tmp_path / "link/a.py")
        == "a.py"
    )
    assert sources.relative(tmp_path / "b.py") is None


def test_lines_end_where_editors_end_them():
    assert split_lines("a\r\nb\fc\u2028d\re\n\nf") == ["a\r\n", "b\fc\u2028d\r", "e\n", "\n", "f"]
