"""A JavaScript package as a `Tool`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from regreen_experts.evidence.results import Lines, Run, file_of
from regreen_experts.runners.javascript.around import Around
from regreen_experts.runners.javascript.imports import Imports
from regreen_experts.runners.javascript.plan import Plan
from regreen_experts.runners.javascript.script_run import ScriptRunner
from regreen_experts.runners.javascript.suites.suite import HostedSuite, Suite
from regreen_experts.runners.javascript.versions import JavaScriptVersioner
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.build_copy import packages_state
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool
from regreen_experts.symbols import SymbolIndex, family_of

_FOCUS = re.compile(r"(?m)^\s*((it|test|describe|suite)(\.\w+)*\.only|fit|fdescribe)\s*[(.`]")


class ScriptTool(Tool):
    family = "javascript"
    is_parallel = True
    measures_files = True

    def __init__(self, plan: Plan, settings: RunnerSettings) -> None:
        super().__init__(plan.manifest.sources, plan.manifest.folder, settings)
        self.plan = plan
        self._script = ScriptRunner(plan)
        self.suites = self._script.suites
        self.kind, self.title = self.suites[0].kind, self.suites[0].title
        self.runs_for_others = any(step.home != self.folder for step in plan.steps)
        self._all = [suite for own in (plan, *plan.members) for suite in own.suites.values()]
        self.has_runtime_guard = all(s.runtime == "node" for s in (*self._all, *plan.spares))

    def program(self, env: Mapping[str, str]) -> list[str]:
        programs = [self._program_of(suite, env) for suite in self.suites]
        return programs[0]

    def _program_of(self, suite: Suite, env: Mapping[str, str]) -> list[str]:
        own = self.plan.manifest.program(suite.runtime) if suite.runtime != "node" else None
        title = {"node": "Node.js"}.get(suite.runtime, suite.runtime.title())
        runtime = str(own or self.installed(suite.runtime, env, f"Install {title}"))
        entry = None if self.plan.is_aside or self.settings.prefix else suite.entry()
        return [runtime, *([str(entry)] if entry else [])]

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        if tests:
            return self._script.run(context, tests).interruption
        return None if self.plan.is_aside else self._script.run_all(context).interruption

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        own = [test for test in tests if family_of(file_of(test))]
        if own:
            Around(self.plan, context).prepare(own)
        for test in own:
            suite = self._script.suite_of(file_of(test)) or self.suites[0]
            if (lines := suite.covered(context, self._script.selector(test))) is None:
                return
            yield test, lines

    def may_run_unseen(self, file: str) -> bool:
        is_built = any(built.is_source(file) for built in self.plan.built)
        return is_built or not self.holds(file) or any(own.runs_output for own in self.suites)

    def versioner(self) -> JavaScriptVersioner | None:
        return JavaScriptVersioner() if self.has_runtime_guard else None

    def affected(
        self, index: SymbolIndex, files: Collection[str], tests: Sequence[str]
    ) -> list[str]:
        imports, own = Imports(index), filter(self._script.suite_of, tests)
        return [test for test in own if not imports.reach([test]).isdisjoint(files)]

    def installed_state(self) -> object:
        return packages_state(self.sources.root / self.folder)

    def gaps(self, run: Run) -> tuple[str, ...]:
        is_mute = any(suite.is_mute for suite in self._all)
        ran = {file_of(test) for test, end in run.outcomes.items() if end == "skipped" or is_mute}
        readable = (f for f in sorted(ran) if family_of(f) and self.sources.exists(f))
        files = (file for file in readable if _FOCUS.search(self.sources.read(file)))
        focused = (f"`.only` in {file} kept other tests from running." for file in files)
        return (*run.gaps, *focused)


class HostedTool(ScriptTool):
    """A script with one runner, whose process can be kept between edits."""

    @staticmethod
    def fits(plan: Plan) -> bool:
        suite, *others = plan.suites.values()
        return isinstance(suite, HostedSuite) and not (others or suite.is_wrapped or plan.preparing)

    @property
    def suite(self) -> HostedSuite:
        suite = self.suites[0]
        assert isinstance(suite, HostedSuite)
        return suite
