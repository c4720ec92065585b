"""Finds a project's packages, and the tool that runs the tests of each."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of, is_within
from regreen_experts.runners.cargo.tool import CargoTest
from regreen_experts.runners.go.tool import GoTest
from regreen_experts.runners.javascript.package import Script, script_of
from regreen_experts.runners.javascript.tools import TOOLS
from regreen_experts.runners.junit.command import CommandTool
from regreen_experts.runners.maven.tool import Maven
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.symbols import Family, family_of, language_of

_PYTHON_KINDS = ("pytest", "unittest", "django")
_NOT_A_PACKAGE = re.compile(
    r"(^|/)(testdata|(__)?fixtures?(__)?|vendor|third[_-]?party|templates?|src/(it|test|main)"
    r"|target|\.[^/]+)/"
)
_REMEDIES = {
    "javascript": "No package.json above it names Vitest, Jest or `node --test`",
    "go": "There is no go.mod above it",
    "rust": "There is no Cargo.toml above it",
    "java": "There is no pom.xml above it",
}
_JVM: dict[str, Family] = dict.fromkeys((".kt", ".scala", ".groovy"), "java")
_OTHER_TOOLS = "For another tool, such as Gradle or Mocha, set `test_command` and `junit_xml`."


class Packages:
    """With the `runner` setting, only those of that kind. None stands for Python's."""

    def __init__(self, sources: Sources, settings: RunnerSettings, builds: Path) -> None:
        self._sources = sources
        self._kind = settings.kind or "command" * bool(settings.command)
        self._all = self._found(settings, builds)
        self._tests = tests = [file for file in sources.files if _may_hold_tests(file)]
        owners, families = set(map(self.owner, tests)), set(map(family_of, tests))
        is_foreign = not any(file.endswith(".py") for file in sources.files)
        self.tools = [tool for tool in self._all if tool in owners or tool.family is None]
        # A package with no tests yet may be about to get its first.
        self.tools = self.tools or self._all * is_foreign
        has_python = "python" in families and not self._kind
        self.parts: list[Tool | None] = [*[None] * has_python, *self.tools]
        self.is_python_only = self._kind in _PYTHON_KINDS or not (
            self.tools or self._kind or (is_foreign and tests)
        )
        if not (self.parts or self.is_python_only):
            if self._kind:
                raise RegreenError(f"`runner` is {self._kind}, but no package has tests for it.")
            raise self._no_runner(tests[0])

    def _found(self, settings: RunnerSettings, builds: Path) -> list[Tool]:
        sources = self._sources
        if self._kind in ("command", *_PYTHON_KINDS):
            return [CommandTool(sources, "", settings)] if self._kind == "command" else []
        scripts = _scripts(sources, self._kind if self._kind in TOOLS else "")
        tools: list[Tool] = [
            *(GoTest(sources, folder, settings) for folder in _folders(sources, "go.mod")),
            *(CargoTest(sources, folder, settings, builds) for folder in _cargo_tops(sources)),
            *(Maven(sources, folder, settings) for folder in _maven_tops(sources)),
            *(TOOLS[own.runner](sources, folder, settings, own) for folder, own in scripts),
        ]
        return [tool for tool in tools if self._kind in ("", tool.kind)]

    def owner(self, file: str) -> Tool | None:
        """The tool whose package is nearest above a file of its language."""
        family = _JVM.get(posixpath.splitext(file)[1]) or family_of(file)
        own = (tool for tool in self._all if tool.family in (None, family) and tool.holds(file))
        return max(own, key=lambda tool: len(tool.folder), default=None)

    def is_of(self, tool: Tool, file: str) -> bool:
        return self.owner(file) is tool

    def tests_of(self, part: Tool | None) -> list[str]:
        if part is None:
            return [file for file in self._tests if family_of(file) == "python"]
        return [file for file in self._tests if self.is_of(part, file)]

    def without_runner(self) -> list[str]:
        """The test files that no known runner takes, unless the settings have chosen one."""
        loose = (file for file in self._tests if not (self._kind or self.owner(file)))
        # Java's tests belong in src/test, where no package does.
        own = (file for file in loose if not _NOT_A_PACKAGE.search(file.replace("src/test/", "")))
        return [file for file in own if family_of(file) != "python"]

    def of(self, test: str) -> Tool | None:
        file = file_of(test)
        if tool := self.owner(file):
            return tool
        if family_of(file) is None and not self._sources.exists(file):
            # A report may name a class that has no file here.
            tool = next((tool for tool in self.tools if tool.family == "java"), None)
        if tool is None and (None not in self.parts or family_of(file) not in ("python", None)):
            raise self._no_runner(file)
        return tool

    def within(self, folder: str) -> list[Tool | None]:
        """Those with tests in a folder."""
        files = [f for f in self._sources.files if is_within(f, folder) and _may_hold_tests(f)]
        owners = {self.owner(file) for file in files if family_of(file) != "python"}
        has_python = any(family_of(file) == "python" for file in files)
        return [
            part
            for part in self.parts
            if (part in owners or part.family is None if part else has_python)
        ]

    def _no_runner(self, file: str) -> RegreenError:
        why = _REMEDIES.get(family_of(file) or "", "Its language is not a known one")
        why = f"The `runner` setting is {self._kind}" if self._kind else why
        return RegreenError(f"Can't tell how to run {file}. {why}. {_OTHER_TOOLS}")


