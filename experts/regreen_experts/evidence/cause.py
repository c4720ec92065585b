"""Why tests are red, and what changed since they last passed."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.carrying import carried
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.results import Frame

CauseName = Literal[
    "bug",
    "unfinished_change",
    "changed_behaviour",
    "missing_code",
    "test_bug",
    "environment",
    "conflict",
    "order",
    "clock",
    "flaky",
    "unknown",
]


class Slip(Struct, frozen=True):
    """The edit that would mend a mistyped token."""

    edit: Edit
    line: int
    summary: str
    likelihood: float


class RecentChange(Struct, frozen=True):
    """The commit that broke the failing tests, if one did. Otherwise the uncommitted work."""

    base: str = ""
    """The commit just before it. Empty if the project has no history."""
    commit: str = ""
    """Empty for uncommitted work."""
    title: str = ""
    """The commit's short hash and subject."""
    written: Patch = Patch()
    """What it did to the source, from the text at `base` to the text that it left."""
    old_source: Patch = Patch()
    """Gives all of today's source the text that it had at `base`."""
    old_tests: Patch = Patch()
    """The same for the tests, their fixtures and their data."""
    broken: tuple[str, ...] = ()
    """The failing tests that pass, as they are written today, with `old_source`."""
    failed_before: tuple[str, ...] = ()
    """Beside broken tests, those that the change left alone, and that fail without it too."""
    is_merge: bool = False
    """Whether the commit is a merge. `base` is then the parent at which the tests pass."""
    slips: tuple[Slip, ...] = ()
    """Edits to its lines with which a failing test passes. The first passed more tests."""

    @property
    def name(self) -> str:
        if not self.commit:
            return "your uncommitted change"
        return f"{'the merge' if self.is_merge else 'commit'} {self.title}"


class Cause(Struct, frozen=True):
    name: CauseName
    explanation: str
    """One or two true sentences that name the change, commit, package or test."""
    tests: tuple[str, ...]
    """The failing tests that it explains."""
    next_steps: tuple[str, ...] = ()
    """Commands or short actions."""
    places: tuple[Frame, ...] = ()
    """Where to look, best first. The locator ranks these above all else."""
    fixes: tuple[Candidate, ...] = ()
    """Edits to the source that follow from it, best first. None is verified yet."""
    test_edits: tuple[Candidate, ...] = ()
    """The same for edits that touch the tests."""
    wants_edit: bool = False
    """For `environment`: whether the answer is an edit to the source, and not a command."""
    change: RecentChange = RecentChange()

    def carried_to(self, sources: Sources) -> "Cause":
        """The same finding once another group's fix has changed the text."""
        patches = ((each, carried(each.patch, sources)) for each in self.fixes)
        fixes = tuple(replace(each, patch=patch) for each, patch in patches if patch)
        return replace(self, fixes=fixes, test_edits=(), change=replace(self.change, slips=()))


def ranked_causes(causes: Sequence[Cause], tests: Sequence[str] | None = None) -> list[Cause]:
    """Those that explain some of these tests, the most first. Chance comes after all else."""

    def share(cause: Cause) -> int:
        return len(cause.tests if tests is None else set(tests).intersection(cause.tests))

    own = causes if tests is None else filter(share, causes)
    return sorted(own, key=lambda cause: (cause.name == "flaky", -share(cause)))


def main_cause(causes: Sequence[Cause], tests: Sequence[str] | None = None) -> Cause | None:
    return next(iter(ranked_causes(causes, tests)), None)
