"""JavaScript's packages: each `package.json` that names a test runner."""

import re
from collections.abc import Iterator
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.javascript.package import Script, script_of
from regreen_experts.runners.javascript.tools import TOOLS
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.runners.tools.toolchain import (
    NOT_A_PACKAGE,
    Toolchain,
    folders_above,
    folders_with,
    is_test_file,
)
from regreen_experts.symbols import family_of


def _packages(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    wanted = settings.kind or ""
    found: dict[str, Script] = {}
    for folder in folders_with(sources, "package.json"):
        try:
            script = script_of(sources, folder, wanted)
        except RegreenError:
            # Further down, it may be an example of a broken file.
            if folder or any(file.endswith(".py") for file in sources.files):
                continue
            raise
        if script and (script.is_declared or not folders_above(folder, found)):
            found[folder] = script
    tests = (f for f in sources.files if family_of(f) == "javascript" and is_test_file(f))
    loose = (f for f in tests if not folders_above(f, found) and not NOT_A_PACKAGE.search(f))
    if wanted and not found:
        found[""] = Script(wanted)
    elif any(re.search(rb"""["']node:test["']""", sources.data(file)) for file in loose):
        found[""] = Script("node")
    return (TOOLS[own.runner](sources, folder, settings, own) for folder, own in found.items())


JAVASCRIPT = Toolchain(
    family="javascript",
    kinds=tuple(TOOLS),
    find=_packages,
    not_found="No package.json above it names Vitest, Jest or `node --test`",
    manifest="package.json",
    package_name=r'"name"\s*:\s*"([^"]+)',
    settings_files=("tsconfig",),
    started_by=r"""["'`/](node|npm|npx|pnpm|yarn)["'` ]|\w\.[cm]?[jt]s["'`]""",
    files_with_paths=("package.json",),
    variables_with_paths=("NODE_PATH", "NODE_OPTIONS"),
    zones=lambda user: {user.named("npm_config_cache", user.home / ".npm"): "quiet"},
)
