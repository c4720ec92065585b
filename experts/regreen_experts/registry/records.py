"""How each expert's runs went in one project, and the lifecycle that follows from that."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct

from regreen_experts.core.stored import SharedRecord
from regreen_experts.core.words import counted
from regreen_experts.registry.expert import Expert, Lifecycle

_KEPT, _RECENT, _FEWEST, _FEWEST_TO_ARCHIVE = 200, 20, 5, 10
_MATURE, _DECLINING, _HOPELESS = 0.75, 0.5, 0.3
_UNUSED, _FORGOTTEN = timedelta(days=30), timedelta(days=90)


class Outcome(Struct, frozen=True):
    run: str
    at: datetime
    succeeded: bool
    seconds: float


class Record(Struct, frozen=True):
    tasks: int = 0
    successes: int = 0
    success_rate: float | None = None
    mean_seconds: float | None = None
    last_used: datetime | None = None

    def __str__(self) -> str:
        if not self.last_used:
            return "No task yet."
        return (
            f"{self.successes} of {counted(self.tasks, 'task')} succeeded"
            f" ({self.success_rate:.0%}), in {self.mean_seconds:.0f} s on average."
            f" Last used on {self.last_used.astimezone():%Y-%m-%d}."
        )


class _File(Struct):
    format: Literal[1] = 1
    experts: dict[str, list[Outcome]] = {}


class Records:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._file = SharedRecord(path, _File, warn)

    def of(self, name: str) -> Record:
        if not (outcomes := self._outcomes(name)):
            return Record()
        tasks, successes = len(outcomes), sum(outcome.succeeded for outcome in outcomes)
        seconds = round(sum(outcome.seconds for outcome in outcomes) / tasks, 1)
        return Record(tasks, successes, successes / tasks, seconds, outcomes[-1].at)

    def put(self, name: str, outcome: Outcome) -> None:
        """It replaces any earlier outcome of the same run."""
        with self._file.changing() as file:
            others = [o for o in file.experts.get(name.casefold(), []) if o.run != outcome.run]
            file.experts[name.casefold()] = sorted([*others, outcome], key=lambda o: o.at)[-_KEPT:]

    def forget(self, name: str) -> None:
        if self._outcomes(name):
            with self._file.changing() as file:
                file.experts.pop(name.casefold(), None)

    def lifecycle(self, expert: Expert) -> Lifecycle:
        """It starts from the one in the expert's file. Routing needs built-in ones unchanged."""
        stage, outcomes = expert.lifecycle, self._outcomes(expert.name)
        if expert.origin == "built-in" or expert.lifecycle == "archived" or not outcomes:
            return stage
        for count in range(_FEWEST, len(outcomes) + 1):
            recent = outcomes[max(0, count - _RECENT) : count]
            rate = sum(outcome.succeeded for outcome in recent) / len(recent)
            if rate >= _MATURE:
                stage = "mature"
            elif rate < _HOPELESS and len(recent) >= _FEWEST_TO_ARCHIVE:
                stage = "archived"
            elif rate < _DECLINING or stage == "archived":
                stage = "declining"
        idle = datetime.now(UTC) - outcomes[-1].at.astimezone()
        if stage == "archived" or (expert.origin == "learned" and idle > _FORGOTTEN):
            return "archived"
        return "declining" if idle > _UNUSED else stage

    def _outcomes(self, name: str) -> list[Outcome]:
        return self._file.read().experts.get(name.casefold(), [])
