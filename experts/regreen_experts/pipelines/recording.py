"""Listens to a job, and makes the trajectory of its result."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec.structs import replace

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.events import Event, Spent, as_progress
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.suspect import Suspect, distinct
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.trajectory import Alternative, Step, Suspected, Trajectory, Tried
from regreen_experts.registry import Pipeline
from regreen_memory.masking import Gate

if TYPE_CHECKING:
    from regreen_experts.pipelines.diagnose import Diagnosis

T = TypeVar("T")

_MOST_STEPS, _MOST_ATTEMPTS, _MOST_FAILURES, _MOST_SUSPECTS, _MOST_FRAMES = 200, 30, 20, 10, 12
_LONGEST = {"diff": 6000, "words": 20_000, "message": 2000, "explanation": 2000}
_LONGEST_OTHER = 600


class Recording:
    """Subscribe `hear` to the job that does the work."""

    def __init__(
        self, gate: Callable[[], Gate], words: str = "", tests: Sequence[str] = ()
    ) -> None:
        self.pipeline: Pipeline | None = "repair"
        """None for a diagnosis."""
        self.place = ""
        self._gate = gate
        self._words, self._tests = words, tuple(tests[:_MOST_FAILURES])
        self._started, self._began = datetime.now(UTC), time.monotonic()
        self._heard: list[tuple[float, str, str]] = []
        self._spent: list[Spent] = []

    def hear(self, event: Event) -> None:
        if isinstance(event, Spent):
            self._spent.append(event)
        elif step := as_progress(event):
            line = step.message.partition("\n")[0]
            self._heard.append((time.monotonic() - self._began, step.stage, line))

    def of_repair(self, repair: Repair) -> Trajectory:
        task, groups = repair.task, repair.groups
        attempts = [(a, a is group.best) for group in groups for a in group.attempts]
        targets = [f"{s.file}::{s.name}" for s in task.symbols] or [task.file] if task else []
        return self._trajectory(
            pipeline=task.pipeline if task else "repair",
            status=repair.status,
            message=repair.message,
            targets=tuple(filter(None, targets))[:_MOST_SUSPECTS],
            expert=repair.expert,
            failures=repair.failures,
            suspects=_suspected(distinct(s for group in groups for s in group.suspects[:5])),
            attempts=tuple(
                Tried(
                    *(a.candidate.strategy, a.candidate.summary, a.verdict, a.reason),
                    a.candidate.patch.diff(),
                    is_best or a.candidate.patch == repair.patch,
                )
                for a, is_best in _ends(attempts, _MOST_ATTEMPTS)
            ),
            notes=tuple(dict.fromkeys(note for group in groups for note in group.notes)),
            rung=repair.rung,
            summary=repair.summary,
            diff=repair.patch.diff(),
            alternatives=tuple(
                Alternative(each.side, each.summary, each.patch.diff())
                for each in repair.alternatives
            ),
            **_cause_fields(repair.cause),
        )

    def of_diagnosis(self, diagnosis: "Diagnosis | None") -> Trajectory:
        if diagnosis is None:
            return self._trajectory(status="passing", message="The tests pass.")
        facts, conclusion = diagnosis.facts, diagnosis.conclusion
        return self._trajectory(
            status="diagnosed",
            message=f"{diagnosis.beyond_the_cause} {conclusion.suggestion}".strip(),
            expert=diagnosis.expert,
            failures=facts.failures,
            suspects=_suspected(facts.suspects),
            notes=tuple(each.note.id for each in facts.notes),
            summary=conclusion.standing,
            **_cause_fields(facts.cause),
        )

    def of_error(self, error: Exception) -> Trajectory:
        if isinstance(error, Cancelled):
            return self._trajectory(status="cancelled", message="Cancelled.")
        return self._trajectory(status="error", message=str(error))

    def _trajectory(self, **fields: Any) -> Trajectory:
        seconds = time.monotonic() - self._began
        heard = _ends(sorted(self._heard), _MOST_STEPS)
        ends = [*(at for at, _, _ in heard[1:]), seconds]
        fields["failures"] = tuple(
            replace(failure, frames=tuple(_ends(failure.frames, _MOST_FRAMES)))
            for failure in fields.get("failures", ())[:_MOST_FAILURES]
        )
        trajectory = Trajectory(
            id=f"{self._started:%Y%m%d-%H%M%S%f}"[:-3] + f"-{secrets.token_hex(2)}",
            started=self._started,
            seconds=round(seconds, 3),
            words=self._words,
            place=self.place,
            tests=self._tests,
            steps=tuple(
                Step(round(at, 3), round(end - at, 3), stage, message)
                for (at, stage, message), end in zip(heard, ends, strict=False)
            ),
            model=self._spent[-1].model if self._spent else "",
            tokens_read=sum(spent.read for spent in self._spent),
            tokens_written=sum(spent.written for spent in self._spent),
            cost=round(sum(spent.cost for spent in self._spent), 6),
            **{"pipeline": self.pipeline or "diagnose", **fields},
        )
        return msgspec.convert(safe(msgspec.to_builtins(trajectory), self._gate()), Trajectory)


def safe(value: Any, gate: Gate, key: str = "") -> Any:
    """Plain data with its text redacted and cut. Secrets go before a cut can halve one."""
    if isinstance(value, dict):
        return {name: safe(item, gate, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [safe(item, gate, key) for item in value]
    if not isinstance(value, str):
        return value
    most = _LONGEST.get(key, _LONGEST_OTHER)
    text = gate.stored(value[: 2 * most + 4000])
    return text if len(text) <= most else text[: most - 1] + "…"


def _cause_fields(cause: Cause | None) -> dict[str, Any]:
    if cause is None:
        return {}
    return {"cause": cause.name, "explanation": cause.explanation, "next_steps": cause.next_steps}


def _ends(items: Sequence[T], most: int) -> list[T]:
    """Without the middle, if there are too many."""
    return [*items] if len(items) <= most else [*items[: most // 2], *items[-(most // 2) :]]


def _suspected(suspects: Iterable[Suspect]) -> tuple[Suspected, ...]:
    return tuple(
        Suspected(s.symbol.file, s.symbol.name, s.line, round(s.score, 4), s.reasons[:5])
        for s in suspects
    )[:_MOST_SUSPECTS]
