import os

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.vcs.branch import NewBranch

BUGGY = b"# one\n# two\n# three\ndef total(a, b):\n    return a - b\n"
FIXED = BUGGY.replace(b"-", b"+")
GBK = "# coding: gbk\n# 价\n".encode("gbk") + BUGGY


def crlf(data):
    return data.replace(b"\n", b"\r\n")


def state(project):
    """All that must stay as it is."""
    files = [p for p in project.root.rglob("*") if p.is_file() and ".git" not in p.parts]
    files += [project.root / ".git/index", project.root / ".git/HEAD"]
    return {path: path.read_bytes() for path in files}, project.git("rev-parse", "HEAD")


def commit(project, file="shop.py", folder=".", more=()):
    before, sources = state(project), Sources(project.root / folder)
    text = sources.read(file)
    patch = Patch((Change(file, text, text.replace("a - b", "a + b")), *more))
    try:
        return NewBranch(sources.root, "fix/total").commit(patch, sources, "Fix the total")
    finally:
        assert state(project) == before


def changed(project):
    return project.git("diff", "--numstat", "--summary", "HEAD", "fix/total").decode().splitlines()


@pytest.mark.parametrize(
    ("committed", "attributes", "on_disk"),
    [
        (BUGGY, "", BUGGY),
        (crlf(BUGGY), "", crlf(BUGGY)),
        (BUGGY, "* text eol=crlf", crlf(BUGGY)),
        (crlf(BUGGY), "* text=auto", crlf(BUGGY)),
        (b"\xef\xbb\xbf" + BUGGY, "", b"\xef\xbb\xbf" + BUGGY),
        (GBK, "", GBK),
        (b"# kept\n" + BUGGY, "*.py filter=word", b"# shown\n" + BUGGY),
    ],
)
def test_only_the_fixed_line_differs(project, committed, attributes, on_disk):
    project.write({"shop.py": committed}).commit()
    project.git("config", "filter.word.clean", "sed s/shown/kept/")
    project.write({".git/info/attributes": attributes, "shop.py": on_disk})
    commit(project)
    assert project.git("cat-file", "blob", "fix/total:shop.py") == committed.replace(b"-", b"+")


def test_a_project_in_a_subfolder_with_a_script_and_a_new_file(project):
    project.write({"apps/我的 shop/[shop].py": BUGGY, "README": "x"})
    os.chmod(project.root / "apps/我的 shop/[shop].py", 0o755)
    project.commit().git("config", "core.quotePath", "false")
    made = commit(project, "[shop].py", "apps/我的 shop", [Change("new.py", None, "x = 1\n")])
    assert changed(project) == [
        "1\t1\tapps/我的 shop/[shop].py",
        "1\t0\tapps/我的 shop/new.py",
        " create mode 100644 apps/我的 shop/new.py",
    ]
    assert made.warning == ""
    assert project.git("rev-parse", "fix/total", "fix/total^").decode().split() == [
        made.commit,
        project.git("rev-parse", "HEAD").decode().strip(),
    ]


@pytest.mark.parametrize("saved", [bytes, crlf])
def test_uncommitted_changes_are_left_out_and_named(project, saved):
    project.write({"shop.py": BUGGY, "staged.txt": "1", ".gitattributes": "* text=auto"}).commit()
    mine = {"shop.py": saved(b"# mine\n" + BUGGY), "staged.txt": "2", "new.py": "", "junit.xml": ""}
    project.write(mine).git("add", "staged.txt")
    warning = commit(project).warning
    assert "changes to new.py, shop.py and staged.txt, which" in warning
    assert warning in project.git("log", "-1", "--format=%b", "fix/total").decode()
    assert changed(project) == ["1\t1\tshop.py"]
    assert project.git("cat-file", "blob", "fix/total:shop.py") == FIXED


@pytest.mark.parametrize(
    ("committed", "told"),
    [
        ({"shop.py": BUGGY.replace(b"-", b"*")}, "uncommitted changes"),
        ({"shop.py": FIXED}, "uncommitted changes"),
        ({"other.py": ""}, "it is new"),
    ],
)
def test_a_fix_of_uncommitted_lines_makes_no_branch(project, committed, told):
    project.write(committed).commit().write({"shop.py": BUGGY})
    with pytest.raises(RegreenError, match=told):
        commit(project)
    assert not project.git("branch", "--list", "fix/*")


def test_the_author_is_the_user_or_else_regreen(project, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    project.write({"shop.py": BUGGY}).commit().git("config", "user.useConfigOnly", "true")
    people = ("log", "-1", "--format=%an %cn", "fix/total")
    commit(project)
    assert project.git(*people) == b"Regreen Regreen\n"
    project.git("branch", "--delete", "--force", "fix/total")
    project.git("config", "user.name", "Me")
    project.git("config", "user.email", "me@example.invalid")
    commit(project)
    assert project.git(*people) == b"Me Me\n"


def test_what_can_be_checked_beforehand_is(project):
    def refusal(name):
        with pytest.raises(RegreenError) as caught:
            NewBranch(project.root, name)
        return str(caught.value)

    assert "not a git repository" in refusal("fix")
    project.git("init", "--quiet")
    assert "no commit" in refusal("fix")
    project.write({"shop.py": BUGGY}).commit().git("branch", "team/old")
    for name in ("", "a b", "-f", "HEAD", "a..b", "@{-1}", "x.lock", "refs/heads/x", "x/"):
        assert "not a valid name" in refusal(name)
    assert "exists already" in refusal("team/old")
    assert "beside team/old" in refusal("team") and "beside team/old" in refusal("team/old/new")


def test_a_branch_that_appears_during_the_repair_is_kept(project):
    branch = NewBranch(project.write({"shop.py": BUGGY}).commit().root, "fix/total")
    project.git("branch", "fix/total")
    patch = Patch((Change("shop.py", BUGGY.decode(), FIXED.decode()),))
    with pytest.raises(RegreenError, match="exists already"):
        branch.commit(patch, Sources(project.root), "Fix the total")
    assert changed(project) == []
