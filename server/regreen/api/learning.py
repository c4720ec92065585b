"""The facade's side for learning. What it does unasked never fails the work that it watches."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.notes import Notes, reported
from regreen.api.terminal_runs import TerminalRuns
from regreen.folders import cache_folder, project_folder
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Run
from regreen_experts.learning.distilling import Queue, distil
from regreen_experts.learning.history import CURSOR, Cursor, learn_history
from regreen_experts.learning.note_importer import Learned, NoteImporter
from regreen_experts.models import Model
from regreen_experts.models.settings import ModelEntry
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.trajectories import Trajectories
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.git import Git
from regreen_memory.upkeep import batches

_RETRY_SECONDS = 600
_SOME_HISTORY = 50


class Learning:
    def __init__(
        self, workspace: BaseWorkspace, notes: Notes, experts: Experts, store: Trajectories
    ) -> None:
        self._workspace = workspace
        self._notes, self._experts, self._store = notes, experts, store
        self._folder = project_folder(workspace.root)
        self._cache = cache_folder() / "learning" / self._folder.name
        self._queue = Queue(self._folder / "to-distil")
        self.has_news = False
        """Whether a run has ended that a model may learn from."""
        self._resting_until = 0.0

    @reported()
    def history(self, job: Job, *, dry_run: bool = False) -> Learned:
        return learn_history(job, self._asked(dry_run))

    def offers_history(self) -> bool:
        """True once for a project with a history worth reading: the caller then makes the offer."""
        offered, memory = self._folder / "history-offered", self._notes.memory
        with suppress(OSError, RegreenError), reported():
            if offered.exists() or not self._captures or batches.cursor(memory, CURSOR, Cursor):
                return False
            if Git(self._workspace.root).count(["HEAD"], _SOME_HISTORY) == _SOME_HISTORY:
                self._folder.mkdir(parents=True, exist_ok=True)
                offered.touch(exist_ok=False)
                return True
        return False

    @reported()
    def transcripts(self, job: Job, folder: Path, *, dry_run: bool = False) -> Learned:
        from regreen_experts.learning.transcripts import learn_transcripts

        importer = self._asked(dry_run)
        self._model()
        with self._alone("transcripts"):
            return learn_transcripts(job, importer, folder, self._model, self._workspace.warn)

    @reported()
    def runs(self, job: Job, *, dry_run: bool = False) -> Learned:
        """Distil the runs that wait, and let the model draft an expert if one is due."""
        importer = self._asked(dry_run)
        with self._alone("runs"):
            learned = distil(job, importer, self._queue, self._store.get, self._model)
            if not dry_run and self._experts.draft_is_due():
                self._experts.draft(job)
        return learned

    @reported()
    def undo(self, *, dry_run: bool = False) -> batches.Undone | None:
        return batches.undo(self._notes.memory, dry_run=dry_run)

    def saw_tests(self, index: SymbolIndex, run: Run) -> None:
        """Tests have run on the user's own code."""
        with self._workspace.harmless("learn from your work"):
            if self._watches:
                from regreen_experts.learning.own_fixes import watching

                watching.saw_tests(NoteImporter(self._notes.memory, index), self._cache, run)

    def saw_last_failed(self) -> None:
        """pytest's list of failures has changed, after a run in a terminal."""
        workspace = self._workspace
        # A file that is gone or still empty doesn't say that every test passed.
        with workspace.harmless("learn from your work"), suppress(FileNotFoundError):
            terminal = TerminalRuns(workspace)
            if self._watches and (listed_at := terminal.listed_at()):
                from regreen_experts.learning.own_fixes import watching

                # A terminal runs what is on disk, not what is in the buffers.
                saved = workspace.snapshot().over(Sources(workspace.root))
                importer = NoteImporter(self._notes.memory, saved)
                watching.saw_last_failed(importer, self._cache, terminal.failed(), listed_at)

    def saw_applied(self, repair: Repair) -> None:
        with self._workspace.harmless("learn from your work"):
            if self._watches:
                from regreen_experts.learning.own_fixes import watching

                watching.saw_applied(self._cache, (each.test for each in repair.run.failures))

    def saw_run(self, trajectory: Trajectory) -> None:
        """A repair, task or diagnosis has ended. This only queues it."""
        settings = self._workspace.settings()
        chain = settings.models.chain("distil")
        # With nothing set, only a run that found a model shows that there is one.
        if self._captures and chain and (trajectory.model or chain != (ModelEntry(),)):
            self.has_news = True
            if settings.learn.distil:
                self._queue.add(trajectory)

    def waiting(self) -> int:
        """How many runs have yet to be distilled."""
        return len(self._queue.ids())

    def catch_up(self, job: Job) -> None:
        """`runs` as a worker's chore. Without a model that answers, they go on waiting."""
        if time.monotonic() < self._resting_until:
            return
        with self._workspace.harmless("learn from your work"), suppress(RegreenError):
            if not (self.has_news or any((self._folder / "to-distil").glob("*.run"))):
                return
            self.has_news = False
            self._resting_until = time.monotonic() + _RETRY_SECONDS
            with suppress(Cancelled):
                if self._workspace.settings().learn.distil:
                    self.runs(job)
                else:
                    self._experts.draft(job)
            self._resting_until = 0.0

    @property
    def _captures(self) -> bool:
        return self._workspace.settings().memory.captures

    @property
    def _watches(self) -> bool:
        return self._captures and self._workspace.settings().learn.own_fixes

    def _asked(self, dry_run: bool) -> NoteImporter:
        if not dry_run and not self._captures:
            raise RegreenError("Learning is turned off by `memory.enabled` or `memory.capture`.")
        return NoteImporter(self._notes.memory, self._workspace.snapshot(), dry_run=dry_run)

    def _model(self) -> Model:
        if model := self._workspace.model("distil"):
            return model
        raise RegreenError("This needs a model. Name one with --model, or as `models.distil`.")

    @contextmanager
    def _alone(self, what: str) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            self._cache.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock = FileLock(self._cache / f"{what}.lock").acquire(timeout=0)
        except Timeout:
            raise RegreenError(f"Another Regreen is reading this project's {what}.") from None
        except OSError as error:
            raise RegreenError(f"Can't write to {self._cache}: {error.strerror}.") from error
        with lock:
            yield
