"""What a workspace's suite builds, and what a test that it leaves out needs beyond that."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from regreen_experts.core.paths import is_in
from regreen_experts.core.sources import Sources
from regreen_experts.runners.cargo.arguments import Arguments
from regreen_experts.runners.cargo.gates import file_gate, item_gate
from regreen_experts.runners.cargo.manifests import Features, Manifest, manifest_in
from regreen_experts.runners.tools.conditions import Combined, missing_switches
from regreen_experts.runners.tools.tool import folders_above, folders_with
from regreen_experts.symbols import Symbol, SymbolIndex


class Suite:
    """It has the members that `test_args` name, or else the `default-members`, or else all."""

    def __init__(self, sources: Sources, top: str, arguments: Arguments) -> None:
        self._sources = sources
        self._top = top
        self._arguments = arguments
        self._features: dict[tuple[str, ...], Features] = {}

    @cached_property
    def _crates(self) -> dict[str, Manifest]:
        folders = folders_with(self._sources, "Cargo.toml")
        return {folder: manifest_in(self._sources, folder) for folder in folders}

    @property
    def _default_members(self) -> list[str]:
        workspace = self._crates[self._top].workspace
        return workspace.default_members if workspace else []

    @cached_property
    def _members(self) -> tuple[str, ...]:
        arguments, crates = self._arguments, self._crates
        members = [own for own in crates if top_of(own, crates) == self._top]
        if arguments.values("--workspace", "--all"):
            left_out = arguments.values("--exclude")
            return tuple(own for own in members if not _fits(crates[own].package.name, left_out))
        if named := [spec.partition("@")[0] for spec in arguments.values("-p", "--package")]:
            return tuple(own for own in members if _fits(crates[own].package.name, named))
        usual = [posixpath.normpath(posixpath.join(self._top, o)) for o in self._default_members]
        return tuple(own for own in members if not usual or _fits(own or ".", usual))

    @property
    def options(self) -> list[str]:
        """They choose its members."""
        own = [word for o in self._arguments.options if o.chooses_packages for word in o.words]
        is_chosen = self._arguments.values("-p", "--package", "--workspace", "--all")
        is_usual = self._default_members and not own
        return own if is_chosen or is_usual else ["--workspace", *own]

    def has(self, file: str) -> bool:
        """Whether a file is in one of its members."""
        return self._crate_of(file) in self._members

    def _crate_of(self, file: str) -> str:
        return next(iter(folders_above(file, self._crates)), self._top)

    def needs(self, index: SymbolIndex, file: str, symbol: Symbol | None) -> tuple[str, ...]:
        """The options that bring a file, or an item in it, into the build."""
        folder = self._crate_of(file)
        crate, is_member = self._crates[folder], folder in self._members
        gates = file_gate(index, folder, crate, file), item_gate(index, symbol) if symbol else None
        on = self._built(self._members if is_member else (folder,)).on[folder]
        known = {*crate.features, *crate.dependencies}
        missing = missing_switches(Combined("all", gates), on)
        # A test can be switched off for good, by a feature that does not exist.
        missing = missing if all(own.partition("/")[0] in known for own in missing) else ()
        name = crate.package.name
        features = (f"--features={own if '/' in own else f'{name}/{own}'}" for own in missing)
        return (*[f"--package={name}"] * (not is_member and bool(name)), *features)

    def _built(self, members: tuple[str, ...]) -> Features:
        if members not in self._features:
            features = self._features[members] = Features(self._crates, self._top)
            for folder in members:
                crate, given = self._crates[folder], self._arguments
                wanted = [own.removeprefix(f"{crate.package.name}/") for own in given.features]
                wanted += ["default"] * (not given.values("--no-default-features"))
                if given.values("--all-features"):
                    wanted += [*crate.features, *crate.dependencies]
                features.build(folder, wanted, with_tests=True)
        return self._features[members]


def top_of(folder: str, crates: dict[str, Manifest]) -> str:
    """The folder of a crate's workspace, or its own if it is in none."""
    workspaces = {top: own.workspace for top, own in crates.items() if own.workspace}
    for top in folders_above(posixpath.join(folder, "Cargo.toml"), workspaces):
        workspace = workspaces[top]
        if _lists(folder, top, workspace.members) or not _lists(folder, top, workspace.exclude):
            return top
    return folder


def _lists(folder: str, top: str, paths: Iterable[str]) -> bool:
    places = (posixpath.normpath(posixpath.join(top, path)) for path in paths)
    return any(is_in(folder, place) for place in places)


def _fits(name: str, patterns: Iterable[str]) -> bool:
    """As in a path, a star stops at a slash."""
    return any(fnmatchcase(name, own) and name.count("/") == own.count("/") for own in patterns)
