import os
import random
import stat
from itertools import cycle
from pathlib import Path

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Edit, Patch, apply_edits
from regreen_experts.core.sources import Sources
from regreen_memory.atomic import write_all

LINES = ["x = 1", "x = 1", "", "\treturn '名😀'", "-- a", "++ b", "@@", "\f", "a\u2028b", "\\", " "]


def random_change(chance, file):
    end = chance.choice(["\n", "\r\n"])
    old = chance.choices(LINES, k=chance.randrange(14))
    new = list(old)
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(new))
        new[at : at + chance.randrange(3)] = chance.choices(LINES, k=chance.randrange(3))
    return Change(file, *(end.join(lines) + chance.choice([end, ""]) for lines in (old, new)))


def test_edits_rebuild_the_new_text():
    chance = random.Random(4)
    for _ in range(1000):
        change = random_change(chance, "a.py")
        assert apply_edits(change.before.encode(), change.edits()) == change.after.encode()


def test_edits_touch_only_the_lines_that_differ():
    change = Change("a.py", "名\nb\nc\nd\n", "名\nB\nc\nd\ne\n")
    assert change.edits() == [Edit("a.py", 4, 6, "B\n"), Edit("a.py", 10, 10, "e\n")]


def test_git_applies_the_diff_to_the_same_bytes_as_writing(project):
    chance = random.Random(5)
    names = [
        chance.choice(["a{}.py", "my folder/b {}.py", "目录/{}.py"]).format(n) for n in range(200)
    ]
    changes = [random_change(chance, name) for name in names]
    saved = {c.file: c.before.encode(chance.choice(["utf-8", "utf-8-sig"])) for c in changes}
    patch = Patch(
        (*(c for c in changes if c.before != c.after), Change("new/n.py", None, "n = 1\n"))
    )
    project.write(saved).git("init", "--quiet")
    (project.root / "fix.diff").write_bytes(patch.diff(Sources(project.root)).encode())
    project.git("-c", "core.autocrlf=false", "apply", "fix.diff")
    by_git = {change.file: project.read(change.file) for change in patch.changes}
    assert {f: t.removeprefix("\ufeff") for f, t in by_git.items()} == {
        c.file: c.after for c in patch.changes
    }

    (project.root / "new/n.py").unlink()
    patch.write(Sources(project.write(saved).root))
    assert {file: project.read(file) for file in by_git} == by_git


def test_two_patches_in_a_row_are_one(project):
    sources = Sources(project.write({"a.py": "a = 1\n", "b.py": "b = 1\n"}).root)
    first = Patch.of(sources, [Edit("a.py", 4, 5, "2"), Edit("b.py", 4, 5, "2")])
    second = Patch.of(first.laid_over(sources), [Edit("a.py", 0, 1, "c"), Edit("b.py", 4, 5, "1")])
    assert first.then(second) == Patch((Change("a.py", "a = 1\n", "c = 2\n"),))


def test_nothing_is_written_if_one_file_has_changed(project):
    sources = Sources(project.write({"a.py": "a = 1\n", "b.py": "b = 1\n"}).root)
    patch = Patch.of(sources, [Edit("a.py", 4, 5, "2"), Edit("b.py", 4, 5, "2")])
    project.write({"b.py": "b = 1  # mine\n"})
    with pytest.raises(RegreenError, match=r"b\.py changed"):
        patch.write(Sources(project.root))
    assert (project.read("a.py"), project.read("b.py")) == ("a = 1\n", "b = 1  # mine\n")


def test_nothing_is_written_if_one_file_cannot_hold_its_text(project):
    project.write({"a.py": "a = 1\n", "b.py": "# coding: ascii\n"})
    sources = Sources(project.root)
    patch = Patch.of(sources, [Edit("a.py", 4, 5, "2"), Edit("b.py", 16, 16, "名 = 1")])
    with pytest.raises(RegreenError, match=r"b\.py can't be saved"):
        patch.write(sources)
    assert project.read("a.py") == "a = 1\n"
    assert sorted(path.name for path in project.root.iterdir()) == ["a.py", "b.py"]


def test_nothing_stays_written_if_one_file_cannot_be_replaced(project, monkeypatch):
    sources = Sources(project.write({"a.py": "a = 1\n", "c.py": "c = 1\n"}).root)
    edits = [Edit("a.py", 4, 5, "2"), Edit("b.py", 0, 0, "b = 2\n"), Edit("c.py", 4, 5, "2")]
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "c.py":
            raise PermissionError(13, "It is open in another program")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(RegreenError, match=r"c\.py: It is open"):
        Patch.of(sources, edits).write(sources)
    assert project.read("a.py") == "a = 1\n"
    assert sorted(path.name for path in project.root.iterdir()) == ["a.py", "c.py"]


def test_writing_keeps_a_files_mode_and_a_link_to_it(project):
    real, link = project.write({"real.py": "a = 1\n"}).root / "real.py", project.root / "link.py"
    real.chmod(0o750)
    mode = stat.S_IMODE(real.stat().st_mode)
    link.symlink_to(real)
    sources = Sources(project.root)
    Patch.of(sources, [Edit("link.py", 4, 5, "2")]).write(sources)
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("a = 2\n", mode)


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="Only root can give a file away")
def test_writing_keeps_a_files_owner(project):
    path = project.write({"a.py": "a = 1\n"}).root / "a.py"
    os.chown(path, 1234, 1234)
    sources = Sources(project.root)
    Patch.of(sources, [Edit("a.py", 4, 5, "2")]).write(sources)
    assert (path.stat().st_uid, path.read_text()) == (1234, "a = 2\n")


def test_a_file_that_is_held_open_for_a_moment_is_still_replaced(project, monkeypatch):
    sources, replace = Sources(project.write({"a.py": "a = 1\n"}).root), Path.replace
    refusals = cycle([True, True, False])

    def as_on_windows(path, target):
        if next(refusals):
            raise PermissionError(13, "It is open in another program")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Patch.of(sources, [Edit("a.py", 4, 5, "2")]).write(sources)
    write_all({project.root / "note.md": b"A note"})
    assert (project.read("a.py"), project.read("note.md")) == ("a = 2\n", "A note")


@pytest.mark.parametrize("folder", [".", "my app"])
@pytest.mark.parametrize(("encoding", "gap"), [("gbk", 0), ("gbk", 5), ("latin-1", 0)])
def test_git_applies_the_diff_of_a_file_in_another_encoding(project, folder, encoding, gap):
    text = f"# coding: {encoding}\n# é\n" + "\n" * gap + f"a = 1\r\nb = {list(range(99))}\n"
    after = text.replace("a = 1", "a = 2")
    project.write(
        {f"{folder}/税 a.py": text.encode(encoding), f"{folder}/z.py": "z = 1\n"}
    ).commit()
    changes = [Change("税 a.py", text, after), Change("new.py", None, after)]
    patch = Patch((*changes, Change("z.py", "z = 1\n", "z = 2\n")))
    diff = patch.diff(Sources(project.root / folder))
    project.write({"fix.diff": diff.encode()}).git("-C", folder, "apply", project.root / "fix.diff")
    for file in ("税 a.py", "new.py"):
        assert (project.root / folder / file).read_bytes() == after.encode(encoding)
    assert project.read(f"{folder}/z.py") == "z = 2\n" and "+a = 2" in diff
