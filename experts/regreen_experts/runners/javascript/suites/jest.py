"""Jest, by itself or behind a program such as `react-scripts test`."""

import re
from collections.abc import Sequence
from contextlib import suppress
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

_SHORT = {"-c": "--config", "-u": "--update", "-w": "--maxWorkers", "-t": "--testNamePattern"}
_SHORT |= {"-b": "--bail", "-o": "--onlyChanged", "-f": "--onlyFailures", "-i": "--runInBand"}


class Jest(HostedSuite):
    kind = package = "jest"
    title = "Jest"
    dialect = Dialect(_SHORT, is_greedy=True, own_meaning=("--filter",))
    writing = ("--updateSnapshot",)

    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        files, names = self.files(tests), full_names(context, tests)
        options = [f"--reporters={REPORTERS / 'jest.cjs'}", "--coverageReporters=json"]
        options.append("--ci=false" if context.recorded == "snapshots" else "--ci")
        options += [f"--coverage={'true' if coverage else 'false'}", "--bail=0", "--watchman=false"]
        options += [f"--coverageDirectory={coverage}"] * bool(coverage)
        options += ["--all", f"--cacheDirectory={context.scratch('jest')}"]
        options += ["--passWithNoTests", "--forceExit"]
        options += [f"--testNamePattern={names}"] * bool(names)
        paths = [context.copy.root / self.folder / file for file in files]
        own = self.own_words(context, paths=not files, names=not names)
        return [*own, *words_of(*options, *["--runTestsByPath"] * bool(paths), *paths)]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        # Without it, such a program watches for changes.
        return super().variables(context, coverage) | ({"CI": "true"} if self.is_wrapped else {})

    def _measured(self, context: RunContext, folder: Path) -> Lines:
        return istanbul_lines(context, folder)

    def _is_chosen_by(self, path: str, file: str) -> bool:
        whole = (self.step.manifest.sources.root / self.folder / file).as_posix()
        with suppress(re.error):
            if any(re.search(path.removeprefix("./"), own, re.I) for own in (file, whole)):
                return True
        return super()._is_chosen_by(path, file)

    def _hosted(self, context: RunContext) -> list[Word]:
        wrappers = self.head[:-1]
        node = [] if Word("node") in wrappers else [Word("node")]
        host = words_of(HOSTS / "jest.cjs", str(self.entry()))
        return [*wrappers, *node, *host, *self.words(context, ())]
