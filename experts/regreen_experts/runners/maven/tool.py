"""Runs `mvn test` in each build that is no module of another, and reads Surefire's reports."""

import html
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of, is_within
from regreen_experts.runners.junit.jvm import JVM, JvmTool, is_single_method
from regreen_experts.runners.junit.results import add_reports
from regreen_experts.runners.maven.modules import modules_of, outdated_classes
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool, folders_with
from regreen_experts.runners.trees import remove
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import split_id

_PROGRESS = ProgressPatterns(
    opens=rb"^(?:\[INFO\] )?Running [\w.$]+\s*$",
    closes=rb"Tests run: .*Time elapsed",
    advances=rb"^\[INFO\] (?:--- |Download)",
)
_OPTIONS = (
    *("--batch-mode", "--fail-at-end", "-DtrimStackTrace=false", "-DfailIfNoTests=false"),
    *("-Dsurefire.failIfNoSpecifiedTests=false", "-Dmaven.test.failure.ignore=true"),
)
_RUNNING = re.compile(r"(?m)^(?:\[INFO\] )?Running ([\w.]+)[\w$]*$")
_ERROR = re.compile(
    r"(?m)^\[ERROR\] (?:/(?=\w:))?(.+?\.(?:java|kt|scala)):\[(\d+)(?:,\d+)?\] (.*(?:\n  .*)*)"
)
_CLASS_PATH = re.compile(r'<property name="surefire\.test\.class\.path" value="([^"]*)"')
_OF_FAILSAFE = re.compile(r"/(?!Test|\w*(Tests?|TestCase)\.)(IT[A-Z]\w*|\w*IT(Case)?)\.java$")
_LONGEST_PATTERN = 6000


