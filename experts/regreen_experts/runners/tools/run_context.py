"""One version of the code, laid out in a copy for a tool to run."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.runners.confinement.per_process import Confinement
from regreen_experts.runners.confinement.zones import Zones
from regreen_experts.runners.stacks import StackParser
from regreen_experts.runners.tools.build_copy import BuildCopy
from regreen_experts.runners.tools.connections import ConnectionWatch
from regreen_experts.runners.tools.execution import Execution, Exit, Limits, ProgressPatterns
from regreen_experts.runners.tools.tally import Tally
from regreen_experts.symbols import SymbolIndex


class RunContext(Struct, frozen=True):
    job: Job
    copy: BuildCopy
    patch: Patch
    index: SymbolIndex
    """With the patch."""
    stacks: StackParser
    env: Mapping[str, str]
    limits: Limits
    is_screening: bool
    """Whether the result is only a hint, so that speed counts for more than detail."""
    test_files: Callable[[str], list[str]]
    """The tool's files with tests, in a folder or below it."""
    tally: Tally
    connections: ConnectionWatch | None
    confinement: Confinement

    def scratch(self, name: str) -> Path:
        """A place beside the copy, which lasts as long as it does."""
        return self.copy.folder / name

    def execute(
        self,
        command: Sequence[str],
        folder: str,
        progress: ProgressPatterns,
        env: Mapping[str, str] = {},
        *,
        zones: Zones = {},  # noqa: B006
        downloads: bool = False,
    ) -> Exit:
        """With `downloads` it is a build tool, whose own connections are not the tests'."""
        self.copy.note_build()
        cwd, log = self.copy.root / folder, self.scratch("output.log")
        env = {**self.env, **env}
        command, env = self.confinement.wrap(command, cwd, env, zones=zones, downloads=downloads)
        execution = Execution(command, cwd, env, log)
        exit = execution.finish(self.job, progress, self.limits, self.connections)
        if exit.status:
            self.copy.check_room()
        return exit
