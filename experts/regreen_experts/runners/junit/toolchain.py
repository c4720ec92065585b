"""The `test_command`: one package, which holds the files of every language."""

from collections.abc import Iterator
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.junit.command import CommandTool
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.runners.tools.toolchain import (
    Toolchain,
)


def _command(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    if settings.kind or settings.command:
        yield CommandTool(sources, "", settings)


def _zones(user: UserFolders) -> Zones:
    gradle = user.named("GRADLE_USER_HOME", user.home / ".gradle")
    names = ("caches", "daemon", "native", "notifications", "workers", "wrapper", ".tmp")
    return {gradle / name: "own" for name in names}


COMMAND = Toolchain(
    family=None,
    kinds=(CommandTool.kind,),
    find=_command,
    outputs={
        "build.sbt": ("target",),
        **dict.fromkeys(("build.gradle", "build.gradle.kts"), ("build", ".gradle")),
    },
    zones=_zones,
)
