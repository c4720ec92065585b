"""Whether tests that could not run may use a changed file, as far as their packages' text tells."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.project.toolchains import BY_MANIFEST, TOOLCHAINS
from regreen_experts.symbols import Family, family_of

_LINKERS = {own.family: own.linker for own in TOOLCHAINS if own.linker}
_STARTED_BY = {own.family: own.started_by for own in TOOLCHAINS}
_PATH = re.compile(r"""["'`\s>=]([\w.@-]+(?:/[\w.@-]*)+|\.\.)""")


class _Package(Struct, frozen=True):
    family: Family
    folder: str


class Dependents:
    """A package uses another if it names it, has a path into it, or starts its language."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._uses: dict[_Package, set[_Package]] = {}
        self._offers: dict[_Package, set[str]] = {}

    def reach(self, tests: Iterable[str], changed: Iterable[str]) -> bool:
        """Whether these test files' packages hold or use, however indirectly, a changed file."""
        wanted = set(map(self._package_of, changed))
        # A file in no known language may be read by anything.
        return None in wanted or not wanted.isdisjoint(self._reached(tests))

    def _reached(self, tests: Iterable[str]) -> Iterator[_Package]:
        seen = set(filter(None, map(self._package_of, tests)))
        waiting = list(seen)
        yield from seen
        while waiting:
            if (package := waiting.pop()) not in self._uses:
                self._uses[package] = set(self._used_by(package))
            new = self._uses[package] - seen
            waiting += new
            seen |= new
            yield from new

    @cached_property
    def _names(self) -> dict[_Package, str]:
        names: dict[_Package, str] = {}
        for file in self._sources.files:
            folder, name = posixpath.split(file)
            if (toolchain := BY_MANIFEST.get(name)) and toolchain.family:
                found = re.search(toolchain.package_name or "(?!)", self._text(file))
                package = _Package(toolchain.family, folder)
                names[package] = found[1] if found else names.get(package, "")
        return names

    @cached_property
    def _files(self) -> dict[_Package, list[str]]:
        files = defaultdict(list)
        for file in self._sources.files:
            if package := self._package_of(file):
                files[package].append(file)
        return files

    def _package_of(self, file: str) -> _Package | None:
        name = posixpath.basename(file)
        named = (
            t for t in TOOLCHAINS if BY_MANIFEST.get(name) is t or name.startswith(t.settings_files)
        )
        family = next((toolchain.family for toolchain in named), family_of(file))
        return self._around(family, file) if family else None

    def _around(self, family: Family, path: str) -> _Package:
        folders = (PurePosixPath(path), *PurePosixPath(path).parents)
        packages = (_Package(family, folder.as_posix()) for folder in folders)
        return next(filter(self._names.__contains__, packages), _Package(family, ""))

    def _used_by(self, package: _Package) -> Iterator[_Package]:
        texts = self._texts(package)
        whole, linker = "\n".join(texts.values()), _LINKERS.get(package.family)
        kin = [own for own in self._files if own.family == package.family and own != package]
        if linker and kin:
            asked = linker.asked(package.folder, texts)
            for other in kin:
                if other not in self._offers:
                    self._offers[other] = linker.offered(other.folder, self._texts(other))
                if not asked.isdisjoint(self._offers[other]):
                    yield other
        for other in self._files:
            if other.family != package.family:
                pattern = _STARTED_BY.get(other.family, "(?!)")
            elif name := self._names.get(other):
                pattern = rf"""(?m)(^|["'`>]|require\s){re.escape(name)}(["'`</]|\s*=|\s+v\d|\.w)"""
            else:
                continue
            if re.search(pattern, whole):
                yield other
        for file, text in texts.items():
            for path in set(_PATH.findall(text)):
                place = posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
                yield self._around(package.family, place)

    def _texts(self, package: _Package) -> dict[str, str]:
        return {file: self._text(file) for file in self._files.get(package, ())}

    def _text(self, file: str) -> str:
        with suppress(RegreenError):
            return self._sources.read(file)
        return ""
