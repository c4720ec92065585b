"""A copy that is brought to another snapshot holds what a new copy of it would."""

import os
import random
import shutil
from contextlib import closing

import pytest

from regreen_experts.core.sources import Sources
from regreen_experts.runners.copy_pool import Copies, Shelf

NAMES = ["a.py", "b.txt", "pkg/c.py", "pkg/deep/d.json", "pkg/e", "pkg/e/f.py", "out/g", "out/h/i"]


def held(root):
    return {
        path.relative_to(root).as_posix(): path.is_file() and path.read_bytes()
        for path in root.rglob("*")
    }


def change(root, chance):
    path = root / chance.choice(NAMES)
    if chance.random() < 0.3:
        path = chance.choice([path, *(own for own in path.parents if root in own.parents)])
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists() and chance.random() < 0.3:
        path.unlink()
    elif not any(own.is_file() for own in path.parents):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"x = {chance.randrange(3)}\n")
        # As a checkout or an archive may leave it.
        os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("unsure_ns", [0, 2 * 10**9])
def test_random_changes(project, seed, unsure_ns, monkeypatch):
    monkeypatch.setattr("regreen_experts.core.stamps._UNSURE_NS", unsure_ns or 1)
    chance, root = random.Random(seed), project.write({".gitignore": "out/\n"}).root
    earlier = Sources(root)
    with closing(Shelf()) as shelf, closing(Copies(earlier)) as anew:
        for _ in range(30):
            for _ in range(chance.randrange(3)):
                change(root, chance)
            buffers = {"a.py": f"y = {chance.randrange(2)}\n"} if chance.random() < 0.4 else {}
            sources = Sources(root, buffers)
            sources.follow(earlier)
            assert sources.entries == Sources(root).entries
            with shelf.copies("", sources).borrow() as kept:
                with anew.over(Sources(root, buffers)).borrow() as new:
                    expected = held(new.root)
                    shutil.rmtree(new.folder)
                assert held(kept.root) == expected
                (kept.root / "left by a test").touch()
            earlier = sources
