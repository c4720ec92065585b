"""Finds Go's modules, runs `go test` in each, and measures with Go's coverage profiles."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Lines, file_of, function_id, is_within
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.go.events import Build, Reader
from regreen_experts.runners.go.tags import missing_tags, tags_on
from regreen_experts.runners.go.versions import GoVersioner
from regreen_experts.runners.go.workspace import folders_beyond, is_outside_its_workspace
from regreen_experts.runners.recording import VARIABLE, comparisons_file
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import (
    Interruption,
    Tool,
    Toolchain,
    folders_with,
    is_test_file,
)
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import split_id
from regreen_experts.symbols.name_rules import files_of, neighbours

_PROGRESS = ProgressPatterns(
    opens=rb'"Action":"run"',
    closes=rb'"Action":"(?:pass|fail|skip)","Package":"[^"]*","Test"',
    advances=rb'"Action":"(?:start|pass|fail|skip|cont)"',
)
_SILENT = ProgressPatterns()
_BLOCK = re.compile(r"(?m)^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]\d*$")
_MOST_CASES = 30
_LONGEST_PATTERN = 20_000


class GoTest(Tool):
    kind = "go"
    title = "`go test`"
    family = "go"
    is_parallel = True
    version_flag = "version"

    def program(self, env: Mapping[str, str]) -> list[str]:
        return [self.installed("go", env, "Install Go")]

    @cached_property
    def _module(self) -> str:
        text = self.sources.data(self.own("go.mod")).decode(errors="replace")
        found = re.search(r'(?m)^\W*module\s+\(?\s*"?([^\s"]+)', text)
        return found[1] if found else ""

    def _path(self, imported: str) -> str:
        return self.own("." + imported.removeprefix(self._module))

    def versioner(self) -> GoVersioner:
        return GoVersioner(self.folder, self._module)

    def part_of(self, file: str) -> str:
        return posixpath.dirname(file)

    def _package(self, test: str) -> str:
        return "./" + posixpath.relpath(posixpath.dirname(file_of(test)) or ".", self.folder or ".")

    @cached_property
    def _tags(self) -> list[str]:
        return tags_on(self.settings.test_arguments, self.environment())

    def _missing_tags(self, index: SymbolIndex, test: str) -> tuple[str, ...]:
        return missing_tags(index.read(file_of(test)), self._tags)

    def left_out(self, index: SymbolIndex, file: str) -> list[Symbol]:
        if not (is_test_file(file) and self._missing_tags(index, file)):
            return []
        return index.outline(file).tests

    def may_use(self, index: SymbolIndex, test_file: str, files: Collection[str]) -> bool:
        """A test is built from its folder, and from what that imports."""
        seen = set(waiting := [*neighbours(index.sources, test_file, "")])
        while waiting and seen.isdisjoint(files):
            file = waiting.pop()
            modules = {own.module for own in index.outline(file).imports}
            used = {own for module in modules for own in files_of(index.sources, file, module)}
            waiting += (more := set(filterfalse(is_test_file, used)) - seen)
            seen |= more
        return not seen.isdisjoint(files)

    def _command(self, context: RunContext, more_tags: Sequence[str], *options: str) -> list[str]:
        """What follows the user's `-args` is for the tests, and so comes last."""
        own = list(self.settings.test_arguments)
        split = next((at for at, word in enumerate(own) if word in ("-args", "--args")), len(own))
        tags = self._tag_option(more_tags)
        return [*self.program(context.env), "test", *own[:split], *tags, *options, *own[split:]]

    def _tag_option(self, more: Sequence[str]) -> list[str]:
        return [f"-tags={','.join(tags)}"] if (tags := [*self._tags, *more]) else []

    def _execute(
        self, context: RunContext, command: list[str], progress: ProgressPatterns = _SILENT
    ) -> Exit:
        env = {VARIABLE: str(comparisons_file(context.copy))} if context.recorded else {}
        if not context.env.get("GOWORK") and is_outside_its_workspace(self.sources, self.folder):
            env["GOWORK"] = "off"
        return context.execute(command, self.folder, progress, env, downloads=True)

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        """Tests that need no more tags are built as in a run of them all."""
        by_tags = defaultdict(list)
        for test in tests:
            by_tags[self._missing_tags(context.index, test)].append(test)
        for tags, own in by_tags.items() or [((), [])]:
            if interruption := self._run_with(context, tags, own):
                return interruption
        return None

    def _run_with(
        self, context: RunContext, tags: Sequence[str], tests: Sequence[str]
    ) -> Interruption | None:
        # With a count, Go never answers from the results that it has cached.
        options = ["-json", "-count=1", "-failfast=false"]
        options += ["-vet=off"] * (context.is_screening or context.recorded == "calls")
        if 0 < len(wanted := _pattern(_named(context, tests))) < _LONGEST_PATTERN:
            options.append(f"-run={wanted}")
        done = [test for test in context.tally.outcomes if function_id(test) in tests]
        if 0 < len(skipped := _pattern(done)) < _LONGEST_PATTERN:
            options.append(f"-skip={skipped}")
        packages = dict.fromkeys(map(self._package, tests)) or ["./..."]
        exit = self._execute(context, self._command(context, tags, *options, *packages), _PROGRESS)
        built = Build(self.folder, self._path, (*self._tags, *tags), has_more_tags=bool(tags))
        return Reader(context, built, tests).read(exit)

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        """Each package is built once, and then a test takes milliseconds."""
        profile = context.scratch("cover.out")
        programs: dict[tuple[str, tuple[str, ...]], str] = {}
        modules = self._own_modules(context) if tests else {}
        for test in tests:
            build = package, tags = self._package(test), self._missing_tags(context.index, test)
            if build not in programs:
                program = context.scratch(f"cover-{len(programs)}.exe")
                program.unlink(missing_ok=True)
                measured = ",".join(f"{module}/..." for module in modules)
                options = ["-c", "-vet=off", f"-coverpkg={measured}", f"-o={program}", package]
                self._execute(context, self._command(context, tags, *options))
                programs[build] = str(program) if program.exists() else ""
            if not programs[build]:
                continue
            profile.unlink(missing_ok=True)
            options = [f"-test.run={_pattern([test])}", f"-test.coverprofile={profile}"]
            options.append(f"-test.timeout={context.limits.testing:.0f}s")
            context.execute([programs[build], *options], self.own(package), _SILENT)
            # A test that panics leaves none.
            if profile.exists():
                yield test, _lines(profile.read_text("utf-8"), modules)

    def _own_modules(self, context: RunContext) -> dict[str, str]:
        """By its name, the folder of each module that the tests take from the project."""
        modules = {self._module: self.folder}
        if context.stacks.ending_in("go.mod")[1:]:
            options = ["-e", "-deps", "-test", "-f={{with .Module}}{{.Path}} {{.Dir}}{{end}}"]
            command = [*self.program(context.env), "list", *self._tag_option(()), *options, "./..."]
            for line in set(self._execute(context, command).output.split("\n")):
                name, _, folder = line.partition(" ")
                if folder and (manifest := context.stacks.file(f"{folder}/go.mod")):
                    modules[name] = posixpath.dirname(manifest)
        return modules


