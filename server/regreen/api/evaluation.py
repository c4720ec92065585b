"""The facade's side for `regreen eval`."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec.structs import replace

from regreen.api.workspace import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evaluation import experiments, staging
from regreen_experts.evaluation.cases import Bug, Cases, Question, read_cases
from regreen_experts.evaluation.outcomes import Outcome, counting, left_out, totals
from regreen_experts.evaluation.report import Experiment, Report
from regreen_experts.evaluation.search import Answer, scores_of
from regreen_experts.locator.passes import Passes
from regreen_experts.pipelines.expert_advice import ExpertAdvice
from regreen_experts.pipelines.report import Repair
from regreen_memory import Memory
from regreen_memory.atomic import write_all


class Evaluation:
    def __init__(self, workspace: Workspace, case_file: Path, output: Path) -> None:
        self._workspace = workspace
        self._cases: Cases = read_cases(case_file)
        self._output = output
        self.written: list[Path] = []

    def search(self, job: Job, top_k: int, read_log: Callable[[str], str]) -> Report:
        if not self._cases.questions:
            raise RegreenError(f"{self._cases.path} has no `questions`.")
        self._workspace.settings(ask=True)
        answers = tuple(self._answer(job, each, top_k, read_log) for each in self._cases.questions)
        report = Report(evaluation="search", summary=scores_of(answers, top_k), results=answers)
        self._write(report)
        return report

    def repairs(self, job: Job, name: Experiment, runs: int = 1) -> Report:
        """The JSON is written after each repair, so that an interruption loses only one."""
        workspace, outcomes = self._workspace, list[Outcome]()
        memory = workspace.notes.memory
        if not self._cases.bugs:
            raise RegreenError(f"{self._cases.path} has no `bugs`.")
        if not workspace.settings(ask=True).memory.recalls and name == "ablation":
            raise RegreenError("Recall is turned off in the `memory` settings: nothing to compare.")
        bugs = [partial(self._staged, bug) for bug in self._cases.bugs]
        # A slip in the last case must not show only after hours.
        for staged in bugs:
            job.check()
            staged()
        with self._writing():
            self._output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="regreen-eval-") as scratch:
            lab = experiments.Experiments(self._repair, memory, Path(scratch))
            for outcome in {
                "trajectory": lab.trajectory(job, bugs),
                "ablation": lab.ablation(job, bugs, runs),
                "learning-curve": lab.learning_curve(job, bugs),
            }[name]:
                outcomes.append(outcome)
                self._write(_report(name, outcomes, complete=False))
        if name == "ablation" and not any(outcome.notes for outcome in outcomes):
            workspace.warn("Memory has no note from before these bugs, so the sides are the same.")
        self._write(report := _report(name, outcomes, complete=True))
        return report

    def _answer(
        self, job: Job, question: Question, top_k: int, read_log: Callable[[str], str]
    ) -> Answer:
        job.check()
        job.report("recall", f"Question {question.id}")
        notes, cases = self._workspace.notes, self._cases
        try:
            expected = tuple(notes.get(id).note.id for id in question.expect)
            log = read_log(str(cases.beside(question.log))) if question.log else ""
        except RegreenError as error:
            raise cases.error(question, error) from error
        found = notes.search(question.text, log, top_k)
        return Answer(question.id, expected, tuple(each.note.id for each in found))

    def _staged(self, bug: Bug) -> staging.StagedBug:
        cases = self._cases
        tests = tuple(_with_slashes(test) for test in bug.tests)
        try:
            if bug.commit:
                return staging.from_commit(bug.id, self._workspace.root, bug.commit, tests)
            fixed = cases.beside(bug.fixed) if bug.fixed else None
            return staging.from_folder(bug.id, cases.beside(bug.folder), fixed, tests)
        except RegreenError as error:
            raise cases.error(bug, error) from error

    def _repair(self, job: Job, bug: staging.StagedBug, memory: Memory) -> Repair:
        """As `regreen fix` would in the bug's project, with this project's experts."""
        own, root = self._workspace, bug.index.sources.root
        workspace = Workspace(root, flags=own.flags, ask=own.ask, warn=own.warn)
        settings, experts = workspace.settings(ask=True), copy(own.experts.registry)
        experts.challengers = tuple
        repairer = workspace.repairs.repairer(workspace.model("repair"))
        repairer = replace(repairer, memory=memory, advice=ExpertAdvice(experts))
        with tempfile.TemporaryDirectory(prefix="regreen-eval-") as scratch:
            repairer = replace(repairer, passes=Passes(root, Path(scratch, "passes.json")))
            repair = repairer.repair(job, bug.index, bug.tests, settings.budget)
        for warning in repair.warnings:
            own.warn(f"{bug.id}: {warning}")
        return repair

    def _write(self, report: Report) -> None:
        raw, plot = (self._output / f"{report.evaluation}.{kind}" for kind in ("json", "png"))
        with self._writing():
            write_all({raw: msgspec.json.format(msgspec.json.encode(report)) + b"\n"})
            self.written = [raw]
            # An older run's picture would pass for this one's.
            plot.unlink(missing_ok=True)
            if report.complete and find_spec("matplotlib"):
                from regreen_experts.evaluation.plots import png_of

                write_all({plot: png_of(report)})
                self.written.append(plot)
            elif report.complete:
                self._workspace.warn("No plot was drawn. For one, install `regreen[plots]`.")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RegreenError(f"Can't write to {self._output}: {error.strerror}.") from error


def _with_slashes(test: str) -> str:
    file, separator, name = test.partition("::")
    return os.path.normpath(file).replace("\\", "/") + separator + name


def _report(name: Experiment, outcomes: list[Outcome], *, complete: bool) -> Report:
    usable = counting(outcomes)
    return Report(
        evaluation=name,
        complete=complete,
        summary=totals(usable)
        if name == "trajectory"
        else experiments.ablation_of(usable)
        if name == "ablation"
        else experiments.curve_of(usable),
        left_out=left_out(outcomes),
        results=tuple(outcomes),
    )
