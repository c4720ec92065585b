"""Runs Vitest, Jest or `node --test`, in each package whose `package.json` names one."""

import glob
import json
import os
import posixpath
import re
import shutil
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Lines, Run, file_of
from regreen_experts.runners.javascript.coverage import istanbul_lines, v8_lines
from regreen_experts.runners.javascript.events import PROGRESS, read_events
from regreen_experts.runners.javascript.imports import Imports
from regreen_experts.runners.javascript.package import Script, script_of, without_selection
from regreen_experts.runners.javascript.versions import JavaScriptVersioner
from regreen_experts.runners.recording import VARIABLE, comparisons_file
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.build_copy import packages_state
from regreen_experts.runners.tools.run_context import Exit, RunContext
from regreen_experts.runners.tools.tool import (
    NOT_A_PACKAGE,
    Interruption,
    Tool,
    Toolchain,
    folders_above,
    folders_with,
    is_test_file,
)
from regreen_experts.runners.trees import remove, writing_in
from regreen_experts.symbols import SymbolIndex, family_of
from regreen_experts.symbols.ids import split_id, test_symbol, title_pattern

_REPORTERS = Path(__file__).with_name("reporters")
_HOSTS = Path(__file__).with_name("hosts")
_LENT = Path("node_modules", "regreen")
_FOCUS = re.compile(r"(?m)^\s*((it|test|describe|suite)(\.\w+)*\.only|fit|fdescribe)\s*[(.`]")
_LONGEST_PATTERN = 8000


