"""Turns the tests that a user typed, from any folder, into a project's test ids."""

import os
from collections.abc import Sequence
from pathlib import Path

from regreen_experts.core.errors import RegreenError


def ids_of(tests: Sequence[str], root: Path, folder: Path) -> list[str]:
    """A path starts at `folder` or at the root. No id at all stands for the whole project."""
    ids = []
    for test in tests:
        file, separator, name = test.partition("::")
        path = next((path for path in (folder / file, root / file) if os.path.exists(path)), None)
        if path is None or not file:
            raise RegreenError(
                f"There is no file or folder {file!r}. Name a folder, a file or FILE::TEST, for"
                " example tests/test_cart.py::test_total or cart_test.go::TestTotal."
            )
        path = path.resolve()
        if not path.is_relative_to(root):
            raise RegreenError(f"{file} is outside the project {root}. Take one project at a time.")
        ids.append(path.relative_to(root).as_posix() + separator + name)
    return [] if "." in ids else list(dict.fromkeys(ids))
