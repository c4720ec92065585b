"""Reads what a user typed at any front door: tests, facts and choices."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, get_args

from regreen.api.workspace import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.pipelines.diagnosis.findings import Complaint
from regreen_memory.notes.fields import word


def ids_of(tests: Sequence[str], workspace: Workspace, folder: Path) -> list[str]:
    """A path starts at `folder`, the root or the member. No id at all stands for the project."""
    if not tests:
        return workspace.testing.meant()
    ids, root = [], workspace.root
    starts = (folder, root, root / workspace.member)
    for test in tests:
        file, separator, name = test.partition("::")
        path = next((own / file for own in starts if os.path.exists(own / file)), None)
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


def context_of(typed: Iterable[str]) -> dict[str, str]:
    context: dict[str, str] = {}
    for each in typed:
        key, equals, value = map(str.strip, each.partition("="))
        if not (key and equals):
            raise RegreenError(
                f"A fact about the environment is KEY=VALUE, such as python=3.12, not {each!r}."
            )
        if context.setdefault(key, value) != value:
            raise RegreenError(f"The environment gives {key} two values.")
    return context


def tests_for(
    complaint: Complaint, tests: Sequence[str], workspace: Workspace, folder: Path
) -> list[str] | None:
    """As `ids_of`. None, for no run at all, if there is a symptom or a log and no test is named."""
    is_told = complaint.words or complaint.log
    return ids_of(tests, workspace, folder) if tests or not is_told else None


def chosen(choices: Any, typed: str, name: str) -> Any:
    """One of a Literal's values, in any spelling, or the start of one up to its `_`."""
    for choice in get_args(choices):
        if word(typed) in (choice, choice.partition("_")[0]):
            return choice
    raise RegreenError(f"{name} is one of {', '.join(get_args(choices))}, not {typed!r}.")
