"""Finds Gradle's builds, and runs their tests."""

import json
import os
import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec.structs import replace

from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.gradle.events import add_results, events_in
from regreen_experts.runners.groups import kill
from regreen_experts.runners.junit.jvm import JVM, JvmTool, is_single_method
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool, folders_above, folders_with
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import split_id

_BUILD_FILES = ("build.gradle", "build.gradle.kts")
_SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
_PROGRESS = ProgressPatterns(
    opens=rb'^regreen:\{"event":"start"',
    closes=rb'^regreen:\{"event":"end"',
    advances=rb"^> Task |^Download",
)
# A daemon would run candidates unconfined, and a cache or a scan could publish them.
_OPTIONS = (
    *("--no-daemon", "--no-build-cache", "--no-scan", "--continue", "--console=plain"),
    *("-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false"),
    *("-Dorg.gradle.unsafe.isolated-projects=false", "-Dorg.gradle.configureondemand=false"),
    *("-Dorg.gradle.vfs.watch=false", "-Pkotlin.compiler.execution.strategy=in-process"),
)
_OVERRULED = re.compile(
    r"--(no-)?(daemon|build-cache|scan|continue|configuration-cache|console=.*|fail-fast)"
    r"|-t|--continuous"
)
_ERROR = re.compile(
    r"(?m)^(?:e: )?(\S.*?\.(?:java|kt|groovy)): ?\(?(\d+)"
    r"(?:: (?:error|Fehler|错误|エラー): |(?<=\d)(?::\d+|, \d+\):) )(.*(?:\n[ \t].*)*)"
)
_SOURCE_SET = re.compile(r"(?:^|/)src/(?!test/|main/)(\w+)/(?:java|groovy|kotlin)/")
_MARK = "REGREEN_GRADLE"
_STOPPING_SECONDS = 3