class _NodeTool(Tool):
    family = "javascript"
    is_parallel = True
    measures_files = True
    has_runtime_guard = True
    action: tuple[str, ...] = ()
    writing: tuple[str, ...] = ()
    """The options with which it writes snapshots."""

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings, script: Script):
        super().__init__(sources, folder, settings)
        self.script = script

    @abstractmethod
    def _arguments(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None
    ) -> list[str]:
        """What follows the options of the project's own."""

    def program(self, env: Mapping[str, str]) -> list[str]:
        node = [self.installed("node", env, "Install Node.js"), *self.script.node_options]
        return node if self.kind == "node" else [*node, self._entry()]

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        return read_events(context, self.folder, self._execute(context, tests))

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        folder = context.scratch("coverage")
        for test in tests:
            shutil.rmtree(folder, ignore_errors=True)
            self._execute(context, [test], folder)
            yield test, self._measured(context, folder)

    def versioner(self) -> JavaScriptVersioner:
        return JavaScriptVersioner()

    def affected(
        self, index: SymbolIndex, files: Collection[str], tests: Sequence[str]
    ) -> list[str]:
        imports = Imports(index)
        return [test for test in tests if not imports.reach([test]).isdisjoint(files)]

    def installed_state(self) -> object:
        return packages_state(self.sources.root / self.folder)

    def gaps(self, run: Run) -> tuple[str, ...]:
        skipping = {file_of(test) for test, outcome in run.outcomes.items() if outcome == "skipped"}
        readable = (f for f in sorted(skipping) if family_of(f) and self.sources.exists(f))
        files = (file for file in readable if _FOCUS.search(self.sources.read(file)))
        return tuple(f"`.only` in {file} kept its other tests from running." for file in files)

    def _measured(self, context: RunContext, folder: Path) -> Lines:
        return istanbul_lines(context, folder)

    def _variables(self, coverage: Path | None) -> dict[str, str]:
        return {}

    def _execute(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> Exit:
        options = [*self._options(context, coverage), *self._arguments(context, tests, coverage)]
        command = [*self.program(context.env), *self.action, *options]
        return context.execute(command, self.folder, PROGRESS, self._env(context, coverage))

    def _options(self, context: RunContext, coverage: Path | None = None) -> list[str]:
        """The project's own."""
        options = [*self.script.options, *without_selection(self.settings.test_arguments)]
        if context.is_screening or context.recorded or coverage:
            options = [option for option in options if not option.startswith("--typecheck")]
        if context.recorded == "snapshots":
            options += self.writing
        return options

    def _env(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        folders = (context.copy.root / self.folder, context.copy.root)
        programs = (str(own / "node_modules" / ".bin") for own in folders)
        path = os.pathsep.join([*programs, context.env.get("PATH", "")])
        env = {"PATH": path, **self.script.variables, **self._variables(coverage)}
        if context.recorded:
            env[VARIABLE] = str(comparisons_file(context.copy))
        if context.recorded == "calls":
            options = env.get("NODE_OPTIONS", context.env.get("NODE_OPTIONS", ""))
            helper = json.dumps(str(_HOSTS / "calls.cjs"), ensure_ascii=False)
            env["NODE_OPTIONS"] = f"{options} --require {helper}"
        return env

    def _paths(self, context: RunContext, tests: Sequence[str]) -> list[str]:
        return [str(context.copy.root / file) for file in dict.fromkeys(map(file_of, tests))]

    def _package(self, name: str) -> Path | None:
        start = self.sources.root / self.folder
        places = (folder / "node_modules" / name for folder in (start, *start.parents))
        return next((place for place in places if (place / "package.json").is_file()), None)

    def _entry(self) -> str:
        if (package := self._package(self.kind)) is None:
            raise RegreenError(
                f"The tests{self.where} need {self.title}, which is in no node_modules folder."
                " Install the project's packages, for example with `npm install`."
            )
        programs = msgspec.json.decode((package / "package.json").read_bytes())["bin"]
        return str(package / (programs if isinstance(programs, str) else programs[self.kind]))


def _full_names(context: RunContext, tests: Sequence[str]) -> list[str]:
    """The option that takes only these tests, if one is needed."""
    names = []
    for test in tests:
        _, titles, case = split_id(test)
        symbol = test_symbol(context.index, test)
        pattern = title_pattern(case) if case else " ".join(map(title_pattern, titles))
        names.append(pattern + ("$" if symbol and symbol.is_test else "( |$)") if titles else "")
    pattern = "|".join(dict.fromkeys(names))
    is_narrow = all(names) and 0 < len(pattern) < _LONGEST_PATTERN
    return [f"--testNamePattern=^ ?(?:{pattern})"] * is_narrow


class HostedTool(_NodeTool):
    """A runner whose process can be kept between edits."""

    def host(self, context: RunContext) -> tuple[list[str], dict[str, str]]:
        """The command and the variables of that process."""
        options = [*self.action, *self._options(context), *self._arguments(context, (), None)]
        return self._hosted(self.program(context.env), options), self._env(context)

    @abstractmethod
    def _hosted(self, program: list[str], options: list[str]) -> list[str]:
        """From the command of a cold run."""


class Vitest(HostedTool):
    kind = "vitest"
    title = "Vitest"
    action = ("run",)
    writing = ("--update",)

    def _variables(self, coverage: Path | None) -> dict[str, str]:
        # With it, a snapshot that is missing is not written.
        return {"CI": "true"}

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        return super().covered(context, tests if self._provider() else ())

    def _hosted(self, program: list[str], options: list[str]) -> list[str]:
        cold, kept = (os.path.join(_LENT, own.name, "vitest.mjs") for own in (_REPORTERS, _HOSTS))
        return [*program, *(option.replace(cold, kept) for option in options)]

    def _reporter(self, context: RunContext) -> Path:
        """Some versions of Vite load no file from outside the project, unless it is a package's."""
        folder = context.scratch("reporter") / _LENT
        with writing_in(context.copy.folder):
            remove(context.scratch("reporter"))
            for own in (_REPORTERS, _HOSTS):
                shutil.copytree(own, folder / own.name, copy_function=shutil.copyfile)
        return folder / _REPORTERS.name / "vitest.mjs"

    def _provider(self) -> str:
        return next((n for n in ("v8", "istanbul") if self._package(f"@vitest/coverage-{n}")), "")

    def _arguments(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None
    ) -> list[str]:
        options = [f"--reporter={self._reporter(context)}", "--passWithNoTests", "--allowOnly"]
        options += ["--bail=0", f"--coverage.enabled={'true' if coverage else 'false'}"]
        # The configuration file may choose among the tests too.
        options += ["--no-changed", "--shard=1/1"]
        if coverage:
            options += [f"--coverage.provider={self._provider()}", "--coverage.reporter=json"]
            options += [f"--coverage.reportsDirectory={coverage}", "--coverage.reportOnFailure"]
        paths = self._paths(context, tests) or self.script.paths
        return [*options, *_full_names(context, tests), *paths]


class Jest(HostedTool):
    kind = "jest"
    title = "Jest"
    writing = ("--updateSnapshot",)

    def _hosted(self, program: list[str], options: list[str]) -> list[str]:
        return [*program[:-1], str(_HOSTS / "jest.cjs"), program[-1], *options]

    def _arguments(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None
    ) -> list[str]:
        options = [f"--reporters={_REPORTERS / 'jest.cjs'}", "--coverageReporters=json"]
        options.append("--ci=false" if context.recorded == "snapshots" else "--ci")
        options += [f"--coverage={'true' if coverage else 'false'}", "--bail=0", "--watchman=false"]
        options.append("--all")
        options += [f"--coverageDirectory={coverage}"] * bool(coverage)
        options.append(f"--cacheDirectory={context.scratch('jest')}")
        options += ["--passWithNoTests", "--forceExit"]
        paths = ["--runTestsByPath", *self._paths(context, tests)] if tests else self.script.paths
        return [*options, *_full_names(context, tests), *paths]


class NodeTest(_NodeTool):
    kind = "node"
    title = "`node --test`"

    def _variables(self, coverage: Path | None) -> dict[str, str]:
        return {"NODE_V8_COVERAGE": str(coverage)} if coverage else {}

    def _measured(self, context: RunContext, folder: Path) -> Lines:
        return v8_lines(context, folder)

    def _arguments(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None
    ) -> list[str]:
        options = ["--test", f"--test-reporter={(_REPORTERS / 'node.mjs').as_uri()}"]
        symbols = [test_symbol(context.index, test) for test in tests]
        # Node 20 matches one title, and reaches a subtest only through the test around it.
        names = dict.fromkeys(title_pattern(s.short_name) for s in symbols if s and s.is_test)
        if all(s and s.is_test for s in symbols) and 0 < sum(map(len, names)) < _LONGEST_PATTERN:
            options.append(f"--test-name-pattern=^(?:{'|'.join(names)})$")
        files = dict.fromkeys(map(file_of, tests))
        paths = [posixpath.relpath(file, self.folder or ".") for file in files]
        return [*options, *(f"./{path}" for path in paths), *(() if tests else self._all(context))]

    def _all(self, context: RunContext) -> Iterator[str]:
        """The script's paths, with their patterns expanded as a shell would."""
        for path in self.script.paths:
            found = glob.glob(path, root_dir=context.copy.root / self.folder, recursive=True)
            yield from sorted(own for own in found if "node_modules" not in own) or [path]


TOOLS: dict[str, type[_NodeTool]] = {tool.kind: tool for tool in (Vitest, Jest, NodeTest)}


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
    workspace_marks={"package.json": '"workspaces"', "pnpm-workspace.yaml": "", "lerna.json": ""},
    package_name=r'"name"\s*:\s*"([^"]+)',
    settings_files=("tsconfig",),
    started_by=r"""["'`/](node|npm|npx|pnpm|yarn)["'` ]|\w\.[cm]?[jt]s["'`]""",
    files_with_paths=("package.json",),
    variables_with_paths=("NODE_PATH", "NODE_OPTIONS"),
    zones=lambda user: {user.named("npm_config_cache", user.home / ".npm"): "quiet"},
)
