"""The case file, as a user writes it."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import listed
from regreen_experts.core.yaml_file import read_mapping


class Bug(Struct, frozen=True):
    id: str
    commit: str = ""
    """The commit that fixed it."""
    folder: str = ""
    """Or a project that has it."""
    fixed: str = ""
    """That project with the fix in it."""
    tests: tuple[str, ...] = ()


class Question(Struct, frozen=True):
    id: str
    text: str = ""
    log: str = ""
    expect: tuple[str, ...] = ()
    """The ids of the notes that answer it. With none, nothing should be recalled."""


class Cases(Struct, frozen=True):
    path: Path
    bugs: tuple[Bug, ...]
    questions: tuple[Question, ...]

    def beside(self, typed: str) -> Path:
        return self.path.parent / Path(typed.replace("\\", "/")).expanduser()

    def error(self, case: Bug | Question, problem: object) -> RegreenError:
        return RegreenError(f"{self.path}, {type(case).__name__.lower()} {case.id}: {problem}")


Case = TypeVar("Case", Bug, Question)


def read_cases(path: Path) -> Cases:
    top = _keyed(read_mapping(path), ("format", "bugs", "questions"), str(path))
    if str(top.get("format", "1")).strip() != "1":
        raise RegreenError(f"{path} has format {top['format']}. This Regreen reads format 1.")
    cases = Cases(path, _all(Bug, top, path), _all(Question, top, path))
    for bug in cases.bugs:
        if bool(bug.commit) == bool(bug.folder):
            raise cases.error(bug, "give either the `commit` that fixed it, or a `folder`.")
        if bug.commit and bug.fixed:
            raise cases.error(bug, "`fixed` goes with `folder`. A commit holds its own fix.")
    for question in cases.questions:
        if not (question.text or question.log):
            raise cases.error(question, "give a `text` to ask, or a `log`.")
    return cases


def _all(shape: type[Case], top: Mapping[str, object], path: Path) -> tuple[Case, ...]:
    noun = shape.__name__.lower()
    if not isinstance(entries := top.get(f"{noun}s", []), list):
        raise RegreenError(f"{path}: `{noun}s` must be a list, with `- ` before each {noun}.")
    cases = tuple(
        _case(shape, entry, number, f"{path}, {noun} {number}")
        for number, entry in enumerate(entries, 1)
    )
    for id, count in Counter(case.id for case in cases).items():
        if count > 1:
            raise RegreenError(f"{path}: {count} {noun}s are called {id}. Give each its own `id`.")
    return cases


def _case(shape: type[Case], entry: object, number: int, where: str) -> Case:
    typed = _keyed(entry, shape.__struct_fields__, where)
    lists: dict[str, tuple[str, ...]] = {}
    texts: dict[str, str] = {}
    for key, value in typed.items():
        items = value if isinstance(value, list) else [value]
        if key in ("tests", "expect") and all(isinstance(item, str) for item in items):
            lists[key] = tuple(filter(None, (str(item).strip() for item in items)))
        elif isinstance(value, str):
            texts[key] = value.strip()
        else:
            raise RegreenError(f"{where}: `{key}` must be text. Put quotes around it.")
    if not texts.get("id"):
        commit = re.sub(r"^([0-9a-f]{10})[0-9a-f]+$", r"\1", texts.get("commit", ""))
        texts["id"] = commit or texts.get("folder") or str(number)
    return shape(**texts, **lists)  # type: ignore[arg-type]


def _keyed(entry: object, known: tuple[str, ...], where: str) -> dict[str, object]:
    """The keys that have a value, in lower case."""
    if not isinstance(entry, Mapping):
        raise RegreenError(f"{where} must hold lines of the form `key: value`, with that space.")
    typed: dict[str, object] = {}
    for key, value in entry.items():
        if (name := str(key).strip().lower()) not in known:
            keys = listed([f"`{each}`" for each in known], len(known))
            raise RegreenError(f"{where}: `{key}` is unknown. The keys are {keys}.")
        if name in typed:
            raise RegreenError(f"{where}: `{name}` is set twice.")
        typed[name] = value
    return {key: value for key, value in typed.items() if value not in ("", "~", "null")}
