"""Follows the edits to one package, and runs the tests near them in a fresh process."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, suppress

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Run, file_of
from regreen_experts.runners.tools.session import ToolSession
from regreen_experts.runners.watcher import Tell
from regreen_experts.symbols import SymbolIndex


class Watched(Struct, frozen=True):
    """One package, for as long as it exists."""

    open: Callable[[SymbolIndex], AbstractContextManager[ToolSession]]
    owns: Callable[[str], bool]
    is_suite: Callable[[Sequence[str]], bool]
    """Whether these files hold all of the project's tests."""


class PackageWatcher:
    """Its methods are those of a `Watcher`."""

    def __init__(self, watched: Watched, index: SymbolIndex) -> None:
        self.watched, self.index = watched, index
        self.edited: set[str] = set()
        """The changed files whose tests have yet to run."""
        self.failing: set[str] = set()
        """The test files that the user sees as red."""

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        self.index = index
        self.edited.update(changed)
        self.failing = set(filter(self.watched.owns, map(file_of, failing)))

    def saw(self, run: Run) -> None:
        self.edited.clear()

    def run_due(self, job: Job, tell: Tell) -> bool:
        if self.edited:
            # The run of all tests follows, and tells the user of any trouble.
            with suppress(RegreenError), self.watched.open(self.index) as session:
                files = session.affected(self.edited)
                # That run would only repeat this one.
                if files and not self.watched.is_suite(files):
                    run = session.run(job, files)
                    tell(Tested(run, tuple(files) if run.complete else ()))
            self.edited.clear()
        return False

    def get_ready(self, job: Job) -> None:
        """A fresh process has nothing to prepare."""

    def learn(self, job: Job) -> None:
        """Nor has it anything to warm."""

    def release(self) -> None:
        """It keeps no process."""
