"""Runs a package's tests as its test script does: each of its steps, in a copy."""

import posixpath
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from regreen_experts.core.words import listed
from regreen_experts.evidence.results import Lines, Run, file_of
from regreen_experts.runners.javascript.built import Built, own_outputs
from regreen_experts.runners.javascript.events import Heard
from regreen_experts.runners.javascript.imports import Imports
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.steps import Ended, failure_of, run_step
from regreen_experts.runners.javascript.suites.suite import HostedSuite, Suite
from regreen_experts.runners.javascript.versions import JavaScriptVersioner
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.build_copy import packages_state
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool
from regreen_experts.symbols import SymbolIndex, family_of
from regreen_experts.symbols.ids import join_id

_MOST_CHECK_SECONDS = 120
"""After this long, a run starts no more of the steps that only check."""
_FOCUS = re.compile(r"(?m)^\s*((it|test|describe|suite)(\.\w+)*\.only|fit|fdescribe)\s*[(.`]")


class Plan(Struct, frozen=True):
    """How a package is tested."""

    manifest: Manifest
    steps: Sequence[Step]
    """Those of its test script."""
    suites: Mapping[Step, Suite]
    members: Sequence[Suite] = ()
    """Those of the packages below, for tests that the script turns out not to run."""
    spares: Sequence[Suite] = ()
    """Those of other scripts, for a test that the user names."""
    built: Sequence[Built] = ()
    """The packages that its tests may import through their builds."""
    builds_members: bool = False
    """Whether the workspace's script builds those before it runs tests."""
    is_aside: bool = False
    """Whether the workspace around it leaves it out, so that its tests run only when named."""


