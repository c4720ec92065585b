"""Rust's packages: workspaces, and crates that are in none."""

import posixpath
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.cargo.tool import CargoTest
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.runners.tools.toolchain import (
    Toolchain,
    folders_above,
    folders_with,
)


def _workspaces(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    excluded: dict[str, list[str]] = {}
    for folder in folders_with(sources, "Cargo.toml"):
        # Cargo says better than we could what is wrong with its file.
        with suppress(tomllib.TOMLDecodeError, RegreenError, AttributeError, TypeError):
            manifest = tomllib.loads(sources.read(posixpath.join(folder, "Cargo.toml")))
            if "workspace" in manifest:
                left_out = manifest["workspace"].get("exclude", ())
                excluded[folder] = [posixpath.join(folder, own).rstrip("/") for own in left_out]
        tops = folders_above(folder, excluded)[:1]
        is_apart = not tops or any(f"{folder}/".startswith(f"{own}/") for own in excluded[tops[0]])
        if folder in excluded or is_apart:
            yield CargoTest(sources, folder, settings, builds)


def _zones(user: UserFolders) -> Zones:
    return {
        user.named("CARGO_HOME", user.home / ".cargo"): "quiet",
        user.named("RUSTUP_HOME", user.home / ".rustup"): "quiet",
    }


CARGO = Toolchain(
    family="rust",
    kinds=(CargoTest.kind,),
    find=_workspaces,
    not_found="There is no Cargo.toml above it",
    # Any file may hold a doctest.
    more_tests=r"\.rs$",
    manifest="Cargo.toml",
    package_name=r"""(?m)^\s*name\s*=\s*["']([^"']+)""",
    started_by=r"""["'`]cargo["'` ]|target/(debug|release)""",
    outputs={"Cargo.toml": ("target",)},
    files_with_paths=("Cargo.toml",),
    zones=_zones,
)
