"""Finds the project of the tests that a user typed."""

import os
from collections.abc import Sequence
from pathlib import Path

from regreen.api import project_root
from regreen_experts.core.errors import RegreenError


def root_for(tests: Sequence[str]) -> Path:
    """The project around the first of the tests, or else around the current folder."""
    try:
        root = project_root(Path.cwd())
    except FileNotFoundError as error:
        raise RegreenError("The current folder no longer exists.") from error
    if not tests or not os.path.exists(path := Path(tests[0].partition("::")[0])):
        return root
    folder = path if path.is_dir() else path.parent
    return project_root(folder, root if folder.resolve().is_relative_to(root) else None)
