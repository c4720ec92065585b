"""Go's packages: one for each module."""

from collections.abc import Iterator
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.go.tool import GoTest
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.runners.tools.toolchain import (
    Toolchain,
    folders_with,
)


def _modules(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    return (GoTest(sources, folder, settings) for folder in folders_with(sources, "go.mod"))


def _zones(user: UserFolders) -> Zones:
    return {
        user.named("GOCACHE", user.cache / "go-build"): "own",
        user.named("GOMODCACHE", user.named("GOPATH", user.home / "go") / "pkg/mod"): "quiet",
        user.config / "go": "quiet",
    }


GO = Toolchain(
    family="go",
    kinds=(GoTest.kind,),
    find=_modules,
    not_found="There is no go.mod above it",
    manifest="go.mod",
    package_name=r'(?m)^\W*module\s+"?([^\s"]+)',
    started_by=r"""["'`]go(["'`],| run| build)""",
    files_with_paths=("go.mod", "go.work"),
    variables_with_paths=("GOWORK",),
    zones=_zones,
)
