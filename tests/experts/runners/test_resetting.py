"""Whatever a patch and its tests do to a copy, a reset makes it the project again."""

import os
from contextlib import closing, suppress

from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.runners.copy_pool import Copies
from regreen_experts.runners.trees import remove
from tests.properties import quick

FILES = {"shop.py": "a = 1\n", "app/tax.py": "b = 1\n", "app/data/rates.txt": "19\n", "old.log": ""}
paths = st.sampled_from([*FILES, "app", "app/data", "new.py", "new/deep/file.txt"])
acts = st.sampled_from(["patch", "write", "remove", "chmod", "make a folder", "make a file"])


def contents(root):
    return {
        path.relative_to(root): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in root.rglob("*")
    }


def do(act, copy, file):
    path = copy.root / file
    if act in ("remove", "make a folder", "make a file"):
        remove(path)
    if act == "patch":
        copy.apply(Patch((Change(file, None, "a = 2\n"),)))
    elif act == "chmod" and path.is_file():
        os.chmod(path, 0o400)
    elif act == "make a folder":
        (path / "inner").mkdir(parents=True)
    elif act in ("write", "make a file"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Left behind\n")


def test_a_reset_undoes_anything(project, tmp_path):
    root = project.write(FILES | {".gitignore": "*.log\n"}).root
    original = contents(root)
    with (
        closing(Copies(Sources(root), parent=tmp_path / "copies")) as copies,
        copies.borrow() as copy,
    ):

        @quick
        @given(st.lists(st.tuples(acts, paths), min_size=1, max_size=6))
        def check(steps):
            for act, file in steps:
                # An earlier step may have put a file in a folder's place.
                with suppress(OSError, RegreenError):
                    do(act, copy, file)
            copy.reset()
            assert contents(copy.root) == original

        check()
    assert contents(root) == original