class Maven(JvmTool):
    kind = "maven"
    title = "Maven"

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings) -> None:
        super().__init__(sources, folder, settings)
        self._modules = modules_of(sources, folder)

    def holds(self, path: str) -> bool:
        """A module may lie beside its build, as `../cart`."""
        return super().holds(path) or any(is_within(path, own) for own in self._modules)

    def left_out(self, index: SymbolIndex, file: str) -> list[Symbol]:
        """Failsafe's tests, and those of a module that only a profile builds."""
        if _OF_FAILSAFE.search(file) or self._profiles([file]):
            return index.outline(file).tests
        return []

    def _profiles(self, tests: Sequence[str]) -> list[str]:
        """Those that these tests need, and that the user has not turned on."""
        needed = {name for test in tests for name in self._modules.get(self.part_of(test), ())}
        return sorted(needed - self._chosen_words) if needed else []

    @cached_property
    def _chosen_words(self) -> set[str]:
        words = [*self.settings.test_arguments, self.environment().get("MAVEN_ARGS", "")]
        if self.sources.exists(config := self.own(".mvn/maven.config")):
            words.append(self.sources.read(config))
        named = re.findall(r"(?<!\S)(?:-P|--activate-profiles)[=\s]*(\S+)", " ".join(words))
        return {name.lstrip("+?") for own in named for name in own.split(",")}

    def program(self, env: Mapping[str, str]) -> list[str]:
        wrapper = self.sources.root / self.own("mvnw.cmd" if os.name == "nt" else "mvnw")
        if os.access(wrapper, os.X_OK):
            return [str(wrapper)]
        return [self.installed("mvn", env, "Install Maven and a JDK")]

    def _build(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        for report in chain(*self._reports(context).values()):
            report.unlink()
        for folder in outdated_classes(
            self.sources, [self.folder, *self._modules], context.copy.root
        ):
            remove(folder)
        command = [*self.program(context.env), *_OPTIONS, *self.settings.test_arguments]
        command.append("-Dsurefire.skipAfterFailureCount=0")
        if 0 < len(pattern := _pattern(context, tests)) < _LONGEST_PATTERN:
            command.append(f"-Dtest={pattern}")
        files = list(map(file_of, tests))
        command += (f"-P{name}" for name in self._profiles(files))
        modules = sorted(set(map(self.part_of, files)))
        if modules and self.folder not in modules:
            # Without the modules that they need, Maven would take those from an installed jar.
            own = (posixpath.relpath(module, self.folder or ".") for module in modules)
            command += ["--projects", ",".join(own), "--also-make"]
        # Maven itself is short-lived, and starts sooner without the optimising compiler.
        env = {"MAVEN_OPTS": f"-XX:TieredStopAtLevel=1 {context.env.get('MAVEN_OPTS', '')}"}
        exit = context.execute([*command, "test"], self.folder, _PROGRESS, env, downloads=True)
        for module, reports in self._reports(context).items():
            add_reports(context, module, reports)
            self._learn(context, ((module, _class_path(report)) for report in reports[:1]))
        if exit.ending == "exited" and self._add_errors(
            context, tests, _ERROR.findall(exit.output)
        ):
            return None
        if exit.status or "The forked VM terminated" in exit.output:
            return Interruption(_without_advice(exit), self._stuck(context, exit))
        return None

    def part_of(self, file: str) -> str:
        return self.nearest("pom.xml", file)

    def _reports(self, context: RunContext) -> dict[str, list[Path]]:
        """By module, since two may have classes of one name."""
        poms = (pom for pom in context.stacks.ending_in("pom.xml") if self.holds(pom))
        return {
            module: sorted((context.copy.root / module).glob("target/*-reports/TEST-*.xml"))
            for module in map(posixpath.dirname, poms)
        }

    def _stuck(self, context: RunContext, exit: Exit) -> tuple[str, ...]:
        """The file of the last class that started, unless it has ended."""
        started = list(_RUNNING.finditer(exit.output))
        if not started or "Time elapsed" in exit.output[started[-1].end() :]:
            return ()
        return tuple(context.stacks.ending_in(started[-1][1].replace(".", "/") + ".java")[:1])


def _class_path(report: Path) -> str:
    found = _CLASS_PATH.search(report.read_text("utf-8", errors="replace"))
    return html.unescape(found[1]) if found else ""


def _pattern(context: RunContext, tests: Sequence[str]) -> str:
    methods: dict[str, dict[str, None]] = {}
    for test in tests:
        file, names, _ = split_id(test)
        if is_single_method(context.index, test):
            # JUnit 4 names a test with parameters `name[0]`.
            own = methods.setdefault("$".join(names[:-1]), {})
            own |= dict.fromkeys([names[-1], f"{names[-1]}[*]"])
        else:
            methods[Path(file).stem] = methods[f"{Path(file).stem}$*"] = {"": None}
    parts = (name if "" in own else f"{name}#{'+'.join(own)}" for name, own in methods.items())
    # Java reads its arguments in the locale's encoding, which may be ASCII.
    return re.sub(r"[^ -~]+", "*", ",".join(parts))


def _without_advice(exit: Exit) -> Exit:
    """Maven ends with the same lines of advice, whatever went wrong."""
    errors = re.findall(r"(?m)^\[(?:ERROR|FATAL)\] .*", exit.output.partition("-> [Help 1]")[0])
    return replace(exit, output="\n".join(errors) or exit.output)


def _builds(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    folders = folders_with(sources, "pom.xml")
    modules = {module for folder in folders for module in modules_of(sources, folder)}
    return (Maven(sources, folder, settings) for folder in folders if folder not in modules)


MAVEN = replace(
    JVM,
    kinds=(Maven.kind,),
    find=_builds,
    manifest="pom.xml",
    workspace_marks={"pom.xml": "<modules>|<subprojects>"},
    package_name=r"(?s)(?:</parent>|\A(?!.*</parent>)).*?<artifactId>\s*([^<\s]+)",
    outputs={"pom.xml": ("target",)},
    zones=lambda user: {user.home / ".m2": "quiet"},
)
