"""Finds a project's packages, and tells which one a file or a test belongs to."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of, is_within
from regreen_experts.runners.project.toolchains import DEFAULT, TOOLCHAINS, toolchain_of
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import NOT_A_PACKAGE, Tool, Toolchain, is_test_file
from regreen_experts.symbols import family_of

_OTHER_TOOLS = "For another tool, such as Gradle or Mocha, set `test_command` and `junit_xml`."


class Package(Struct, frozen=True, eq=False):
    toolchain: Toolchain
    tool: Tool | None = None
    """None for the default package, which has a `Runner` of its own."""

    @property
    def folder(self) -> str:
        return self.tool.folder if self.tool else ""

    @property
    def name(self) -> str:
        """The same in every session."""
        return f"{self.tool.kind} {self.folder}" if self.tool else ""

    @property
    def takes_any_file(self) -> bool:
        return self.toolchain.family is None


class Packages:
    """With the `runner` setting, only those of that kind."""

    def __init__(self, sources: Sources, settings: RunnerSettings, builds: Path) -> None:
        self._sources = sources
        self._kind = settings.kind or "command" * bool(settings.command)
        self._all = list(self._found(settings, builds))
        self._tests = {file: self.owner(file) for file in sources.files if _may_hold_tests(file)}
        owners = set(self._tests.values())
        is_foreign = not any(toolchain_of(file) is DEFAULT for file in sources.files)
        self.tested = [own for own in self._all if own in owners or own.takes_any_file]
        """Those whose tests make up the suite."""
        if is_foreign and not self.tested:
            # A package with no tests yet may be about to get its first.
            self.tested = [own for own in self._all if own.tool]
        self.tools = [own.tool for own in self.tested if own.tool]
        self.is_default_only = self._kind in DEFAULT.kinds or not (
            self.tools or self._kind or (is_foreign and self._tests)
        )
        self.has_default = self.is_default_only or len(self.tested) > len(self.tools)
        if not (self.tested or self.is_default_only):
            if self._kind:
                raise RegreenError(f"`runner` is {self._kind}, but no package has tests for it.")
            raise self._no_runner(next(iter(self._tests)))

    def _found(self, settings: RunnerSettings, builds: Path) -> Iterator[Package]:
        for toolchain in (own for own in TOOLCHAINS if self._kind in ("", *own.kinds)):
            tools = toolchain.find(self._sources, settings, builds) if toolchain.find else [None]
            for tool in tools:
                if tool is None or self._kind in ("", tool.kind):
                    yield Package(toolchain, tool)

    def owner(self, file: str) -> Package | None:
        """The package that is nearest above a file, among those of its language."""
        family = toolchain.family if (toolchain := toolchain_of(file)) else None
        fitting = (own for own in self._all if own.toolchain.family in (None, family))
        above = (own for own in fitting if own.tool is None or own.tool.holds(file))
        return max(above, key=lambda package: len(package.folder), default=None)

    def belongs_to(self, package: Package, file: str) -> bool:
        return self.owner(file) is package

    def tests_of(self, package: Package) -> list[str]:
        return [file for file, owner in self._tests.items() if owner is package]

    def without_runner(self) -> list[str]:
        """The test files that no known runner takes, unless the settings have chosen one."""
        loose = (file for file, owner in self._tests.items() if not (self._kind or owner))
        # src/test holds no packages, but it does hold tests.
        return [file for file in loose if not NOT_A_PACKAGE.search(file.replace("src/test/", ""))]

    def of(self, test: str) -> Package:
        file = file_of(test)
        package = self.owner(file)
        if package is None and family_of(file) is None:
            is_class = not self._sources.exists(file)
            takers = [own for own in self.tested if is_class and own.toolchain.reports_classes]
            takers += (own for own in self.tested if own.toolchain is DEFAULT)
            package = next(iter(takers), None)
        if package is None or not (package.tool or self.has_default):
            raise self._no_runner(file)
        return package

    def within(self, folder: str) -> list[Package]:
        """Those with tests in a folder."""
        owners = {owner for file, owner in self._tests.items() if is_within(file, folder)}
        return [own for own in self.tested if own in owners or own.takes_any_file]

    def _no_runner(self, file: str) -> RegreenError:
        toolchain = toolchain_of(file) if family_of(file) else None
        why = (toolchain and toolchain.not_found) or "Its language is not a known one"
        why = f"The `runner` setting is {self._kind}" if self._kind else why
        return RegreenError(f"Can't tell how to run {file}. {why}. {_OTHER_TOOLS}")


def _may_hold_tests(file: str) -> bool:
    toolchain = toolchain_of(file)
    return is_test_file(file) or bool(toolchain and re.search(toolchain.more_tests, file))
