"""Reads `Cargo.toml`: a workspace's members, and the features that a build of some turns on."""

import posixpath
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.tools.beyond import reached_by


class Dependency(Struct, rename="kebab"):
    path: str = ""
    features: list[str] = []
    default_features: bool = True
    optional: bool = False
    workspace: bool = False


class Workspace(Struct, rename="kebab"):
    members: list[str] = []
    default_members: list[str] = []
    exclude: list[str] = []
    dependencies: dict[str, Dependency | str] = {}


class Target(Struct, rename="kebab"):
    name: str = ""
    path: str = ""
    required_features: list[str] = []


class Package(Struct):
    name: str = ""


class Manifest(Struct, rename="kebab"):
    package: Package = field(default_factory=Package)
    workspace: Workspace | None = None
    features: dict[str, list[str]] = {}
    dependencies: dict[str, Dependency | str] = {}
    dev_dependencies: dict[str, Dependency | str] = {}
    test: list[Target] = []
    bin: list[Target] = []


def manifest_in(sources: Sources, folder: str) -> Manifest:
    # Cargo says better than we could what is wrong with its file.
    with suppress(tomllib.TOMLDecodeError, msgspec.ValidationError, RegreenError):
        text = sources.read(posixpath.join(folder, "Cargo.toml"))
        return msgspec.convert(tomllib.loads(text), Manifest)
    return Manifest()


class Features:
    """Those that are on, by each crate's folder. What only some platforms ask for is not seen."""

    def __init__(self, crates: dict[str, Manifest], top: str) -> None:
        self.on: dict[str, set[str]] = defaultdict(set)
        self._crates = crates
        self._top = top
        self._used: set[tuple[str, str]] = set()

    def build(self, folder: str, features: Iterable[str], *, with_tests: bool = False) -> None:
        if (crate := self._crates.get(folder)) is None:
            return
        for name, own in crate.dependencies.items():
            if (
                isinstance(own, Dependency)
                and not own.optional
                and (folder, name) not in self._used
            ):
                self._used.add((folder, name))
                self._use(folder, name, own)
        for name, own in crate.dev_dependencies.items() if with_tests else ():
            self._use(folder, name, own)
        for feature in features:
            if feature not in self.on[folder]:
                self.on[folder].add(feature)
                name, _, inner = feature.removeprefix("dep:").partition("/")
                self.build(folder, crate.features.get(feature, ()))
                if inner or feature not in crate.features:
                    self._use(folder, name, crate.dependencies.get(name, ""), inner)

    def _use(self, folder: str, name: str, dependency: Dependency | str, more: str = "") -> None:
        if isinstance(dependency, str):
            return
        features = [*dependency.features, more]
        if dependency.workspace and (workspace := self._crates[self._top].workspace):
            folder, dependency = self._top, workspace.dependencies.get(name, "")
        if isinstance(dependency, Dependency) and dependency.path:
            features += [*dependency.features, "default" * dependency.default_features]
            place = posixpath.normpath(posixpath.join(folder, dependency.path))
            self.build("" if place == "." else place, filter(None, features))


def folders_beyond(sources: Sources) -> Iterator[Path]:
    return reached_by(sources, ("Cargo.toml", ".cargo/config.toml", ".cargo/config"), _paths_in)


def _paths_in(text: str) -> Iterator[str]:
    def below(table: dict[str, Any]) -> Iterator[str]:
        for key, value in table.items():
            if isinstance(value, dict):
                yield from below(value)
            elif key in ("path", "paths", "directory", "workspace", "members"):
                listed = value if isinstance(value, list) else [value]
                yield from (own for own in listed if isinstance(own, str))

    return below(tomllib.loads(text))