class Gradle(JvmTool):
    kind = "gradle"
    title = "Gradle"

    def program(self, env: Mapping[str, str]) -> list[str]:
        """An included build uses the wrapper of the build around it."""
        for folder in (Path(self.folder), *Path(self.folder).parents):
            wrapper = self.sources.root / folder / ("gradlew.bat" if os.name == "nt" else "gradlew")
            if (
                wrapper.is_file()
                and (wrapper.parent / "gradle/wrapper/gradle-wrapper.jar").exists()
            ):
                return [*["sh"] * (not os.access(wrapper, os.X_OK)), str(wrapper)]
        return [self.installed("gradle", env, "Install Gradle and a JDK")]

    def part_of(self, file: str) -> str:
        """A project needs no build file of its own, but nearly always has a `src`."""
        folders = [self.nearest(name, file) for name in _BUILD_FILES]
        return max(*folders, f"/{file}".partition("/src/")[0][1:] * ("/src/" in file), key=len)

    def left_out(self, index: SymbolIndex, file: str) -> list[Symbol]:
        """Those of another source set, such as `integrationTest`, unless `test_args` run it."""
        tasks = {word.rpartition(":")[2] for word in self.settings.test_arguments}
        if (found := _SOURCE_SET.search(file)) and found[1] not in tasks:
            return index.outline(file).tests
        return []

    def _build(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        script = context.scratch("init.gradle")
        chosen = json.dumps(self._patterns(context, tests))
        for path in (script, script.with_name("chosen.json")):
            path.unlink(missing_ok=True)
        shutil.copyfile(Path(__file__).with_name(script.name), script)
        script.with_name("chosen.json").write_text(chosen, "utf-8")
        command = [*self.program(context.env), *_OPTIONS, "--init-script", str(script)]
        command += ["regreenChosen" if tests else "test", *self._arguments(is_whole=not tests)]
        try:
            env = {_MARK: str(script)}
            exit = context.execute(command, self.folder, _PROGRESS, env, downloads=True)
        finally:
            _end_daemon(str(script))
        return self._read(context, tests, exit)

    def _arguments(self, *, is_whole: bool) -> Iterator[str]:
        words = iter(self.settings.test_arguments)
        for word in words:
            if word == "--console" or (word == "--tests" and not is_whole):
                next(words, "")
            elif not _OVERRULED.fullmatch(word) and (is_whole or not word.startswith("--tests=")):
                yield word

    def _patterns(self, context: RunContext, tests: Sequence[str]) -> dict[str, list[str]]:
        """By each file's path in the build. A class that has no file stands under the empty one."""
        patterns: dict[str, list[str]] = defaultdict(list)
        for test in tests:
            file, names, _ = split_id(test)
            if not context.index.sources.exists(file):
                patterns[""].append(file)
                continue
            own = patterns[posixpath.relpath(file, self.folder or ".")]
            text = context.index.sources.data(file).decode(errors="replace")
            found = re.search(r"(?m)^\W*package\s+([\w.]+)", text)
            package = f"{found[1]}." if found else ""
            if is_single_method(context.index, test):
                method = f"{package}{'$'.join(names[:-1])}.{names[-1]}"
                own += [method, f"{method}[*]"]
            else:
                tops = {each.path[0] for each in context.index.outline(file).symbols}
                classes = names[:1] or {Path(file).stem, *tops}
                own += (f"{package}{name}{end}" for name in classes for end in ("", "$*"))
        return patterns

    def _read(self, context: RunContext, tests: Sequence[str], exit: Exit) -> Interruption | None:
        by_folder = defaultdict(list)
        for event in events_in(exit.output):
            by_folder[self.own(event.folder).removesuffix(".")].append(event)
        stuck = []
        for folder, events in by_folder.items():
            stuck += add_results(context, folder, events, exit.output)
            self._learn(context, ((folder, own.text) for own in events if own.event == "task"))
        if exit.ending == "exited" and not exit.status:
            return None
        said = re.sub(r"(?m)^(regreen:\{|w: ).*\n", "", exit.output)
        is_unbuilt = exit.ending == "exited" and re.search("Compilation (failed|error)", said)
        if is_unbuilt and self._add_errors(context, tests, _ERROR.findall(said)) and not stuck:
            return None
        causes = re.findall(r"(?s)\* (?:Where|What went wrong):\n(.*?)(?=\n\* |\Z)", said)
        return Interruption(replace(exit, output="".join(causes) or said), tuple(stuck))


def _end_daemon(mark: str) -> None:
    """Gradle's daemon for one build leaves our group of processes, with all that it starts."""
    marked = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(_MARK) == mark:
                marked.append(process)
    kill(psutil.wait_procs(marked, _STOPPING_SECONDS)[1])


def _builds(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    tops = {folder for name in _SETTINGS_FILES for folder in folders_with(sources, name)}
    scripts = {folder for name in _BUILD_FILES for folder in folders_with(sources, name)}
    for folder in sorted(tops | scripts):
        is_project = folder not in tops and folder and folders_above(folder, tops)
        is_mavens = not settings.kind and sources.exists(posixpath.join(folder, "pom.xml"))
        if not (is_project or is_mavens):
            yield Gradle(sources, folder, settings)


def _build_folders(sources: Sources) -> set[str]:
    """The root's script may set up a project that has none."""
    tops = {folder for name in _SETTINGS_FILES for folder in folders_with(sources, name)}
    found = (re.match(r"(.+?)/src/(?:main|test)/", file) for file in sources.files if tops)
    projects = {own[1] for own in found if own}
    return {f"{project}/build" for project in projects if folders_above(project, tops)}


def _zones(user: UserFolders) -> Zones:
    """Java takes the home folder from the account, which in a container is often not HOME."""
    usual = {user.home, Path(os.path.expanduser(f"~{psutil.Process().username()}"))}
    homes = (user.named("GRADLE_USER_HOME", own / ".gradle") for own in usual if own.is_absolute())
    names = ("caches", "daemon", "native", "notifications", "workers", "wrapper", "jdks", ".tmp")
    return {home / name: "own" for home in homes for name in names}


GRADLE = replace(
    JVM,
    kinds=(Gradle.kind,),
    find=_builds,
    manifest=_BUILD_FILES[0],
    more_manifests=_BUILD_FILES[1:],
    workspace_marks=dict.fromkeys(_SETTINGS_FILES, ""),
    outputs=dict.fromkeys((*_BUILD_FILES, *_SETTINGS_FILES), ("build", ".gradle", ".kotlin")),
    more_outputs=_build_folders,
    zones=_zones,
)
