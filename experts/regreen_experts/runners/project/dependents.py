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
from regreen_experts.runners.project.toolchains import TOOLCHAINS
from regreen_experts.symbols import Family, family_of

_BY_MANIFEST = {own.manifest: own for own in TOOLCHAINS if own.manifest}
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

    def reach(self, tests: Iterable[str], changed: Iterable[str]) -> bool:
        """Whether these test files' packages hold or use, however indirectly, a changed file."""
        seen = set(filter(None, map(self._package_of, tests)))
        waiting, wanted = list(seen), set(map(self._package_of, changed))
        while waiting and seen.isdisjoint(wanted):
            if (package := waiting.pop()) not in self._uses:
                self._uses[package] = set(self._used_by(package))
            waiting += self._uses[package] - seen
            seen |= self._uses[package]
        # A file in no known language may be read by anything.
        return None in wanted or not seen.isdisjoint(wanted)

    @cached_property
    def _names(self) -> dict[_Package, str]:
        names = {}
        for file in self._sources.files:
            folder, name = posixpath.split(file)
            if (toolchain := _BY_MANIFEST.get(name)) and toolchain.family:
                found = re.search(toolchain.package_name, self._text(file))
                names[_Package(toolchain.family, folder)] = found[1] if found else ""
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
        named = (t for t in TOOLCHAINS if name == t.manifest or name.startswith(t.settings_files))
        family = next((toolchain.family for toolchain in named), family_of(file))
        return self._around(family, file) if family else None

    def _around(self, family: Family, path: str) -> _Package:
        folders = (PurePosixPath(path), *PurePosixPath(path).parents)
        packages = (_Package(family, folder.as_posix()) for folder in folders)
        return next(filter(self._names.__contains__, packages), _Package(family, ""))

    def _used_by(self, package: _Package) -> Iterator[_Package]:
        texts = {file: self._text(file) for file in self._files[package]}
        whole = "\n".join(texts.values())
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

    def _text(self, file: str) -> str:
        with suppress(RegreenError):
            return self._sources.read(file)
        return ""
