"""Finds Go's modules, runs `go test` in each, and measures with Go's coverage profiles."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Lines, file_of, function_id
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.go.events import Reader
from regreen_experts.runners.go.versions import GoVersioner
from regreen_experts.runners.recording import VARIABLE, comparisons_file
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool, Toolchain, folders_with
from regreen_experts.symbols.ids import split_id

_PROGRESS = ProgressPatterns(
    opens=rb'"Action":"run"',
    closes=rb'"Action":"(?:pass|fail|skip)","Package":"[^"]*","Test"',
    advances=rb'"Action":"(?:start|pass|fail|skip|cont)"',
)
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

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        # With a count, Go never answers from the results that it has cached.
        command = [*self.program(context.env), "test", *self.settings.test_arguments]
        command += ["-json", "-count=1", "-failfast=false"]
        command += ["-vet=off"] * (context.is_screening or context.recorded == "calls")
        if 0 < len(wanted := _pattern(_named(context, tests))) < _LONGEST_PATTERN:
            command.append(f"-run={wanted}")
        done = [test for test in context.tally.outcomes if function_id(test) in tests]
        if 0 < len(skipped := _pattern(done)) < _LONGEST_PATTERN:
            command.append(f"-skip={skipped}")
        packages = dict.fromkeys(map(self._package, tests)) or ["./..."]
        env = {VARIABLE: str(comparisons_file(context.copy))} if context.recorded else {}
        exit = context.execute([*command, *packages], self.folder, _PROGRESS, env, downloads=True)
        return Reader(context, self.folder, self._path, tests).read(exit)

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        """Each package is built once, and then a test takes milliseconds."""
        profile = context.scratch("cover.out")
        programs: dict[str, str] = {}
        for test in tests:
            if (package := self._package(test)) not in programs:
                programs[package] = self._instrumented(context, package, len(programs))
            if not programs[package]:
                continue
            profile.unlink(missing_ok=True)
            options = [f"-test.run={_pattern([test])}", f"-test.coverprofile={profile}"]
            options.append(f"-test.timeout={context.limits.testing:.0f}s")
            context.execute([programs[package], *options], self.own(package), ProgressPatterns())
            # A test that panics leaves none.
            if profile.exists():
                yield test, self._lines(profile.read_text("utf-8"))

    def _instrumented(self, context: RunContext, package: str, number: int) -> str:
        program = context.scratch(f"cover-{number}.exe")
        program.unlink(missing_ok=True)
        options = ["-c", "-vet=off", "-coverpkg=./...", f"-o={program}", package]
        command = [*self.program(context.env), "test", *self.settings.test_arguments, *options]
        context.execute(command, self.folder, ProgressPatterns(), downloads=True)
        return str(program) if program.exists() else ""

    def _lines(self, profile: str) -> Lines:
        lines: Lines = defaultdict(set)
        for imported, first, last in _BLOCK.findall(profile):
            lines[self._path(imported)].update(range(int(first), int(last) + 1))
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
    zones=_zones,
)
