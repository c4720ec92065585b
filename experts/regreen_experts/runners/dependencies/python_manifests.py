"""Reads what a Python project declares and locks. A file that makes no sense declares nothing."""

import ast
import configparser
import posixpath
import re
import tomllib
import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.installation import Dependency, text_in

LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
_REQUIREMENTS = re.compile(r"([\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt")
_NAME = re.compile(r"[A-Za-z\d]([\w.-]*[A-Za-z\d])?")


class Manifests:
    def __init__(
        self, sources: Sources, folders: Sequence[str], markers: Mapping[str, str]
    ) -> None:
        """`folders` end in a slash, or are empty. `markers` describe the interpreter."""
        self._sources, self._folders, self._markers = sources, folders, dict(markers)
        self.toml = cache(self._toml)

    def declared(self) -> dict[str, Dependency]:
        """By canonical name. What is always needed comes before what is optional."""
        found: dict[str, Dependency] = {}
        for folder in self._folders:
            own = (*self._pyproject(f"{folder}pyproject.toml"), *self._others(folder))
            for dependency in sorted(own, key=lambda dependency: bool(dependency.group)):
                if _NAME.fullmatch(dependency.name) and _NAME.fullmatch(dependency.group or "a"):
                    found.setdefault(canonicalize_name(dependency.name), dependency)
        return found

    def lock_file(self) -> str:
        files = (folder + name for folder in self._folders for name in LOCKS)
        return next(filter(self._sources.exists, files), "")

    def locked(self, name: str) -> tuple[str, ...]:
        packages = self.toml(self.lock_file()).get("package")
        own = (each for each in _list(packages) if isinstance(each, dict))
        named = (each for each in own if canonicalize_name(str(each.get("name"))) == name)
        versions = (str(each.get("version", "")) for each in named)
        return tuple(version for version in versions if re.fullmatch(r"[\w.+!-]+", version))

    def _toml(self, file: str) -> dict[str, Any]:
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(text_in(self._sources, file))
        return {}

    def _pyproject(self, file: str) -> Iterator[Dependency]:
        whole = self.toml(file)
        project, poetry = _table(whole, "project"), _table(whole, "tool", "poetry")
        elsewhere = set(map(canonicalize_name, _table(whole, "tool", "uv", "sources")))
        lists: list[tuple[object, str, bool]] = [(project.get("dependencies"), "", False)]
        lists += ((own, n, True) for n, own in _table(project, "optional-dependencies").items())
        lists += ((own, n, False) for n, own in _table(whole, "dependency-groups").items())
        lists.append((_table(whole, "tool", "uv").get("dev-dependencies"), "dev", False))
        for lines, group, is_extra in lists:
            yield from self._read(file, _list(lines), group, is_extra, elsewhere)
        tables = {
            name: _table(poetry, "group", name, "dependencies") for name in _table(poetry, "group")
        }
        tables = {
            "": _table(poetry, "dependencies"),
            "dev": _table(poetry, "dev-dependencies"),
        } | tables
        for group, table in tables.items():
            for name, value in table.items():
                extras = (
                    key for key, own in _table(poetry, "extras").items() if name in _list(own)
                )
                extra = next(extras, "")
                yield Dependency(name, file, _range(value), extra or group, bool(extra), False)

    def _others(self, folder: str) -> Iterator[Dependency]:
        inside = (file for file in self._sources.files if file.startswith(folder))
        for file in sorted((f for f in inside if _REQUIREMENTS.fullmatch(f, len(folder))), key=len):
            text = text_in(self._sources, file).replace("\\\n", " ")
            lines = (re.split(r"(?:^|\s)(?:#|--)", line)[0] for line in text.splitlines())
            yield from self._read(file, [re.sub(r".*#egg=", "", line) for line in lines])
        parser = configparser.ConfigParser(interpolation=None)
        with suppress(configparser.Error):
            parser.read_string(text_in(self._sources, file := f"{folder}setup.cfg"))
            yield from self._read(
                file, parser.get("options", "install_requires", fallback="").splitlines()
            )
            for extra, text in parser.items("options.extras_require"):
                yield from self._read(file, text.splitlines(), extra, True)
        yield from self._setup_script(f"{folder}setup.py")
        pipfile = self.toml(file := f"{folder}Pipfile")
        for section, group in (("packages", ""), ("dev-packages", "dev")):
            for name, value in _table(pipfile, section).items():
                yield Dependency(name, file, _range(value), group, is_indexed=False)

    def _setup_script(self, file: str) -> Iterator[Dependency]:
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(text_in(self._sources, file))))
        except (SyntaxError, ValueError):
            return
        for node in (node for node in nodes if isinstance(node, ast.keyword)):
            with suppress(ValueError, TypeError):
                if node.arg == "install_requires":
                    yield from self._read(file, _list(ast.literal_eval(node.value)))
                elif node.arg == "extras_require":
                    for extra, lines in _table(ast.literal_eval(node.value)).items():
                        yield from self._read(file, _list(lines), str(extra), True)

    def _read(
        self,
        file: str,
        lines: Sequence[object],
        group: str = "",
        is_extra: bool = False,
        elsewhere: Container[str] = (),
    ) -> Iterator[Dependency]:
        for line in lines:
            with suppress(ValueError, UndefinedComparison, UndefinedEnvironmentName):
                own = Requirement(line.strip() if isinstance(line, str) else "")
                if not own.marker or own.marker.evaluate(self._markers):
                    is_indexed = not own.url and canonicalize_name(own.name) not in elsewhere
                    yield Dependency(
                        own.name, file, str(own.specifier), group, is_extra, is_indexed
                    )


def is_requirements_file(file: str) -> bool:
    return posixpath.splitext(file)[1] == ".txt"


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def _range(value: object) -> str:
    wanted = value.get("version") if isinstance(value, dict) else value
    is_range = isinstance(wanted, str) and re.fullmatch(
        r"[\w.*<>=!^~|, ]*\d[\w.*<>=!^~|, ]*", wanted
    )
    return str(wanted) if is_range else ""
