"""pathspec's regular expressions still have the shape that `GitIgnore` relies on."""

import pytest

from regreen_experts.core.gitignore import GitIgnore


@pytest.mark.parametrize(
    ("lines", "path", "ignored"),
    [
        (["*.log", "build/"], "a/b.log", True),
        (["*.log", "build/"], "a/build/", True),
        (["*.log", "build/"], "a/build", None),
        (["/a/b", "/c/"], "a/b", True),
        (["/a/b", "/c/"], "c/a/b", None),
        (["*.log", "!keep.log"], "a/keep.log", False),
        # To take a folder back in says nothing of the files in it.
        (["*.log", "!a/"], "a/b.log", True),
        (["!/a/b"], "a/b/.env", None),
    ],
)
def test_a_pattern_speaks_only_of_the_path_that_it_names(lines, path, ignored):
    name = path.rstrip("/").rpartition("/")[2] + "/" * path.endswith("/")
    assert GitIgnore("/top", lines).ignores(f"/top/{path}", name) is ignored
