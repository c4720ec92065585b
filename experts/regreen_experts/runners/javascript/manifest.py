"""What a `package.json` or a `deno.json` says, and where its packages are installed."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.paths import fits_glob
from regreen_experts.core.sources import Sources

NAMES = ("package.json", "deno.json", "deno.jsonc")
SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")

_CHOICE = re.compile(r"\{([^{}]*)\}|[?*+@!]?\(([^()]*)\)")
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/')
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


class Manifest:
    def __init__(self, sources: Sources, file: str) -> None:
        """A file that does not exist says nothing."""
        self.sources, self.file = sources, file
        self.folder = posixpath.dirname(file)
        self.is_deno = posixpath.basename(file) in NAMES[1:]
        text = sources.read(file) if sources.exists(file) else "{}"
        if self.is_deno:
            text = _LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)).strip() or "{}"
        try:
            self.fields = _table(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise RegreenError(f"Can't read {file}: {error}.") from error
        self.name = str(self.fields.get("name", ""))
        self.needs = _needs(self.fields)

    def holds(self, file: str) -> bool:
        return not self.folder or file.startswith(f"{self.folder}/")

    def table(self, key: str) -> dict[str, Any]:
        return _table(self.fields.get(key))

    @cached_property
    def scripts(self) -> dict[str, str]:
        """Those of Wireit and Deno start with the scripts that they depend on."""
        scripts = {name: own for name, own in self.table("scripts").items() if type(own) is str}
        for name, task in (self.table("wireit") | self.table("tasks")).items():
            own = task if isinstance(task, dict) else {"command": task}
            needed = (each for each in _texts(own.get("dependencies")) if each[:1] != ".")
            line = [*(f"npm run {each}" for each in needed), *_texts(own.get("command"))]
            scripts[name] = " && ".join(line)
        return scripts

    @cached_property
    def entry_points(self) -> list[str]:
        """From the project's root."""
        paths = _texts([self.fields.get(key) for key in ("main", "module", "exports", "bin")])
        return [posixpath.normpath(posixpath.join(self.folder, path)) for path in paths]

    @cached_property
    def _patterns(self) -> list[str]:
        listed = self.fields.get("workspaces", self.fields.get("workspace"))
        listed = listed.get("packages", listed.get("members")) if type(listed) is dict else listed
        with suppress(RegreenError, yaml.YAMLError):
            if self.sources.exists(file := posixpath.join(self.folder, "pnpm-workspace.yaml")):
                listed = _table(yaml.safe_load(self.sources.read(file))).get("packages", listed)
            elif not listed and self.sources.exists(
                file := posixpath.join(self.folder, "lerna.json")
            ):
                listed = Manifest(self.sources, file).fields.get("packages", "packages/*")
        return list(_texts(listed))

    @property
    def has_members(self) -> bool:
        return bool(self._patterns)

    def has_member(self, folder: str) -> bool:
        path = posixpath.relpath(folder or ".", self.folder or ".")
        fitting = [own for own in self._patterns if fits(path, own.removeprefix("!"))]
        return bool(fitting) and not any(own.startswith("!") for own in fitting)

    def text_of(self, *starts: str) -> str:
        """That of the files beside it whose names start so."""
        paths = tuple(posixpath.join(self.folder, start) for start in starts)
        files = (file for file in self.sources.files if file.startswith(paths))
        return "\n".join(self.sources.data(file).decode(errors="replace") for file in files)

    def installed(self, name: str) -> Path | None:
        start = self.sources.root / self.folder
        places = (folder / "node_modules" / name for folder in (start, *start.parents))
        return next((place for place in places if (place / "package.json").is_file()), None)

    def program(self, name: str) -> Path | None:
        """The file behind a command that an installed package provides."""
        for own in (name, f"{name}-cli", *self.needs) if re.fullmatch(r"\w[\w.-]*", name) else ():
            if package := self.installed(own):
                programs = fields_of(package).get("bin")
                named = {posixpath.basename(own): programs} if type(programs) is str else programs
                if isinstance(path := _table(named).get(name), str):
                    return package / path
        return None

    def has_link_for(self, name: str) -> bool:
        """Whether a shell finds that command, as it does for `npm run`."""
        start = self.sources.root / self.folder
        links = (own / "node_modules/.bin" / name for own in (start, *start.parents))
        return "/" not in name and any(map(os.path.isfile, links))


def fields_of(package: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        return _table(json.loads((package / "package.json").read_bytes()))
    return {}


def needs_of(package: Path) -> list[str]:
    """What an installed package needs to run."""
    return _needs(fields_of(package) | {"devDependencies": {}})


def fits(path: str, pattern: str) -> bool:
    """Whether a pattern with `*`, `**` and choices such as `{a,b}` or `@(a|b)` takes a path."""
    if found := _CHOICE.search(pattern):
        before, after = pattern[: found.start()], pattern[found.end() :]
        choices = ["*"] if found[0][0] == "!" else re.split("[,|]", found[1] or found[2] or "")
        choices += [""] * (found[0][0] in "?*")
        return any(fits(path, before + choice + after) for choice in choices)
    return fits_glob(path.split("/"), posixpath.normpath(pattern).split("/"))


def _needs(fields: dict[str, Any]) -> list[str]:
    return [name for key in SECTIONS for name in _table(fields.get(key))]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> Iterator[str]:
    """The strings in it, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
