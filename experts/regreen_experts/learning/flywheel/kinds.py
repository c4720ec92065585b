"""Which runs are of one kind."""

from collections.abc import Iterable
from glob import escape
from pathlib import PurePosixPath

from msgspec import Struct

from regreen_experts.notes.recollection import ASSERTIONS
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.registry import Pipeline
from regreen_experts.registry.expert import Evidence


class Kind(Struct, frozen=True):
    """A repair's exception. If that says nothing, and for other pipelines, the code's folder."""

    pipeline: Pipeline
    exception: str = ""
    files: str = ""

    @property
    def evidence(self) -> Evidence:
        if self.exception:
            return Evidence(exceptions=(self.exception,))
        return Evidence(files=(self.files,))

    def __str__(self) -> str:
        return f"{self.pipeline} of {self.exception or self.files}"


def kind_of(run: Trajectory) -> Kind | None:
    if run.pipeline == "diagnose":
        return None
    exception = run.failures[0].exception.rpartition(".")[2] if run.failures else ""
    if run.pipeline == "repair" and exception not in ASSERTIONS:
        return Kind("repair", exception)
    files = [*(s.file for s in run.suspects), *(t.partition("::")[0] for t in run.targets)]
    if not files:
        return None
    path = PurePosixPath(files[0])
    pattern = f"{escape(str(path.parent))}/*" if path.parent.name else f"*{path.suffix}"
    return Kind(run.pipeline, files=pattern)


def successes(runs: Iterable[Trajectory]) -> dict[Kind, list[Trajectory]]:
    """By kind, in the given order. To make one change again is no further success."""
    found: dict[Kind, dict[str, Trajectory]] = {}
    for run in runs:
        if run.succeeded and run.diff and (kind := kind_of(run)):
            found.setdefault(kind, {}).setdefault(run.diff, run)
    return {kind: list(own.values()) for kind, own in found.items()}