def _lines(profile: str, modules: Mapping[str, str]) -> Lines:
    lines: Lines = defaultdict(set)
    for imported, first, last in _BLOCK.findall(profile):
        if name := max((own for own in modules if is_within(imported, own)), key=len, default=""):
            file = posixpath.join(modules[name], imported.removeprefix(f"{name}/"))
            lines[file].update(range(int(first), int(last) + 1))
    return dict(lines)


def _named(context: RunContext, tests: Sequence[str]) -> Iterator[str]:
    for test in tests:
        if test == file_of(test):
            symbols = context.index.outline(test).symbols
            yield from (f"{test}::{symbol.name}" for symbol in symbols if symbol.is_test)
        else:
            yield test if len(tests) <= _MOST_CASES else function_id(test)


def _pattern(tests: Iterable[str]) -> str:
    """Go splits it at each `|`, and then matches a level of subtests between each `/`."""
    paths = ((*names, *case.split("/") * bool(case)) for _, names, case in map(split_id, tests))
    return "|".join(dict.fromkeys("/".join(map(_whole, path)) for path in paths))


def _whole(name: str) -> str:
    return "^" + re.sub(r"[\\.+*?()|[\]{}^$]", r"\\\g<0>", name) + "$"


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
    workspace_marks={"go.work": ""},
    package_name=r'(?m)^\W*module\s+"?([^\s"]+)',
    started_by=r"""["'`]go(["'`],| run| build)""",
    files_with_paths=("go.mod", "go.work"),
    variables_with_paths=("GOWORK",),
    beyond=folders_beyond,
    zones=_zones,
)
