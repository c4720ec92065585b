"""What the pipelines return."""

from typing import Literal

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Left, Opinion, StrategyName
from regreen_experts.evidence.cause import Cause, main_cause
from regreen_experts.evidence.results import Failure, Run, Visit
from regreen_experts.evidence.suspect import Suspect, distinct
from regreen_experts.registry import GENERALIST, Expert, Pipeline
from regreen_experts.symbols import Symbol

Status = Literal[
    "fixed", "updated", "doubtful", "partial", "unfixed", "flaky", "passing", "unverified"
]
Side = Literal["source", "tests"]


class FailureGroup(Struct, frozen=True):
    """The work on one group of failures that seem to share a cause."""

    failures: tuple[Failure, ...]
    suspects: tuple[Suspect, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    """Every candidate that reached the verifier, in order."""
    best: Attempt | None = None
    """The attempt that is offered, `fixed` or `doubtful`."""
    notes: tuple[str, ...] = ()
    """The ids of the notes that were recalled for it."""
    expert: str = ""
    """Whose layer of the memory its notes go to. Empty if no specialist advised it."""
    missing: tuple[str, ...] = ()
    """The code that its tests call and that does not exist yet."""
    turned_green: bool = False
    """Whether any edit made its tests pass, even one that never reached the verifier."""
    passed_over: bool = False
    """Whether edits passed screening, but were too unlikely to be offered."""
    screened: int = 0
    """How many edits the search ran its tests on."""
    left: Left | None = None
    vetoes: tuple[str, ...] = ()
    """Why people rejected the fixes that came up again."""
    cause: Cause | None = None
    """The cause as its fix shows it, where that was open before."""
    remark: str = ""
    """Sentences for the evidence, such as which of the fix's edits no test covers."""
    opinion: Opinion | None = None


class Location(Struct, frozen=True):
    run: Run
    """The run that showed the failures."""
    failures: tuple[Failure, ...] = ()
    """Empty if the tests pass."""
    suspects: tuple[Suspect, ...] = ()
    visits: dict[Symbol, list[Visit]] = {}
    """Only if values were asked for."""
    groups: tuple[FailureGroup, ...] = ()
    """The failures in groups that seem to share a cause, each with its own suspects."""
    causes: tuple[Cause, ...] = ()

    @property
    def cause(self) -> Cause | None:
        return main_cause(self.causes)


class Task(Struct, frozen=True):
    """A request in words, and what was made of it."""

    words: str
    pipeline: Pipeline
    by: str
    """What chose the pipeline."""
    experts: tuple[Expert, ...]
    """The first leads: its whitelist holds, and it keeps what is learned."""
    symbols: tuple[Symbol, ...]
    file: str
    tests: tuple[str, ...]
    """Those that the words name."""

    @property
    def learner(self) -> str:
        name = self.experts[0].name if self.experts else ""
        return "" if name == GENERALIST and self.by != "user" else name

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(point for expert in self.experts for point in expert.advice(self.words))


class Repair(Struct, frozen=True):
    status: Status
    message: str
    """The outcome in a few sentences: the evidence, any doubt first, or what to do next."""
    run: Run
    """The run that showed the failures."""
    patch: Patch = Patch()
    rung: StrategyName | None = None
    """The costliest strategy that had a part in the patch. `rung` is its public key."""
    summary: str = ""
    """What the patch does, in one line."""
    evidence: str = ""
    doubt: str = ""
    groups: tuple[FailureGroup, ...] = ()
    warnings: tuple[str, ...] = ()
    """Our own trouble on the way, such as a dead model."""
    fixed_tests: tuple[str, ...] = ()
    """The failing tests that pass with the patch."""
    task: Task | None = None
    """Set if it answers a request in words."""
    trajectory: str = ""
    """The id of the run's trajectory."""
    basis: str = ""
    """A digest of the files and settings that the patch was verified on."""

    causes: tuple[Cause, ...] = ()
    alternatives: "tuple[Repair, ...]" = ()
    """Other verified offers. Each is shown, applied and verified again like any repair."""
    side: Side = "source"
    """`tests` if the patch edits a test."""
    may_help: tuple[Literal["time", "model"], ...] = ()
    """What might still find a fix where none was found."""

    @property
    def cause(self) -> Cause | None:
        """That of the largest group of failures."""
        return main_cause(self.causes)

    @property
    def is_proved(self) -> bool:
        return self.status in ("fixed", "updated")

    def is_weaker_than(self, agreed: "Repair") -> bool:
        """Whether, verified again, it has lost a proof that the user said yes to."""
        is_unproved = agreed.is_proved and not self.is_proved
        return is_unproved or bool(self.doubt and not agreed.doubt)

    @property
    def expert(self) -> str:
        names = [group.expert for group in self.groups]
        names += [expert.name for expert in self.task.experts] if self.task else []
        return next(filter(None, names), GENERALIST if self.task is None else "")

    @property
    def failures(self) -> tuple[Failure, ...]:
        # A group that was split has its failures in two records.
        return tuple({f.test: f for group in self.groups for f in group.failures}.values())

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(distinct(suspect for group in self.groups for suspect in group.suspects))

    def first_suspects(self, most: int) -> list[Suspect]:
        """Up to `most` of each group."""
        return distinct(suspect for group in self.groups for suspect in group.suspects[:most])
