"""Any command that writes JUnit XML, as one package that holds the files of every language."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Run
from regreen_experts.runners.environment import moved
from regreen_experts.runners.junit.results import add_reports
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tool import Interruption, Tool, Toolchain
from regreen_experts.symbols import SymbolIndex

_ERROR = re.compile(r"(?im)^(?:e: .*|.*\berror\b.*|\S+\.go:\d+:\d+: .*)$")
_CHOOSES = re.compile(
    r"(?<!\S)--(testmon|lf|last-failed|sw|stepwise|picked|onlyChanged|only-?[fF]ailures|changed\w*"
    r"|lastCommit|affected|shard[\w-]*|splits|partition)(?![\w-])"
)
_STOPS = re.compile(r"(?<!\S)(-x|--?(bail|fail-?fast|maxfail|exitfirst|stop-on-failure))(?![\w-])")


class CommandTool(Tool):
    kind = "command"
    title = "The `test_command`"
    family = None

    def program(self, env: Mapping[str, str]) -> list[str]:
        command, pattern = self.settings.command, PurePath(self.settings.junit_xml)
        if not command or not pattern.parts:
            raise RegreenError(
                "Set both `test_command`, such as `sbt test`, and `junit_xml`, a pattern for"
                " the reports that it writes, such as `**/target/test-reports/*.xml`."
            )
        if pattern.anchor or ".." in pattern.parts:
            raise RegreenError(
                f"`junit_xml` is {pattern}, but must be a path inside the project, from its root."
            )
        if not os.path.dirname(command[0]) or (self.settings.prefix and command[0][0] == "/"):
            return [self.installed(command[0], env, "Install it"), *command[1:]]
        if not (self.sources.root / command[0]).is_file():
            raise RegreenError(f"`test_command` starts with {command[0]}, which does not exist.")
        return [str(self.sources.root / command[0]), *command[1:]]

    def version(self) -> str:
        self.program(self.environment())
        return " ".join(self.settings.command)

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        """It can't be told which tests to run, so it runs all."""
        for report in self._reports(context):
            report.unlink()
        words = [*self.program(context.env), *self.settings.test_arguments]
        command = [moved(word, context.copy) for word in words]
        exit = context.execute(command, "", ProgressPatterns())
        if exit.ending != "exited":
            return Interruption(exit)
        if trouble := add_reports(context, "", self._reports(context)):
            return Interruption(replace(exit, output=str(trouble[0])))
        if context.tally.has_failures or (context.tally.outcomes and not exit.status):
            return None
        if self._read_errors(context, exit):
            return None
        why = (
            f"It ended with status {exit.status}, although no test failed in its reports."
            if len(context.tally)
            else f"It wrote no results to {self.settings.junit_xml} (the `junit_xml` setting)."
        )
        context.tally.outcomes.clear()
        return Interruption(replace(exit, output=f"{exit.output.rstrip()}\n{why}"))

    def affected(
        self, index: SymbolIndex, files: Collection[str], tests: Sequence[str]
    ) -> list[str]:
        """None, since it would run them all."""
        return []

    def gaps(self, run: Run) -> tuple[str, ...]:
        line = " ".join([*self.settings.command, *self.settings.test_arguments])
        found = _CHOOSES.search(line) or (_STOPS.search(line) if run.failures else None)
        return (f"With {found[0]}, the `test_command` may not run every test.",) if found else ()

    def _reports(self, context: RunContext) -> list[Path]:
        root, pattern = context.copy.root, self.settings.junit_xml.replace("\\", "/")
        found = [own for path in root.glob(pattern) for own in (path, *path.glob("**/*.xml"))]
        # A link may lead to the user's own reports.
        return sorted({own for own in found if own.is_file() and root in own.resolve().parents})

    def _read_errors(self, context: RunContext, exit: Exit) -> bool:
        for error in _ERROR.finditer(exit.output) if exit.status else ():
            if places := context.stacks.frames(error[0]):
                files = [file for file in context.test_files("") if not context.tally.has(file)]
                text = "\n".join(exit.output[error.start() :].splitlines()[:20])
                context.tally.add_unbuilt(files or ["."], text, places[0])
                return True
        return False


def _command(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    if settings.kind or settings.command:
        yield CommandTool(sources, "", settings)


COMMAND = Toolchain(
    family=None,
    kinds=(CommandTool.kind,),
    find=_command,
    outputs={"build.sbt": ("target",)},
)