class ScriptTool(Tool):
    family = "javascript"
    is_parallel = True
    measures_files = True

    def __init__(self, plan: Plan, settings: RunnerSettings) -> None:
        super().__init__(plan.manifest.sources, plan.manifest.folder, settings)
        self.plan = plan
        self.suites = list(plan.suites.values())
        self.kind, self.title = self.suites[0].kind, self.suites[0].title
        every = (*self.suites, *plan.members, *plan.spares)
        self.has_runtime_guard = all(suite.runtime == "node" for suite in every)
        self._homes: dict[str, list[Suite]] = {}
        """The suites that a run of all tests has shown to run each file."""
        self._unmatched: set[str] = set()
        """The files whose tests a pattern for their names has missed."""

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
        steps = [test for test in tests if file_of(test) == self.plan.manifest.file]
        if self.plan.is_aside:
            return self._run_named(context, tests).interruption if tests else None
        if tests and not steps:
            return self._run_named(context, tests).interruption
        return self._run_script(context, steps, [test for test in tests if test not in steps])

    def _run_script(
        self, context: RunContext, steps: Sequence[str], tests: Sequence[str]
    ) -> Interruption | None:
        """All of it, or else these steps and these tests."""
        self._build(context, is_named=bool(steps))
        heard: list[Heard] = []
        for step in self.plan.steps:
            is_named = self._is_among(step, steps)
            if (suite := self.plan.suites.get(step)) and (is_named or not steps):
                heard.append(self._run_suite(context, suite, is_named=is_named))
            elif step in self._preparing:
                self._note(context, step.text, run_step(context, step), is_named=is_named)
        if tests:
            heard.append(self._run_named(context, tests, is_prepared=True))
        for suite in () if steps else self.plan.members:
            ran = (file for own in heard for file in own.files)
            if not any(file.startswith(f"{suite.step.manifest.folder}/") for file in ran):
                heard.append(self._run_suite(context, suite, is_named=False))
        self._check(context, steps)
        return Heard.of(heard).interruption

    def _run_suite(self, context: RunContext, suite: Suite, *, is_named: bool) -> Heard:
        heard = suite.run(context, ())
        for file in heard.files:
            self._homes[file] = list(dict.fromkeys([*self._homes.get(file, ()), suite]))
        stopped = heard.interruption
        is_one = not (self.suites[1:] or self.plan.members)
        if stopped and not (heard.files or stopped.stuck or is_one):
            failure = failure_of(context, suite.step, stopped.exit)
            self._note(context, suite.step.text, Ended(failure), is_named=is_named)
            return Heard(frozenset())
        self._note(context, suite.step.text, Ended(), is_named=is_named)
        return heard

    def _check(self, context: RunContext, named: Sequence[str]) -> None:
        """The steps that no test depends on. They come last, since a linter may rewrite files."""
        is_due = context.index.sources.is_altered or not (
            context.tally.has_failures or context.job.is_background
        )
        ends = time.monotonic() + _MOST_CHECK_SECONDS
        for step in self.plan.steps:
            if step.runner or step.role == "idle" or step in self._preparing:
                continue
            is_named = self._is_among(step, named)
            is_wanted = step.role == "unrun" or (is_due and self._may_notice(context, step))
            if is_named or (is_wanted and not named):
                is_late = time.monotonic() > ends
                ended = Ended(why_not="the others took too long") if is_late else None
                self._note(context, step.text, ended or run_step(context, step), is_named=is_named)

    def _may_notice(self, context: RunContext, step: Step) -> bool:
        """A member's own check is run again only if the patch is in it or in what it needs."""
        own = step.manifest
        if not context.patch.changes or own.folder == step.home:
            return True
        homes = (self.nearest("package.json", change.file) for change in context.patch.changes)
        changed = (Manifest(self.sources, posixpath.join(home, "package.json")) for home in homes)
        return any(each.folder == own.folder or each.name in own.needs for each in changed)

    def _is_among(self, step: Step, named: Sequence[str]) -> bool:
        return any(own in (self.plan.manifest.file, self._id(step.text)) for own in named)

    def _id(self, text: str) -> str:
        return join_id(self.plan.manifest.file, [text])

    def _note(self, context: RunContext, text: str, ended: Ended, *, is_named: bool) -> None:
        """A step counts as a test only if it fails, or if it was asked for."""
        if ended.why_not:
            gap = f"The step `{text}` of the test script{self.where} did not run: {ended.why_not}."
            context.tally.gaps.append(gap)
        elif ended.failure or is_named:
            context.tally.add(self._id(text), ended.failure or "passed")

    @cached_property
    def _preparing(self) -> list[Step]:
        """The steps that may make what a later suite needs."""
        last = self.plan.steps.index(self.suites[-1].step)
        return [step for step in self.plan.steps[:last] if step.role == "work"]

    def _build(self, context: RunContext, *, is_named: bool = False) -> None:
        """Bring the packages that the tests import through their builds up to date."""
        changed = [change.file for change in context.patch.changes]
        for built in self.plan.built:
            if built.manifest is self.plan.manifest and self._preparing:
                own_outputs(context, built.outputs)
            elif (built.is_there or self.plan.builds_members) and (
                built.is_stale or any(map(built.is_source, changed))
            ):
                ended = built.build(context) if built.steps else Ended(why_not="it has no script")
                name = built.manifest.name or built.manifest.file
                self._note(context, f"build {name}", ended, is_named=is_named)
                if not (context.index.sources.is_altered or self.plan.builds_members):
                    context.tally.gaps_if_green.append(
                        f"{listed(built.outputs)} is older than its source, so the tests ran on a"
                        f" new build of {name}. Build it to get the same result."
                    )

    def _prepare(self, context: RunContext, tests: Sequence[str]) -> None:
        changed = {change.file for change in context.patch.changes}
        # A quick trial needs no build of what the tests import as source.
        if context.is_screening and changed and not any(own.runs_output for own in self.suites):
            is_built = any(b.is_source(file) for b in self.plan.built for file in changed)
            is_stale = any(built.is_stale for built in self.plan.built)
            reached = Imports(context.index).reach(map(file_of, tests))
            if changed <= reached and not (is_built or is_stale or self._makes_input):
                return
        self._build(context)
        for step in self._preparing:
            run_step(context, step)

    @property
    def _makes_input(self) -> bool:
        """Whether a step before the tests does more than compile."""
        compiles = re.compile(r"\b(tsc|tsup|tsdown|rollup|unbuild|babel|swc|build|rimraf|rm|del)\b")
        return not all(compiles.search(step.text) for step in self._preparing)

    def _run_named(
        self, context: RunContext, tests: Sequence[str], *, is_prepared: bool = False
    ) -> Heard:
        # After a hang, the rest of a run comes here, with files that the script may leave out.
        is_resumed = len(context.tally) > 0 and not is_prepared
        if not (is_resumed or is_prepared):
            self._prepare(context, tests)
        heard: list[Heard] = []
        for suite in self.suites:
            if own := [test for test in tests if self._takes(suite, file_of(test))]:
                heard.append(self._run_chosen(context, suite, own))
        last_resort = [] if is_resumed else [*self.plan.spares, self.suites[0]]
        for at, suite in enumerate([*self.plan.members, *last_resort], 1):
            whole = Heard.of(heard)
            rest = [test for test in tests if file_of(test) not in whole.files]
            is_last = at == len(self.plan.members) + len(last_resort) and not is_resumed
            own = [t for t in rest if self._takes(suite, file_of(t)) != is_last]
            if own and not whole.interruption:
                heard.append(self._run_chosen(context, suite, own))
        return Heard.of(heard)

    def _takes(self, suite: Suite, file: str) -> bool:
        if file in self._homes:
            return suite in self._homes[file]
        home = suite.step.manifest.folder
        return file.startswith(f"{home}/".lstrip("/")) and suite.takes(file)

    def _run_chosen(self, context: RunContext, suite: Suite, tests: Sequence[str]) -> Heard:
        """If a runner spells a title in another way than its reports do, the whole file runs."""
        tests = [file_of(test) if file_of(test) in self._unmatched else test for test in tests]
        heard = suite.run(context, tests)
        named = (test for test in tests if test != file_of(test))
        missed = [test for test in named if not context.tally.has_run(test)]
        files = [
            f for f in dict.fromkeys(map(file_of, missed)) if f in heard.files or suite.is_mute
        ]
        if heard.interruption or not files:
            return heard
        again = suite.run(context, files)
        self._unmatched.update(file_of(test) for test in missed if context.tally.has_run(test))
        return Heard.of([heard, again])

    def covered(self, context: RunContext, tests: Sequence[str]) -> Iterator[tuple[str, Lines]]:
        self._prepare(context, tests)
        for test in tests:
            file = file_of(test)
            takers = (own for own in (*self.suites, *self.plan.members) if self._takes(own, file))
            suite = next(takers, self.suites[0])
            if file == self.plan.manifest.file:
                continue
            if (lines := suite.covered(context, file if file in self._unmatched else test)) is None:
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
        imports, suites = Imports(index), (*self.suites, *self.plan.members)
        own = (test for test in tests if any(self._takes(suite, test) for suite in suites))
        return [test for test in own if not imports.reach([test]).isdisjoint(files)]

    def installed_state(self) -> object:
        return packages_state(self.sources.root / self.folder)

    def gaps(self, run: Run) -> tuple[str, ...]:
        ran = {
            file_of(test) for test, end in run.outcomes.items() if end == "skipped" or self._hides
        }
        readable = (f for f in sorted(ran) if family_of(f) and self.sources.exists(f))
        files = (file for file in readable if _FOCUS.search(self.sources.read(file)))
        focused = (f"`.only` in {file} kept other tests from running." for file in files)
        return (*run.gaps, *focused)

    @property
    def _hides(self) -> bool:
        return any(suite.is_mute for suite in self.suites)


class HostedTool(ScriptTool):
    """A script with one runner, whose process can be kept between edits."""

    @staticmethod
    def fits(plan: Plan) -> bool:
        suite, *others = plan.suites.values()
        before = plan.steps[: plan.steps.index(suite.step)]
        is_plain = isinstance(suite, HostedSuite) and not (others or suite.is_wrapped)
        return is_plain and not any(step.role == "work" for step in before)

    @property
    def suite(self) -> HostedSuite:
        suite = self.suites[0]
        assert isinstance(suite, HostedSuite)
        return suite
