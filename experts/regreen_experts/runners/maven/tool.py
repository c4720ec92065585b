"""Runs `mvn test` in each build that is no module of another, and reads Surefire's reports."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.junit.results import add_reports
from regreen_experts.runners.maven.warm import WarmJvm
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool, Toolchain, folders_with
from regreen_experts.symbols.ids import split_id, test_symbol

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
_ERROR = re.compile(r"(?m)^\[ERROR\] (.+?\.(?:java|kt|scala)):\[(\d+)(?:,\d+)?\] (.*(?:\n  .*)*)")
_MODULE = re.compile(r"<module>\s*(.*?)\s*</module>")
_MOST_ERRORS = 5
_LONGEST_PATTERN = 6000


class Maven(Tool):
    kind = "maven"
    title = "Maven"
    family = "java"

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings) -> None:
        super().__init__(sources, folder, settings)
        self._warm: dict[str, WarmJvm] = {}
        self._exceptions: dict[str, str] = {}
        """Of the tests that fail on the unchanged code."""

    def close(self) -> None:
        for warm in self._warm.values():
            warm.close()

    def program(self, env: Mapping[str, str]) -> list[str]:
        wrapper = self.sources.root / self.own("mvnw.cmd" if os.name == "nt" else "mvnw")
        if os.access(wrapper, os.X_OK):
            return [str(wrapper)]
        return [self.installed("mvn", env, "Install Maven and a JDK")]

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        if not (context.is_screening and tests):
            return self._build(context, tests)
        left = []
        for module in {self.part_of(file_of(test)) for test in tests}:
            own = [test for test in tests if self.part_of(file_of(test)) == module]
            warm = self._warm.get(module)
            left += [] if warm and warm.screen(context, own, self._exceptions) else own
        return self._build(context, left) if left else None

    def _build(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        for report in self._reports(context):
            report.unlink()
        command = [*self.program(context.env), *_OPTIONS, *self.settings.test_arguments]
        command.append("-Dsurefire.skipAfterFailureCount=0")
        if 0 < len(pattern := _pattern(context, tests)) < _LONGEST_PATTERN:
            command.append(f"-Dtest={pattern}")
        modules = sorted({self.part_of(file_of(test)) for test in tests})
        if modules and self.folder not in modules:
            # Without the modules that they need, Maven would take those from an installed jar.
            own = (posixpath.relpath(module, self.folder or ".") for module in modules)
            command += ["--projects", ",".join(own), "--also-make"]
        # Maven itself is short-lived, and starts sooner without the optimising compiler.
        env = {"MAVEN_OPTS": f"-XX:TieredStopAtLevel=1 {context.env.get('MAVEN_OPTS', '')}"}
        exit = context.execute([*command, "test"], self.folder, _PROGRESS, env, downloads=True)
        add_reports(context, self.folder, self._reports(context))
        if not context.patch.changes:
            self._learn(context)
        if exit.ending == "exited" and self._read_errors(context, exit):
            return None
        if exit.status or "The forked VM terminated" in exit.output:
            return Interruption(_without_advice(exit), self._stuck(context, exit))
        return None

    def _learn(self, context: RunContext) -> None:
        self._exceptions |= {test: own.exception for test, own in context.tally.reasons.items()}
        for report in self._reports(context):
            module = self.part_of(report.relative_to(context.copy.root).as_posix())
            if module not in self._warm:
                self._warm[module] = WarmJvm(context, module, report)

    def part_of(self, file: str) -> str:
        return self.nearest("pom.xml", file)

    def _reports(self, context: RunContext) -> list[Path]:
        poms = (pom for pom in context.stacks.ending_in("pom.xml") if self.holds(pom))
        folders = ((context.copy.root / pom).with_name("target") for pom in poms)
        return [own for folder in folders for own in sorted(folder.glob("*-reports/TEST-*.xml"))]

    def _read_errors(self, context: RunContext, exit: Exit) -> bool:
        errors: dict[tuple[str, int], str] = {}
        for path, line, text in _ERROR.findall(exit.output):
            if file := context.stacks.file(re.sub(r"^/(?=\w:)", "", path), self.folder):
                errors.setdefault((file, int(line)), f"{file}:{line}: {text}")
        if errors:
            place = context.stacks.frame(*next(iter(errors)))
            files = [file for file in context.test_files("") if not context.tally.has(file)]
            message = "\n".join(list(errors.values())[:_MOST_ERRORS])
            context.tally.add_unbuilt(files or [place.file], message, place)
        return bool(errors)

    def _stuck(self, context: RunContext, exit: Exit) -> tuple[str, ...]:
        """The file of the last class that started, unless it has ended."""
        started = list(_RUNNING.finditer(exit.output))
        if not started or "Time elapsed" in exit.output[started[-1].end() :]:
            return ()
        return tuple(context.stacks.ending_in(started[-1][1].replace(".", "/") + ".java")[:1])


def _pattern(context: RunContext, tests: Sequence[str]) -> str:
    methods: dict[str, dict[str, None]] = {}
    for test in tests:
        file, names, _ = split_id(test)
        symbol = test_symbol(context.index, test) if names else None
        if symbol and symbol.kind == "function":
            # JUnit 4 names a test with parameters `name[0]`.
            own = methods.setdefault("$".join(names[:-1]), {})
            own |= dict.fromkeys([names[-1], f"{names[-1]}[*]"])
        else:
            methods[Path(file).stem] = methods[f"{Path(file).stem}$*"] = {"": None}
    return ",".join(
        name if "" in own else f"{name}#{'+'.join(own)}" for name, own in methods.items()
    )


def _without_advice(exit: Exit) -> Exit:
    """Maven ends with the same lines of advice, whatever went wrong."""
    errors = re.findall(r"(?m)^\[(?:ERROR|FATAL)\] .*", exit.output.partition("-> [Help 1]")[0])
    return replace(exit, output="\n".join(errors) or exit.output)


def _builds(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    folders = folders_with(sources, "pom.xml")
    modules = set()
    for folder in folders:
        text = sources.data(posixpath.join(folder, "pom.xml")).decode(errors="replace")
        for name in _MODULE.findall(re.sub(r"(?s)<!--.*?-->", "", text)):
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
    workspace_marks={"pom.xml": "<modules>|<subprojects>"},
    package_name=r"(?s)(?:</parent>|\A(?!.*</parent>)).*?<artifactId>\s*([^<\s]+)",
    started_by=r"""["'`](java|mvn)["'` ]|\w\.jar\b""",
    outputs={"pom.xml": ("target",)},
    zones=lambda user: {user.home / ".m2": "quiet"},
)
