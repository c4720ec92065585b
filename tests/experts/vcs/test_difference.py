import pytest

from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.difference import between, put_back
from regreen_experts.vcs.history import History

OLD, NEW = "é = 1\nfee = 5\n", "é = 1\nfee = 6\n"


def differences(project):
    index = SymbolIndex(Sources(project.root))
    return put_back(index, History(index), project.git("rev-parse", "HEAD").decode().strip())


def texts(patch):
    return {own.file: own.after for own in patch.changes} | dict.fromkeys(patch.removed)


def test_the_source_and_the_tests_are_put_back_apart(project):
    files = {"shop.py": OLD, "gone.py": OLD, "tests/test_a.py": OLD, "tests/data.txt": "a"}
    project.write(files | {".gitignore": "local.py\n"}).commit()
    (project.root / "gone.py").unlink()
    project.write({"shop.py": NEW, "new.py": NEW, "local.py": NEW, "tests/data.txt": "b"})
    project.write({"new.json": "{}", "logo.png": b"\0\1", ".regreen/notes/a.md": "a"})
    source, tests = differences(project)
    assert texts(source) == {"shop.py": OLD, "gone.py": OLD, "new.py": None}
    assert texts(tests) == {"tests/data.txt": "a"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    ],
)
def test_a_file_goes_back_to_its_very_bytes(project, saved):
    project.write({"shop.py": saved(OLD)}).commit().write({"shop.py": saved(NEW)})
    source, _ = differences(project)
    assert [len(hunk.lines) for hunk in source.changes[0].hunks()] == [1]
    source.write(Sources(project.root))
    assert (project.root / "shop.py").read_bytes() == saved(OLD)


def test_other_line_ends_than_git_stores_are_no_change(project):
    project.write({"shop.py": OLD}).commit().write({"shop.py": OLD.replace("\n", "\r\n").encode()})
    assert differences(project) == (Patch(), Patch())


def test_tests_inside_a_source_file_count_as_tests(project):
    code = "fn fee() -> u8 {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    const FEE: u8 = {};\n}}\n"
    project.write({"src/lib.rs": code.format(5, 5)}).commit()
    source, tests = differences(project.write({"src/lib.rs": code.format(6, 7)}))
    assert texts(source) == {"src/lib.rs": code.format(5, 7)}
    assert texts(tests) == {"src/lib.rs": code.format(6, 5)}


def test_a_commit_is_what_it_did_to_the_source(project):
    project.write({"shop.py": OLD, "gone.py": "a = 1\n", "test_a.py": OLD}).commit()
    (project.root / "gone.py").unlink()
    project.write({"shop.py": NEW, "test_a.py": NEW}).commit().write({"shop.py": "later = 1\n"})
    index = SymbolIndex(Sources(project.root))
    commit, base = project.git("rev-list", "HEAD").decode().split()
    assert texts(between(index, History(index), base, commit)) == {"shop.py": NEW, "gone.py": None}
