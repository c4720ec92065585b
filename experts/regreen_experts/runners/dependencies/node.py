"""`node_modules`, as npm, pnpm, Yarn or Bun fills it."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.installation import Dependency, command, in_range, text_in
from regreen_experts.runners.javascript.manifest import SECTIONS, fields_of

_PACKAGE = re.compile(r"((?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*)(/.*)?")
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "package-lock.json": "npm",
}
_EXPORT = re.compile(
    r"\bexports\.([\w$]+)\s*=|\bexport (?:async )?(?:function\*?|class|const|let|var) ([\w$]+)"
    r"|(?:\bexport|module\.exports\s*=)\s*\{([^{}]*)\}"
)
_NEEDED = re.compile(
    r"need (Jest|Vitest), which is in no node_modules|(jest-environment-\w+) cannot"
)


class NodeModules:
    runtime = "Node.js"

    def __init__(self, sources: Sources, file: str) -> None:
        self._sources = sources
        self._start = sources.root / posixpath.dirname(file)
        self._folders = [folder.as_posix() for folder in PurePosixPath(file).parents]
        files = (_joined(folder, "package.json") for folder in self._folders)
        self._manifests = {f: _object(text_in(sources, f)) for f in files if sources.exists(f)}

    @property
    def title(self) -> str:
        return _joined(self._home, "node_modules")

    @cached_property
    def _lock(self) -> str:
        files = (_joined(folder, name) for folder in self._folders for name in _LOCKS)
        return next(filter(self._sources.exists, files), "")

    @property
    def _home(self) -> str:
        """The folder in which its packages are installed."""
        return posixpath.dirname(self._lock or next(iter(self._manifests), ""))

    @property
    def _manager(self) -> str:
        named = (
            str(own.get("packageManager")).partition("@")[0] for own in self._manifests.values()
        )
        by_lock = _LOCKS.get(posixpath.basename(self._lock), "npm")
        return next((name for name in named if name in _LOCKS.values()), by_lock)

    def top_of(self, module: str) -> str:
        found = _PACKAGE.fullmatch(module.removeprefix("node:"))
        return found[1] if found else ""

    def _declared(self) -> Iterator[Dependency]:
        for file, manifest in self._manifests.items():
            for section in (manifest.get(key) for key in SECTIONS):
                for name, wanted in section.items() if isinstance(section, dict) else ():
                    is_range = isinstance(wanted, str) and re.fullmatch(
                        r"[\dvx.*<>=^~| -]+", wanted
                    )
                    yield Dependency(name, file, wanted if is_range else "")

    def providing(self, module: str) -> Dependency | None:
        if not (name := self.top_of(module)):
            return None
        dependency = next((own for own in self._declared() if own.name == name), Dependency(name))
        locked = tuple(dict.fromkeys(self._locked(name)))
        return replace(dependency, locked=locked, lock_file=self._lock if locked else "")

    def _locked(self, name: str) -> list[str]:
        text, own = text_in(self._sources, self._lock), re.escape(name)
        if self._lock.endswith(".json"):
            packages = _object(text).get("packages")
            entries = packages.items() if isinstance(packages, dict) else ()
            named = (e for path, e in entries if f"/{path}".endswith(f"/node_modules/{name}"))
            return [str(e["version"]) for e in named if isinstance(e, dict) and "version" in e]
        if self._lock.endswith("yarn.lock"):
            return re.findall(rf'(?m)^"?{own}@.*\n\s+version:? "?([\w.+-]+)', text)
        return re.findall(rf"""(?m)(?:^  ['"]?/?|\["){own}@(\d[\w.+-]*)""", text)

    def needed_for(self, said: str) -> Dependency | None:
        found = _NEEDED.search(said)
        return self.providing((found[1] or found[2]).lower()) if found else None

    def _folder_of(self, name: str) -> Path | None:
        places = (top / "node_modules" / name for top in (self._start, *self._start.parents))
        return next((place for place in places if place.is_dir()), None)

    def installed(self, name: str) -> str | None:
        if (folder := self._folder_of(name)) is None:
            is_zipped = self._sources.exists(_joined(self._home, ".pnp.cjs"))
            return None if is_zipped else ""
        version = fields_of(folder).get("version")
        return version if isinstance(version, str) and re.fullmatch(r"[\w.+-]+", version) else None

    def allows(self, dependency: Dependency, version: str) -> bool:
        return in_range(version, dependency.wanted)

    def modules(self) -> Collection[str]:
        return {own.name for own in self._declared()}

    def names_in(self, module: str) -> Collection[str]:
        if (folder := self._folder_of(self.top_of(module))) is None:
            return ()
        manifest = fields_of(folder)
        entries = (manifest.get(key) for key in ("main", "module", "exports"))
        files = [*(own for own in entries if isinstance(own, str) and ".." not in own), "index.js"]
        found = (own for file in files for own in _EXPORT.findall(_read(folder / f"./{file}")))
        return {name for own in found for name in re.findall(r"[\w$]+", " ".join(own))} - {"as"}

    def homes_of(self, module: str, name: str) -> list[str]:
        return []

    def install(self, dependency: Dependency) -> str:
        manager = self._manager
        if dependency.declared_in:
            folder, line = self._home, command(manager, "install")
        else:
            folder = posixpath.dirname(next(iter(self._manifests), ""))
            line = command(manager, "install" if manager == "npm" else "add", dependency.name)
        if not folder:
            return line
        entering = command("cd", f"./{folder}")
        return entering and f"{entering} && {line}"

    def install_project(self) -> str:
        return ""


def _joined(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    except (OSError, ValueError):
        return ""
