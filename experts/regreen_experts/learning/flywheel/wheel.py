"""One project's drafts, and the steps that move them on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.stored import SharedRecord
from regreen_experts.learning.flywheel.drafts import Draft, Standing
from regreen_experts.learning.flywheel.kinds import Kind, successes
from regreen_experts.learning.flywheel.snapshots import Snapshots
from regreen_experts.models import Model
from regreen_experts.pipelines.trajectories import Trajectories
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.registry import Expert, Registry, packages
from regreen_experts.registry.records import Outcome
from regreen_experts.symbols import SymbolIndex
from regreen_memory.masking import Gate

if TYPE_CHECKING:
    from regreen_experts.learning.flywheel.backtest import Backtest

FEWEST_SUCCESSES = 5
_MOST_SUCCESSES, _MOST_STOPPED = 8, 30


class _File(Struct):
    format: Literal[1] = 1
    drafts: list[Draft] = []
    spent: list[str] = []
    """The runs that a draft was made from. They count towards no other."""


class Flywheel:
    def __init__(
        self,
        folder: Path,
        registry: Registry,
        runs: Trajectories,
        warn: Callable[[str], None],
        gate: Callable[[], Gate],
    ) -> None:
        self._file = SharedRecord(folder / "drafts.json", _File, warn)
        self.snapshots = Snapshots(folder / "code.sqlite", gate)
        self._gate = gate
        self._registry = registry
        self._runs = runs

    def drafts(self) -> list[Draft]:
        return self._file.read().drafts

    def standings(self) -> list[Standing]:
        drafts = self.drafts()
        promoted = {draft.expert.name: draft for draft in drafts if draft.state == "promoted"}
        pairs = [(expert, promoted.get(expert.name)) for expert in self._registry.all()]
        pairs += [(draft.expert, draft) for draft in drafts if draft.state != "promoted"]
        return [Standing(e, self._registry.records.of(e.name), draft) for e, draft in pairs]

    def untested(self) -> list[Draft]:
        return [d for d in self.drafts() if (d.check, d.state) == ("backtest", "waiting")]

    def note(self, run: Trajectory, index: SymbolIndex | None = None) -> None:
        """Count a run, or count it anew. With the code that it ran on, it may enter an A/B."""
        # With no model to advise, a failure is not the expert's.
        if run.succeeded is None or not (run.succeeded or run.model):
            return
        if run.expert:
            outcome = Outcome(run.id, run.started, run.succeeded, run.seconds)
            self._registry.records.put(run.expert, outcome)
        if not (run.model and run.rung in (None, "model")):
            return
        for draft in self.drafts():
            if draft.is_on_trial and self._is_for(draft, run, index):
                is_ours, succeeded = run.expert == draft.expert.name, run.succeeded
                with self._file.changing() as file:
                    for at, own in enumerate(file.drafts):
                        if own.expert == draft.expert and own.is_on_trial:
                            own = file.drafts[at] = own.after(run.id, succeeded, is_ours=is_ours)
                            if own.state == "promoted":
                                self._install(own.expert)

    def _is_for(self, draft: Draft, run: Trajectory, index: SymbolIndex | None) -> bool:
        if run.expert == draft.expert.name or run.id in draft.theirs:
            return True
        if index is None or run.pipeline != draft.kind.pipeline:
            return False
        files = [*(t.partition("::")[0] for t in run.targets), *(s.file for s in run.suspects[:3])]
        return bool(self._registry.matching([draft.expert], index, run.words, run.failures, files))

    def _install(self, expert: Expert) -> None:
        package = packages.Package(expert, {"expert.yaml": packages.yaml_of(expert)})
        packages.install(package, self._registry.folders["learned"], None)

    def successes(self) -> dict[Kind, list[Trajectory]]:
        """Those that count towards a new draft, newest first."""
        file = self._file.read()
        serving = {e.name for e in self._registry.all() if e.lifecycle != "archived"}
        served = {
            draft.kind
            for draft in file.drafts
            if draft.state == "waiting"
            or (draft.state == "promoted" and draft.expert.name in serving)
        }
        runs = list(self._kept(self.snapshots.runs()))
        spent = {run.diff for run in runs if run.id in file.spent}
        found = successes(run for run in runs if run.diff not in spent)
        return {kind: own for kind, own in found.items() if kind not in served}

    def due(self) -> dict[Kind, list[Trajectory]]:
        return {k: runs for k, runs in self.successes().items() if len(runs) >= FEWEST_SUCCESSES}

    def draft(self, job: Job, model: Model) -> list[Draft]:
        """Have the model draft the experts that are due. No test is run."""
        from regreen_experts.learning.flywheel.drafting import drafted

        made = []
        for kind, runs in self.due().items():
            experts = [*self._registry.all(), *(draft.expert for draft in self.drafts())]
            taken = {expert.name.casefold() for expert in experts}
            draft = drafted(job, model, kind, runs[:_MOST_SUCCESSES], taken, self._gate())
            with self._file.changing() as file:
                # Another process may have been quicker.
                if set(file.spent).isdisjoint(draft.runs):
                    old = [own for own in file.drafts if own.state == "stopped"][:-_MOST_STOPPED]
                    file.drafts = [*(own for own in file.drafts if own not in old), draft]
                    kept = self.snapshots.runs()
                    file.spent = [*(id for id in file.spent if id in kept), *(r.id for r in runs)]
                    made.append(draft)
        return made

    def backtest(self, job: Job, backtest: "Backtest", root: Path) -> None:
        for draft in self.untested():
            tasks = [
                (run, index)
                for run in self._kept(list(draft.runs))
                if run.succeeded and (index := self.snapshots.restored(run.id, root))
            ]
            self._replace(draft, backtest.checked(job, draft, tasks))

    def unannounced(self) -> list[Draft]:
        """The drafts that await their backtest, each only the first time."""
        drafts = [draft for draft in self.untested() if not draft.is_announced]
        for draft in drafts:
            self._replace(draft, replace(draft, is_announced=True))
        return drafts

    def discard(self, name: str) -> None:
        if any(draft.expert.name == name for draft in self.drafts()):
            with self._file.changing() as file:
                file.drafts = [draft for draft in file.drafts if draft.expert.name != name]

    def _replace(self, old: Draft, new: Draft) -> None:
        with self._file.changing() as file:
            file.drafts = [
                new if (own.runs, own.check, own.state) == (old.runs, old.check, old.state) else own
                for own in file.drafts
            ]

    def _kept(self, ids: list[str]) -> Iterator[Trajectory]:
        for id in ids:
            with suppress(RegreenError):
                yield self._runs.get(id)
