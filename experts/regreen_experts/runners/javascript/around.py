"""What a package's test script does around its suites: the builds before, and the checks after.

Such a step counts as a test, `package.json::COMMAND`, only if it fails or was asked for.
"""

import posixpath
import re
import time
from collections.abc import Sequence

from regreen_experts.core.words import listed
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.javascript.built import Built, own_outputs
from regreen_experts.runners.javascript.imports import Imports
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.plan import Plan
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.steps import Ended, run_step
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.symbols.ids import join_id
from regreen_experts.symbols.name_rules import nearest_manifest

_MOST_CHECK_SECONDS = 120
"""After this long, a run starts no more of the steps that only check."""
_COMPILES = re.compile(r"\b(tsc|tsup|tsdown|rollup|unbuild|babel|swc|build|rimraf|rm|del)\b")


class Around:
    def __init__(self, plan: Plan, context: RunContext, named: Sequence[str] = ()) -> None:
        """`named` are the ids of the steps that were asked for."""
        self._plan, self._context, self._named = plan, context, named
        self._changed = [change.file for change in context.patch.changes]

    def is_named(self, text: str) -> bool:
        file = self._plan.manifest.file
        return file in self._named or join_id(file, [text]) in self._named

    def note(self, text: str, ended: Ended) -> None:
        manifest, tally = self._plan.manifest, self._context.tally
        if ended.why_not:
            where = f" in {manifest.folder}" if manifest.folder else ""
            tally.gaps.append(
                f"The step `{text}` of the test script{where} did not run: {ended.why_not}."
            )
        elif ended.failure or self.is_named(text):
            tally.add(join_id(manifest.file, [text]), ended.failure or "passed")

    def run(self, step: Step) -> None:
        self.note(step.text, run_step(self._context, step))

    def prepare(self, tests: Sequence[str]) -> None:
        """All that comes before these tests. A quick trial builds nothing that they don't need."""
        context, plan = self._context, self._plan
        files = list(dict.fromkeys(map(file_of, tests)))
        is_quick = context.is_screening and not any(s.runs_output for s in plan.suites.values())
        needed = [b for b in plan.built if not (is_quick and b.is_source_to(files))]
        self.build(needed)
        is_quick = is_quick and not any(built.manifest is plan.manifest for built in needed)
        if plan.preparing and is_quick and self._changed:
            is_reached = Imports(context.index).reach(files).issuperset(self._changed)
            if is_reached and all(_COMPILES.search(step.text) for step in plan.preparing):
                return
        for step in plan.preparing:
            self.run(step)

    def build(self, packages: Sequence[Built]) -> None:
        """Bring the packages that the tests import through their builds up to date."""
        context, plan = self._context, self._plan
        done: dict[tuple[str, str], Ended] = {}
        for built in packages:
            is_due = built.is_stale or any(map(built.is_source, self._changed))
            if built.manifest is plan.manifest and plan.preparing:
                own_outputs(context, built.outputs)
            elif is_due and (built.is_there or plan.builds_members):
                name = built.manifest.name or built.manifest.file
                ended = built.build(context, done)
                self.note(f"build {name}", ended)
                if not (context.index.sources.is_altered or plan.builds_members or ended.why_not):
                    context.tally.gaps_if_green.append(
                        f"{listed(built.outputs)} is older than its source, so the tests ran on a"
                        f" new build of {name}. Build it to get the same result."
                    )

    def check(self) -> None:
        """The steps that no test depends on. They come last, since a linter may rewrite files."""
        context, preparing = self._context, self._plan.preparing
        is_idle = context.tally.has_failures or context.job.is_background
        is_due = context.index.sources.is_altered or not is_idle
        ends = time.monotonic() + _MOST_CHECK_SECONDS
        for step in self._plan.steps:
            if step.runner or step.role == "idle" or step in preparing:
                continue
            is_wanted = step.role == "unrun" or (is_due and self._may_notice(step))
            if not (self.is_named(step.text) if self._named else is_wanted):
                continue
            if time.monotonic() < ends:
                self.run(step)
            else:
                self.note(step.text, Ended(why_not="the steps before it took too long"))

    def _may_notice(self, step: Step) -> bool:
        """A member's own check is run again only if the patch is in it or in what it needs."""
        own, sources = step.manifest, self._context.index.sources
        if not self._changed or own.folder == step.home:
            return True
        homes = {nearest_manifest(sources, file, "package.json")[0] for file in self._changed}
        files = (posixpath.normpath(f"{home}/package.json") for home in homes)
        changed = (Manifest(sources, file) for file in files)
        return any(each.folder == own.folder or each.name in own.needs for each in changed)
