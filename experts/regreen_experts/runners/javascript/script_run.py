"""Runs a package's test script, whole or for some tests."""

from collections.abc import Sequence

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.javascript.around import Around
from regreen_experts.runners.javascript.events import Heard
from regreen_experts.runners.javascript.plan import Plan
from regreen_experts.runners.javascript.steps import Ended, failure_of
from regreen_experts.runners.javascript.suites.suite import Suite
from regreen_experts.runners.tools.run_context import RunContext


class ScriptRunner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.suites = list(plan.suites.values())
        self._members = [ScriptRunner(member) for member in plan.members]
        self._homes: dict[str, list[Suite]] = {}
        """The suites that a run of all tests has shown to run each file."""
        self._unmatched: set[str] = set()
        """The files whose tests a pattern for their names has missed."""

    def run_all(self, context: RunContext, *, is_alone: bool = True) -> Heard:
        """Unless it `is_alone`, a runner that does not start is one failure among others."""
        around, preparing = Around(self.plan, context), self.plan.preparing
        around.build(self.plan.built)
        heard = []
        for step in self.plan.steps:
            if suite := self.plan.suites.get(step):
                is_only = is_alone and not self.suites[1:]
                heard.append(self._run_suite(context, around, suite, is_alone=is_only))
            elif step in preparing:
                around.run(step)
        whole = Heard.of(heard)
        # After a hang, the tests that have no result yet are asked for by name.
        for member in () if whole.interruption else self._members:
            if not any(map(member.plan.manifest.holds, whole.files)):
                try:
                    heard.append(member.run_all(context, is_alone=False))
                except RegreenError as error:
                    context.job.check()
                    context.tally.gaps.append(str(error))
        around.check()
        return Heard.of(heard)

    def _run_suite(
        self, context: RunContext, around: Around, suite: Suite, *, is_alone: bool
    ) -> Heard:
        heard = suite.run(context, ())
        for file in heard.files:
            self._homes[file] = list(dict.fromkeys([*self._homes.get(file, ()), suite]))
        stopped = heard.interruption
        if stopped and not (heard.files or stopped.stuck or is_alone):
            around.note(suite.step.text, Ended(failure_of(context, suite.step, stopped.exit)))
            return Heard(frozenset())
        exit = heard.unexplained
        around.note(suite.step.text, Ended(failure_of(context, suite.step, exit) if exit else None))
        return heard

    def run(self, context: RunContext, tests: Sequence[str]) -> Heard:
        """Tests, files and steps of the script."""
        # The rest of an interrupted run comes with files that the script may leave out.
        is_resumed = len(context.tally) > 0
        manifests = {own.plan.manifest.file: own for own in (self, *self._members)}
        files = [test for test in tests if file_of(test) not in manifests]
        heard = [
            own._run_steps(context, steps)
            for file, own in manifests.items()
            if (steps := [test for test in tests if file_of(test) == file])
        ]
        if files and not is_resumed:
            Around(self.plan, context).prepare(files)
            # The run gives no result for a step that was not asked for.
            failed = (own for test, own in context.tally.reasons.items() if test not in tests)
            context.tally.untested_errors += (own.message for own in failed)
        return Heard.of([*heard, self._run_files(context, files, is_resumed=is_resumed)])

    def _run_steps(self, context: RunContext, steps: Sequence[str]) -> Heard:
        around = Around(self.plan, context, steps)
        around.prepare([self.plan.manifest.file])
        named = (suite for suite in self.suites if around.is_named(suite.step.text))
        heard = [self._run_suite(context, around, suite, is_alone=False) for suite in named]
        around.check()
        return Heard.of(heard)

    def _run_files(self, context: RunContext, tests: Sequence[str], *, is_resumed: bool) -> Heard:
        """Each in the suites that hold it, or else in the first other one that will have it."""
        heard = [
            self._run_chosen(context, suite, [t for t in tests if self._takes(suite, file_of(t))])
            for suite in self.suites
        ]

        def rest() -> list[str]:
            whole = Heard.of(heard)
            return [t for t in tests if not whole.interruption and file_of(t) not in whole.files]

        for member in self._members:
            if own := [test for test in rest() if member.plan.manifest.holds(file_of(test))]:
                Around(member.plan, context).prepare(own)
                heard.append(member._run_files(context, own, is_resumed=is_resumed))
        if not is_resumed:
            for suite in self.plan.spares:
                own = [test for test in rest() if self._takes(suite, file_of(test))]
                heard.append(self._run_chosen(context, suite, own))
            own = [test for test in rest() if not self._takes(self.suites[0], file_of(test))]
            heard.append(self._run_chosen(context, self.suites[0], own))
        return Heard.of(heard)

    def _run_chosen(self, context: RunContext, suite: Suite, tests: Sequence[str]) -> Heard:
        """If a runner spells a title in another way than its reports do, the whole file runs."""
        if not tests:
            return Heard(frozenset())
        heard = suite.run(context, [self.selector(test) for test in tests])
        named = (test for test in tests if self.selector(test) != file_of(test))
        missed = [test for test in named if not context.tally.has_run(test)]
        files = dict.fromkeys(f for f in map(file_of, missed) if f in heard.files or suite.is_mute)
        if heard.interruption or not files:
            return heard
        again = suite.run(context, list(files))
        self._unmatched.update(file_of(test) for test in missed if context.tally.has_run(test))
        return Heard.of([heard, again])

    def selector(self, test: str) -> str:
        return file_of(test) if file_of(test) in self._unmatched else test

    def suite_of(self, file: str) -> Suite | None:
        """The first that runs it, as far as is known."""
        members = [member for member in self._members if member.plan.manifest.holds(file)]
        known = (suite for own in (self, *members) for suite in own._homes.get(file, ()))
        likely = (s for own in (self, *members) for s in own.suites if own._takes(s, file))
        return next(known, None) or next(likely, None)

    def _takes(self, suite: Suite, file: str) -> bool:
        if file in self._homes:
            return suite in self._homes[file]
        if any(file in member._homes for member in self._members):
            return False
        return suite.step.manifest.holds(file) and suite.takes(file)
