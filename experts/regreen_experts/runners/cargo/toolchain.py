"""Finds each Cargo workspace, and each crate that is in none, and chooses its runner."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.runners.cargo.manifests import folders_beyond, manifest_in
from regreen_experts.runners.cargo.nextest import Nextest
from regreen_experts.runners.cargo.suite import top_of
from regreen_experts.runners.cargo.tool import CargoTest
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool, Toolchain, folders_above, folders_with

_TEST = re.compile(rb"#\[[\w:(, ]*test|```")


def _workspaces(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    crates = {own: manifest_in(sources, own) for own in folders_with(sources, "Cargo.toml")}
    for folder in (own for own in crates if top_of(own, crates) == own):
        # Such as one for fuzzing, which often needs another compiler.
        if folder and folders_above(folder, crates) and not _has_tests(sources, folder):
            continue
        nextest = Nextest(sources, folder, settings, builds)
        is_meant = sources.exists(posixpath.join(folder, ".config/nextest.toml"))
        if settings.kind == nextest.kind or (not settings.kind and is_meant and nextest.is_there()):
            yield nextest
        else:
            yield CargoTest(sources, folder, settings, builds)


def _has_tests(sources: Sources, folder: str) -> bool:
    files = (own for own in sources.files if own.startswith(f"{folder}/") and own.endswith(".rs"))
    return any("/tests/" in file or _TEST.search(sources.data(file)) for file in files)


def _zones(user: UserFolders) -> Zones:
    return {
        user.named("CARGO_HOME", user.home / ".cargo"): "quiet",
        user.named("RUSTUP_HOME", user.home / ".rustup"): "quiet",
    }


CARGO = Toolchain(
    family="rust",
    kinds=(CargoTest.kind, Nextest.kind),
    find=_workspaces,
    not_found="There is no Cargo.toml above it",
    # Any file may hold a doctest.
    more_tests=r"\.rs$",
    manifest="Cargo.toml",
    workspace_marks={"Cargo.toml": r"(?m)^\s*\[\s*workspace\b"},
    package_name=r"""(?m)^\s*name\s*=\s*["']([^"']+)""",
    started_by=r"""["'`]cargo["'` ]|target/(debug|release)""",
    outputs={"Cargo.toml": ("target",)},
    files_with_paths=("Cargo.toml", "config.toml"),
    beyond=folders_beyond,
    zones=_zones,
)
