"""The memories that an evaluation repairs with. None of them changes the user's."""

import math
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.evaluation.staging import StagedBug
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.pipelines.remember import remember_accepted
from regreen_experts.pipelines.report import FailureGroup, Repair
from regreen_memory import Folders, Memory
from regreen_memory.store.catalog import Catalog


class ReadOnlyMemory(Memory):
    """The notes that a memory had up to some time, to be read only."""

    def __init__(self, memory: Memory, until: float = math.inf) -> None:
        # A team's server would be brought into line with these fewer notes.
        settings = replace(memory.settings(), capture=False, chroma_url="")
        super().__init__(memory.folders, lambda: settings, memory.warn_once)
        memory.refresh()
        notes = memory.catalog.notes.values() if settings.recalls else ()
        self._catalog = Catalog(note for note in notes if note.timestamp <= until)
        if self._catalog.notes:
            self.recaller = memory.recaller

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    def refresh(self) -> bool:
        return False


def empty(like: Memory, scratch: Path) -> Memory:
    settings = replace(like.settings(), enabled=True, capture=True, recall=True, chroma_url="")
    folders = Folders(scratch, scratch / "own", scratch / "user", scratch / "cache")
    return Memory(folders, lambda: settings, like.warn_once, like.gate)


def teach(memory: Memory, bug: StagedBug, failures: Sequence[Failure]) -> None:
    """Store the case that accepting the bug's known fix would have left."""
    attempt = Attempt(Candidate(bug.fix, "memory", f"The fix of {bug.id}"), "fixed")
    group = FailureGroup(tuple(failures), best=attempt)
    remember_accepted(memory, bug.index, Repair("fixed", "", Run({}), groups=(group,)))
