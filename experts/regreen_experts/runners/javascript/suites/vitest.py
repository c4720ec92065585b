"""Vitest."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from regreen_experts.evidence.results import Lines
from regreen_experts.runners.javascript.coverage import istanbul_lines
from regreen_experts.runners.javascript.options import Dialect
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.javascript.suites.suite import (
    HOSTS,
    REPORTERS,
    HostedSuite,
    full_names,
    words_of,
)
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.trees import remove, writing_in

_SHORT = {"-c": "--config", "-r": "--root", "-u": "--update", "-w": "--watch", "-p": "--project"}


class Vitest(HostedSuite):
    kind = package = "vitest"
    title = "Vitest"
    dialect = Dialect(_SHORT | {"-t": "--testNamePattern"}, ("run", "watch", "dev", "related"))
    writing = ("--update",)

    def words(
        self,
        context: RunContext,
        tests: Sequence[str],
        coverage: Path | None = None,
        reporters: Path = REPORTERS,
    ) -> list[Word]:
        files, names = self.files(tests), full_names(context, tests)
        own = self.own_words(context, paths=not files, names=not names)
        if context.is_screening or context.recorded or coverage:
            own = [word for word in own if not word.value().startswith("--typecheck")]
        options = [f"--reporter={_lent(context) / reporters.name / 'vitest.mjs'}"]
        options += ["--passWithNoTests", "--allowOnly", "--bail=0"]
        # The configuration file may choose among the tests too.
        options += ["--no-changed", "--shard=1/1"]
        options.append(f"--coverage.enabled={'true' if coverage else 'false'}")
        if coverage:
            options += [f"--coverage.provider={self._provider()}", "--coverage.reporter=json"]
            options += [f"--coverage.reportsDirectory={coverage}", "--coverage.reportOnFailure"]
        options += [f"--testNamePattern={names}"] * bool(names)
        paths = (context.copy.root / self.folder / file for file in files)
        return [Word("run"), *own, *words_of(*options, *paths)]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        # With it, a snapshot that is missing is not written.
        return super().variables(context, coverage) | {"CI": "true"}

    def covered(self, context: RunContext, test: str) -> Lines | None:
        return super().covered(context, test) if self._provider() else None

    def _measured(self, context: RunContext, folder: Path) -> Lines:
        return istanbul_lines(context, folder)

    def _is_chosen_by(self, path: str, file: str) -> bool:
        is_part = path.removeprefix("./").lower() in f"/{file}".lower()
        return is_part or super()._is_chosen_by(path, file)

    def _hosted(self, context: RunContext) -> list[Word]:
        return [*self.head, *self.words(context, (), None, HOSTS)]

    def _provider(self) -> str:
        find = self.step.manifest.installed
        return next((name for name in ("v8", "istanbul") if find(f"@vitest/coverage-{name}")), "")


def _lent(context: RunContext) -> Path:
    """Some versions of Vite load no file from outside the project, unless it is a package's."""
    folder = context.scratch("reporter") / "node_modules" / "regreen"
    with writing_in(context.copy.folder):
        remove(context.scratch("reporter"))
        for own in (REPORTERS, HOSTS):
            shutil.copytree(own, folder / own.name, copy_function=shutil.copyfile)
    return folder