def _may_hold_tests(file: str) -> bool:
    """Any Rust file may hold a doctest."""
    language = language_of(file)
    if language is None:
        return posixpath.splitext(file)[1] in _JVM and "src/test/" in file
    return language.family == "rust" or re.search(language.test_file, file) is not None


def _folders(sources: Sources, manifest: str) -> list[str]:
    """Those with such a file, each after the ones above it."""
    files = (file for file in sources.files if posixpath.basename(file) == manifest)
    return sorted(posixpath.dirname(file) for file in files if not _NOT_A_PACKAGE.search(file))


def _above(folder: str, others: list[str]) -> list[str]:
    parents = ("" if own == PurePosixPath() else str(own) for own in PurePosixPath(folder).parents)
    return [parent for parent in parents if parent in others]


def _cargo_tops(sources: Sources) -> Iterator[str]:
    """Workspaces, and crates that are in none."""
    excluded: dict[str, list[str]] = {}
    for folder in _folders(sources, "Cargo.toml"):
        # Cargo says better than we could what is wrong with its file.
        with suppress(tomllib.TOMLDecodeError, RegreenError, AttributeError, TypeError):
            manifest = tomllib.loads(sources.read(posixpath.join(folder, "Cargo.toml")))
            if "workspace" in manifest:
                left_out = manifest["workspace"].get("exclude", ())
                excluded[folder] = [posixpath.join(folder, own).rstrip("/") for own in left_out]
        tops = _above(folder, list(excluded))[:1]
        is_apart = not tops or any(f"{folder}/".startswith(f"{own}/") for own in excluded[tops[0]])
        if folder in excluded or is_apart:
            yield folder


def _maven_tops(sources: Sources) -> Iterator[str]:
    """The builds that are no module of another."""
    folders = _folders(sources, "pom.xml")
    modules = set()
    for folder in folders:
        text = sources.data(posixpath.join(folder, "pom.xml")).decode(errors="replace")
        for name in re.findall(
            r"<module>\s*(.*?)\s*</module>", re.sub(r"(?s)<!--.*?-->", "", text)
        ):
            modules.add(posixpath.normpath(posixpath.join(folder, name.removesuffix("pom.xml"))))
    return (folder for folder in folders if folder not in modules)


def _scripts(sources: Sources, wanted: str) -> Iterator[tuple[str, Script]]:
    found: dict[str, Script] = {}
    for folder in _folders(sources, "package.json"):
        try:
            script = script_of(sources, folder, wanted)
        except RegreenError:
            # Further down, it may be an example of a broken file.
            if folder or any(file.endswith(".py") for file in sources.files):
                continue
            raise
        if script and (script.is_declared or not _above(folder, list(found))):
            found[folder] = script
    tests = (f for f in sources.files if family_of(f) == "javascript" and _may_hold_tests(f))
    loose = (f for f in tests if not _above(f, [*found]) and not _NOT_A_PACKAGE.search(f))
    if wanted and not found:
        found[""] = Script(wanted)
    elif any(re.search(rb"""["']node:test["']""", sources.data(file)) for file in loose):
        found[""] = Script("node")
    return iter(found.items())
