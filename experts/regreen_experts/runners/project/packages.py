"""Finds a project's packages, and tells which one a file or a test belongs to."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.core.subfolders import is_example
from regreen_experts.evidence.results import file_of, is_within
from regreen_experts.runners.mapping import mapping_of
from regreen_experts.runners.project.dependents import Dependents
from regreen_experts.runners.project.toolchains import DEFAULT, TOOLCHAINS, toolchain_of
from regreen_experts.runners.pytest.members import ROOT, Member, members_of
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import NOT_A_PACKAGE, Tool, Toolchain, is_test_file
from regreen_experts.symbols import family_of

_OTHER_TOOLS = "For another tool, such as sbt, set `test_command` and `junit_xml`."


class Package(Struct, frozen=True, eq=False):
    toolchain: Toolchain
    tool: Tool | None = None
    """None for the default toolchain's packages, which have a `Runner` of their own."""
    member: Member = ROOT
    """Which of those it is."""

    @property
    def folder(self) -> str:
        return self.tool.folder if self.tool else self.member.folder

    @property
    def name(self) -> str:
        """The same in every session."""
        return f"{self.tool.kind if self.tool else self.toolchain.family} {self.folder}"

    @property
    def its_tests(self) -> str:
        if self.tool:
            return f"The tests of {self.tool.title}{self.tool.where}"
        return "Python's tests" + f" in {self.folder}" * bool(self.folder)

    def holds(self, file: str) -> bool:
        return (self.tool or self.member).holds(file)

    @property
    def takes_any_file(self) -> bool:
        return self.toolchain.family is None


class Packages:
    """With the `runner` setting, only those of that kind."""

    def __init__(self, sources: Sources, settings: RunnerSettings, builds: Path) -> None:
        self._sources, self._member = sources, settings.member
        self.dependents = Dependents(sources)
        self._kind = settings.kind or "command" * bool(settings.command)
        # A wrapper sees only what is in the project.
        if parent := mapping_of(sources.root, settings).copies_folder:
            builds = parent / "builds"
        self._all = list(self._found(settings, builds))
        self._tests = {file: self.owner(file) for file in sources.files if _may_hold_tests(file)}
        owners = set(self._tests.values())
        if any(own.member.folder for own in self._all):
            # Where the members have all the tests, the root's examples are no suite.
            owners = {
                p for file, p in self._tests.items() if (p and p.tool) or not is_example(file)
            }
            owners.update(own for own in self._all if own.member.folder)
        is_foreign = not any(toolchain_of(file) is DEFAULT for file in sources.files)
        self.tested = [own for own in self._all if own in owners or own.takes_any_file]
        """Those whose tests make up the suite."""
        if is_foreign and not self.tested:
            # A package with no tests yet may be about to get its first.
            self.tested = [own for own in self._all if own.tool]
        self.tools = [own.tool for own in self.tested if own.tool]
        is_default = self._kind in DEFAULT.kinds or not (self._kind or (is_foreign and self._tests))
        if is_default and not self.tested:
            self.tested = self._all[:1]
        self.members = [own.member for own in self.tested if own.tool is None]
        """The default toolchain's part of them."""
        if not self.tested:
            if self._kind:
                raise RegreenError(f"`runner` is {self._kind}, but no package has tests for it.")
            raise self._no_runner(next(iter(self._tests)))

    def _found(self, settings: RunnerSettings, builds: Path) -> Iterator[Package]:
        for toolchain in TOOLCHAINS:
            for own in (settings, *settings.members.values()):
                kind = own.kind or "command" * bool(own.command)
                if kind not in ("", *toolchain.kinds):
                    continue
                if toolchain.find is None:
                    members = members_of(self._sources, settings)
                    found = [Package(toolchain, member=member) for member in members]
                else:
                    tools = toolchain.find(self._sources, own, builds)
                    found = [Package(toolchain, t) for t in tools if kind in ("", t.kind)]
                yield from (package for package in found if settings.of(package.folder) is own)

    @cached_property
    def chosen(self) -> list[Package]:
        """Those with tests in the member that the user works in."""
        return self.within(self._member) if self._member else []

    @cached_property
    def near(self) -> list[Package]:
        """The chosen packages and those that use them; with none, all.

        A tool's package can use its sibling in ways that `Dependents` misses, such as an alias.
        """
        if not (self.chosen and all(own.tool is None for own in self.chosen)):
            return self.tested
        files = [file for own in self.chosen for file in self.tests_of(own)[:1]]
        return [own for own in self.tested if own in self.chosen or self.reaches(own, files)]

    def reaches(self, package: Package, files: Sequence[str]) -> bool:
        """Whether a change of these files can break its tests."""
        return (
            package.takes_any_file
            or any(self.belongs_to(package, file) for file in files)
            or self.dependents.reach(self.tests_of(package), files)
        )

    def owner(self, file: str) -> Package | None:
        """The package that is nearest above a file, among those of its language."""
        family = toolchain.family if (toolchain := toolchain_of(file)) else None
        fitting = (own for own in self._all if own.toolchain.family in (None, family))
        above = (own for own in fitting if own.holds(file))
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
            takers += (own for own in self.tested if own.tool is None and own.holds(file))
            package = next(iter(takers), None)
        if package is None or not (package.tool or self.members):
            raise self._no_runner(file)
        return package

    def within(self, folder: str) -> list[Package]:
        """Those with tests in a folder."""
        owners = {owner for file, owner in self._tests.items() if is_within(file, folder)}
        owners.update(
            own for own in self.tested if own.member.folder and own.member.is_within(folder)
        )
        return [own for own in self.tested if own in owners or own.takes_any_file]

    def _no_runner(self, file: str) -> RegreenError:
        toolchain = toolchain_of(file) if family_of(file) else None
        why = (toolchain and toolchain.not_found) or "Its language is not a known one"
        why = f"The `runner` setting is {self._kind}" if self._kind else why
        return RegreenError(f"Can't tell how to run {file}. {why}. {_OTHER_TOOLS}")


def _may_hold_tests(file: str) -> bool:
    toolchain = toolchain_of(file)
    return is_test_file(file) or bool(toolchain and re.search(toolchain.more_tests, file))
