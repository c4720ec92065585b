"""What the live loop asks of a test runner."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Shown, Tested
from regreen_experts.evidence.results import Failure, Frame, Run
from regreen_experts.symbols import SymbolIndex

Tell = Callable[[Tested], None]


class Watcher(Protocol):
    """Keeps a project's tests warm between edits. Its results make marks, and never a verdict.

    It runs only the user's own code. Any call may be cancelled, and the next carries on.
    """

    def environment(self, index: SymbolIndex) -> object:
        """It changes when packages are installed or removed. Asking takes no time."""

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        """Move on to a snapshot. The tests that the changed files can reach become due.

        `changed` has the earlier text of each file that is code.
        """

    def run_due(self, job: Job, tell: Tell) -> bool:
        """Run the tests that are due, likeliest to fail first. True if it paused and more are.

        It may pause soon after a failure, or when the job's time is up.
        """

    def saw(self, run: Run) -> None:
        """Take in the fresh run of this snapshot's whole suite. Nothing is due after it."""

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        """What a failing test holds at these lines. None if its runner can't tell."""

    def run_rest(self, job: Job, tell: Tell) -> None:
        """Run a slow suite in fresh processes, a part at a time, the longest unchecked first."""

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        """Do now what would delay the next edit, which is likely to be in these files.

        It runs no test.
        """

    def learn(self, job: Job) -> None:
        """Run tests only to see what they reach now."""

    def release(self) -> None:
        """End its processes and give up its copies. It keeps what it knows of the tests."""
