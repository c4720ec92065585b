"""Mocha. It loads all of the script's files, and the reporter drops the unwanted tests."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from regreen_experts.evidence.results import file_of
from regreen_experts.runners.javascript.events import Heard, Thrown, read_events, reason_of
from regreen_experts.runners.javascript.options import Dialect
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.javascript.suites.node import PlainNodeSuite
from regreen_experts.runners.javascript.suites.suite import REPORTERS, full_names, words_of
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import is_test_file
from regreen_experts.runners.trees import writing_in

_SHORT = {"-R": "--reporter", "-O": "--reporter-option", "-r": "--require", "-w": "--watch"}
_SHORT |= {"-b": "--bail", "-g": "--grep", "-f": "--fgrep", "-t": "--timeout", "-s": "--slow"}
_THROWN = re.compile(r"(?m)^(?:.*Exception during run: )?(\w*Error)(?: ?\[.*?\])?: (.*)")


class Mocha(PlainNodeSuite):
    kind = package = "mocha"
    title = "Mocha"
    is_mute = True
    dialect = Dialect(_SHORT | {"-u": "--ui"}, own_meaning=("--ui",))

    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        files = [(context.copy.root / self.folder / file).name for file in self.files(tests)]
        with writing_in(context.copy.folder):
            wanted = {"files": files, "names": full_names(context, tests)}
            context.scratch("wanted.json").write_text(json.dumps(wanted), "utf-8")
        options = [f"--reporter={REPORTERS / 'mocha.cjs'}", "--no-bail", "--no-watch"]
        # In a run of all tests, the reporter first waits for an error that comes late.
        options += ["--exit"] * bool(tests)
        options += ["--no-parallel", "--no-forbid-only", "--no-fail-zero"]
        own = [word for word in self.own_words(context, paths=True) if word.value() != "--parallel"]
        left_out = (file_of(test) for test in tests if not self.takes(file_of(test)))
        paths = (context.copy.root / file for file in dict.fromkeys(left_out))
        return [*own, *words_of(*options, *paths)]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        wanted = {"REGREEN_PROBE_WANTED": str(context.scratch("wanted.json"))}
        return super().variables(context, coverage) | wanted

    def run(self, context: RunContext, tests: Sequence[str]) -> Heard:
        """A file that can't be loaded stops all the others."""
        exit = self.execute(context, tests)
        heard = read_events(context, self.folder, exit, tests)
        if heard.files or not heard.interruption or not (found := _THROWN.search(exit.output)):
            return heard
        thrown = Thrown(found[1], found[2].removesuffix(" {"), exit.output)
        reason = reason_of(context, self.folder, thrown, is_loading=True)
        if not (reason.frames or context.patch.changes or "does not provide" in thrown.message):
            return heard
        loading = [frame.file for frame in reason.frames if is_test_file(frame.file)][:1]
        files = [*map(file_of, tests)] or [*filter(self.takes, context.test_files(self.folder))]
        context.tally.add_unloaded(loading if loading and not tests else files, reason)
        return Heard(frozenset(files))
