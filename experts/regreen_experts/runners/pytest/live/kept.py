"""A copy and a live worker that follow the snapshots. Each edit restarts only what it must."""

import posixpath
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from regreen_experts.core.editor_files import is_of_an_editor
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.runners.configuration import is_configuration
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.pytest.launch import Launcher
from regreen_experts.runners.pytest.live.process import LiveProcess
from regreen_experts.runners.pytest.members import Member
from regreen_experts.runners.trees import remove
from regreen_experts.symbols import is_test_code

# Each leaves a little behind: old code, output, temporary files.
_MOST_ORDERS = 500
_MOST_FILES = 8


class KeptProcess:
    def __init__(
        self, permissions: Permissions, shelf: Shelf, member: Member, *, lasts: bool
    ) -> None:
        """One that `lasts` forks and takes edits. The other kind is for one run."""
        self.process: LiveProcess | None = None
        self.is_exact = True
        """Whether a new process would hold just what this one does."""
        self.collects = True
        """Whether its runner can collect more files later, as far as is known."""
        self._permissions, self._shelf, self._lasts = permissions, shelf, lasts
        self.member = member
        self._stack = ExitStack()
        self._held: tuple[Launcher, Copy] | None = None
        self._scope: Sequence[str] = ()
        self._edited: set[str] = set()
        self._is_dirty = self._has_imported = False

    def advance(self, sources: Sources) -> None:
        if self._held and not self._held[1].is_whole():
            self.close()
        if self._held and self._held[1].sources is not sources:
            if self.process:
                self.process.hurry()
            self._take(sources, self._held[1].advance(sources))
            self.tidy()
        if self._held is None:
            launcher = Launcher(sources, self._permissions, self._shelf, self.member)
            self._stack.callback(launcher.copies.close)
            self._stack.callback(launcher.drop_databases)
            self._held = launcher, self._stack.enter_context(launcher.copies.borrow())

    def _take(self, sources: Sources, changed: dict[str, bytes | None]) -> None:
        process = self.process
        changed = {file: old for file, old in changed.items() if not is_of_an_editor(file)}
        come_or_gone = {f for f, old in changed.items() if old is None or not sources.exists(f)}
        if any(is_configuration(f) or (_is_conftest(f) and f in come_or_gone) for f in changed):
            self.close()
        elif not (changed and process):
            return
        elif (
            not process.is_running
            or process.has_run_unforked
            # The new file may be the one that an import has missed.
            or (come_or_gone and process.errors)
            or any(_is_conftest(f) or "/migrations/" in f for f in changed)
            or any((f.endswith(".py") and f in come_or_gone) for f in changed)
        ):
            self.stop()
        else:
            self.is_exact &= not come_or_gone
            self._replace(process, changed)

    def _replace(self, process: LiveProcess, changed: dict[str, bytes | None]) -> None:
        code, data = {}, []
        for file, before in changed.items():
            is_listed = file in process.uncollected or file in process.tests
            if is_listed and process.collects and (is_test_code(file) or not file.endswith(".py")):
                self.is_exact &= process.tests.pop(file, None) is None
                process.uncollected[file] = None
                process.errors.pop(file, None)
                self._edited.add(file)
            elif file.endswith(".py"):
                with suppress(RegreenError):
                    code[file] = Sources.decode(file, before or b"")
                process.is_stale |= file not in code
            else:
                data.append(file)
        if code or data:
            process.ask(Job(), {"do": "replace", "code": code, "data": data})
        if process.is_stale:
            self.stop()

    def ready(self, job: Job) -> LiveProcess | None:
        """The process that is there, once it has ended what it was doing."""
        if self.process and self.process.is_running:
            self.process.wait(job)
        return self.process if self.process and self.process.is_running else None

    def started(self, job: Job, files: Sequence[str]) -> LiveProcess:
        """One that has collected these files, unless it can't. With none, it lists them all."""
        assert self._held is not None
        launcher, copy = self._held
        if self.process and self.process.alive:
            self.process.wait(job)
            is_missing = self._scope and not (files and set(files).issubset(self._scope))
            if not self.process.is_running or (is_missing and not self.process.collects):
                self.stop()
                room = max(_MOST_FILES - len(files), 0)
                earlier = filter(copy.sources.exists, self._scope[:room])
                files = files and [*dict.fromkeys([*files, *earlier])]
        if self.process is None or not self.process.alive:
            self.stop()
            self.tidy()
            remove(copy.temporary)
            self._scope, self.process = files, LiveProcess(launcher, copy, files, kept=self._lasts)
            self.process.wait(job)
            self._has_imported = True
        if self.process.is_ready:
            self.collects = self.process.collects
        return self._collect(job, self.process, files)

    def _collect(self, job: Job, process: LiveProcess, files: Sequence[str]) -> LiveProcess:
        for file in files:
            if process.alive and file in process.uncollected:
                job.check()
                edited, self._edited = sorted(self._edited), set()
                process.ask(job, {"do": "collect", "files": [file], "edited": edited})
                self._has_imported = True
                if file in process.errors and not self.is_exact:
                    # What a module registers at import may not bear a second import.
                    self.stop()
                    return self.started(job, files)
        return process

    def note_run(self) -> None:
        """Tests are about to run. What the imports have made in the copy must outlast them."""
        if self._held and self._has_imported:
            self._held[1].spare_new_files()
        self._is_dirty, self._has_imported = True, False

    def tidy(self) -> None:
        if self._held and self._is_dirty:
            if self.process:
                self.note_run()
            self._held[1].reset()
            self._is_dirty = False

    def renew(self) -> None:
        """Stop a process that has drifted from a new one, while nobody waits for it."""
        process = self.process
        if process and (
            not self.is_exact or process.has_run_unforked or process.orders > _MOST_ORDERS
        ):
            self.stop()
        self.tidy()

    def stop(self) -> None:
        if self.process:
            self.process.end()
            self._is_dirty = True
        if self._held:
            self._held[1].release()
        self.process, self.is_exact, self._edited = None, True, set()

    def close(self) -> None:
        self.stop()
        self._held = None
        self._stack.close()


def _is_conftest(file: str) -> bool:
    return posixpath.basename(file) == "conftest.py"
