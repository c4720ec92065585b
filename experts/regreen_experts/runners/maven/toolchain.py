"""Maven's packages: the builds that are no module of another."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.runners.maven.tool import Maven
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.runners.tools.toolchain import (
    Toolchain,
    folders_with,
)


def _builds(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    folders = folders_with(sources, "pom.xml")
    modules = set()
    for folder in folders:
        text = sources.data(posixpath.join(folder, "pom.xml")).decode(errors="replace")
        for name in re.findall(
            r"<module>\s*(.*?)\s*</module>", re.sub(r"(?s)<!--.*?-->", "", text)
        ):
            modules.add(posixpath.normpath(posixpath.join(folder, name.removesuffix("pom.xml"))))
    return (Maven(sources, folder, settings) for folder in folders if folder not in modules)


MAVEN = Toolchain(
    family="java",
    kinds=(Maven.kind,),
    find=_builds,
    not_found="There is no pom.xml above it",
    suffixes=(".kt", ".scala", ".groovy"),
    more_tests=r"src/test/.*\.(kt|scala|groovy)$",
    reports_classes=True,
    manifest="pom.xml",
    package_name=r"(?s)(?:</parent>|\A(?!.*</parent>)).*?<artifactId>\s*([^<\s]+)",
    started_by=r"""["'`](java|mvn)["'` ]|\w\.jar\b""",
    outputs={"pom.xml": ("target",)},
    zones=lambda user: {user.home / ".m2": "quiet"},
)
