"""Reads a folder's pytest configuration, as far as it says which tests a bare `pytest` runs."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.paths import fits_glob
from regreen_experts.core.sources import Sources
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES

_IGNORED = re.compile(r"--ignore(?:-glob)?[= ](\S+)")
_WORD = re.compile(r"""[^\s"']+""")


class Options(Struct, frozen=True):
    """Its paths start at the configuration's folder."""

    testpaths: tuple[str, ...] = ()
    norecursedirs: tuple[str, ...] = ()
    addopts: str = ""

    @property
    def imports_by_path(self) -> bool:
        """Whether two test modules may have one name."""
        return re.search(r"--import-mode[= ]importlib", self.addopts) is not None

    def collects(self, file: str) -> bool:
        if any(_is_below(file, pattern) for pattern in _IGNORED.findall(self.addopts)):
            return False
        if self.testpaths:
            return any(_is_below(file, pattern) for pattern in self.testpaths)
        return not any(_is_below(file, f"**/{pattern}") for pattern in self.norecursedirs)


def options_in(sources: Sources, folder: str) -> Options | None:
    """None if pytest would find no configuration there."""
    for name in (*PYTEST_FILES, *SHARED_FILES):
        if sources.exists(file := posixpath.join(folder, name)):
            section = _section(name, text_of(sources, file))
            if section is not None or name in PYTEST_FILES:
                testpaths, skipped, addopts = (
                    tuple(_WORD.findall(_joined((section or {}).get(key, ""))))
                    for key in ("testpaths", "norecursedirs", "addopts")
                )
                return Options(testpaths, skipped, " ".join(addopts))
    return None


def kept_aside(sources: Sources) -> str:
    """A file such as `config/pytest.ini`, whose `testpaths` hold only if pytest starts at the root.

    Empty if there is none, or if the root has a configuration itself.
    """
    near = (posixpath.split(file) for file in sources.files if file.endswith(PYTEST_FILES))
    for folder, name in (own for own in near if own[0] and "/" not in own[0]):
        options = options_in(sources, folder)
        if options and options.testpaths and options_in(sources, "") is None:
            code = [file for file in sources.files if file.endswith(".py")]
            is_bare = not any(file.startswith(f"{folder}/") for file in code)
            if is_bare and any(map(options.collects, code)):
                return f"{folder}/{name}"
    return ""


def text_of(sources: Sources, file: str) -> str:
    """Empty if it can't be read. Whatever runs the tests will say why."""
    with suppress(RegreenError):
        data = sources.data(file) if sources.exists(file) else b""
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
    return ""


def table_in(text: str, *keys: str) -> Mapping[str, Any] | None:
    """None if a TOML text lacks it, or is malformed."""
    try:
        table: Any = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else None


def _section(name: str, text: str) -> Mapping[str, Any] | None:
    if "pytest" not in text:
        return None
    if name == "pyproject.toml":
        old = table_in(text, "tool", "pytest", "ini_options")
        return table_in(text, "tool", "pytest") if old is None else old
    if name.endswith(".toml"):
        return table_in(text, "pytest")
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#", ";"))
    with suppress(configparser.Error):
        parser.read_string(text)
        return dict(parser.items("tool:pytest" if name == "setup.cfg" else "pytest"))
    return None


def _joined(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _is_below(file: str, pattern: str) -> bool:
    parts = [part for part in pattern.replace("\\", "/").split("/") if part not in ("", ".")]
    return fits_glob(file.split("/"), [*parts, "**"])
