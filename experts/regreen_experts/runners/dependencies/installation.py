"""The records that every package manager answers with."""

import json
import re
import shlex
import sys
from collections.abc import Collection
from typing import Protocol

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources

_NUMBERS = re.compile(r"v?(\d+)(?:\.(\d+|[x*]))?(?:\.(\d+|[x*]))?")


class Dependency(Struct, frozen=True):
    name: str
    declared_in: str = ""
    wanted: str = ""
    """The range of versions, as it is declared."""
    group: str = ""
    """The optional group or extra that it is in, if it is in one."""
    is_extra: bool = False
    is_indexed: bool = True
    """False if it comes from an address or a path, so that an index may have a namesake."""
    locked: tuple[str, ...] = ()
    """A lock file may have one version for each platform."""
    lock_file: str = ""


class Installation(Protocol):
    @property
    def title(self) -> str:
        """Such as `.venv`."""

    @property
    def runtime(self) -> str:
        """Such as `Python`."""

    def top_of(self, module: str) -> str:
        """The part of an imported path that a package provides. Empty if none can."""

    def providing(self, module: str) -> Dependency | None:
        """The package behind an import, if that is known."""

    def needed_for(self, said: str) -> Dependency | None:
        """The test runner, or its plug-in, whose absence an error shows."""

    def installed(self, name: str) -> str | None:
        """A package's version; empty if it is not installed, and None if that can't be told."""

    def allows(self, dependency: Dependency, version: str) -> bool:
        """Whether the declared range does."""

    def modules(self) -> Collection[str]:
        """The top modules that are installed or declared."""

    def names_in(self, module: str) -> Collection[str]:
        """What an installed module defines."""

    def homes_of(self, module: str, name: str) -> list[str]:
        """The other modules of its package that define a name, the nearest to the top first."""

    def install(self, dependency: Dependency) -> str:
        """The command that installs it as declared or locked, or else adds it to the project."""

    def install_project(self) -> str:
        """The command that makes the project's own code importable, if there is one."""


def command(*words: str) -> str:
    """A command line in which no word can run anything. Empty if that can't be written."""
    if not all(word.isprintable() for word in words):
        return ""
    if sys.platform != "win32":
        return shlex.join(words)
    if any(re.search(r'["%$`]', word) for word in words):
        return ""
    return " ".join(w if re.fullmatch(r"[\w./\\:=-]+", w) else f'"{w}"' for w in words)


def text_in(sources: Sources, file: str) -> str:
    """PowerShell writes `pip freeze > requirements.txt` in UTF-16, and pip reads that."""
    try:
        data = sources.data(file) if sources.exists(file) and not sources.leads_out(file) else b""
    except RegreenError:
        return ""
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n")


def in_range(version: str, wanted: str) -> bool:
    """By npm's ranges, which are Poetry's too. One that can't be read allows any version."""
    if not (own := _NUMBERS.fullmatch(version)):
        return True
    numbers = tuple(int(part) if part and part.isdigit() else 0 for part in own.groups())
    wanted = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", re.sub(r"(?<=[<>=^~]) +", "", wanted))
    choices = (choice.replace(",", " ").split() for choice in wanted.split("||"))
    return any(all(_meets(numbers, bound) for bound in choice) for choice in choices)


def _meets(version: tuple[int, ...], bound: str) -> bool:
    rest = bound.lstrip("<>=^~!")
    if not (found := _NUMBERS.fullmatch(rest)):
        return True
    given = tuple(int(part) for part in found.groups() if part and part.isdigit())
    own = version[: len(given)]
    fixed = {
        "^": next((at + 1 for at, part in enumerate(given) if part), len(given)),
        "~": min(2, len(given)),
        "~=": len(given) - 1,
    }
    if (sign := bound.removesuffix(rest)) in fixed:
        return own >= given and own[: fixed[sign]] == given[: fixed[sign]]
    results = {">": own > given, ">=": own >= given, "<": own < given, "<=": own <= given}
    return (results | {"!=": own != given}).get(sign, own == given)
