"""What the server keeps for one project."""

import asyncio
import concurrent.futures
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types
from msgspec import Struct

from regreen.api import Codebase, Recalled, Repair, Run, ShownChange, Symbol, Worker, Workspace
from regreen.lsp.accepted import AcceptedFixes
from regreen.lsp.failing import Failing
from regreen.lsp.failures import Failures
from regreen.lsp.known_cause import Moment
from regreen.lsp.live_state import LiveState
from regreen.lsp.marks import ByFile, Marks
from regreen.lsp.progress import ShownWork
from regreen.lsp.view import View

_VIEW_SECONDS = 1.0
"""Most source files are not watched, so what was read of them is trusted for this long."""


class Proposal(Struct, frozen=True):
    id: str
    repair: Repair
    failures: list[Failing]
    edits: int
    """The project's count of edits when the fix was verified."""
    action: str
    """What accepting it does, in the words of a button."""
    is_alternative: bool
    """Whether it is another side than the one that the user asked for."""
    cause: str | None
    explanation: str
    """Of every known cause."""
    change: ShownChange

    @property
    def title(self) -> str:
        files = ", ".join(change.file for change in self.repair.patch.changes)
        return self.repair.summary or f"Change {files}"


class Project:
    def __init__(self, workspace: Workspace, view_of: Callable[[Codebase], View]) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.failures = Failures()
        self.seen: dict[str, Recalled] = {}
        """The case that is remembered for a failing test."""
        self.notes_revision: object = None
        """The notes that the client was last told of."""
        self.proposals: list[Proposal] = []
        """The sides of one repair. Accepting one ends them all."""
        self.settling = asyncio.Lock()
        """Held while the proposal is accepted or rejected, so that it happens once."""
        self.accepted = AcceptedFixes(self.failures)
        self.live = LiveState()
        self.edits = 0
        """Counts the changes to source code, to tell whether a verdict is still about today's."""
        self.work: list[ShownWork[Any]] = []
        """The long work that is running, then any that waits its turn."""
        self.worker = Worker()
        self.tasks: list[asyncio.Task[None]] = []
        """What goes on in the background for as long as the project is open."""
        self.diagnostics: dict[str, list[types.Diagnostic]] = {}
        """As last published, by file."""
        self.marks = Marks()
        self.marked_at = 0
        """Marks are made in the background, and an earlier turn's must not replace a later's."""
        self.typed_again: ByFile = {}
        self.is_streaming = self.has_news = False
        self.is_restored = asyncio.Event()
        self.unkept = asyncio.Event()
        """Set when the results may differ from those that are kept for the next start."""
        self.typed_in: set[str] = set()
        """The documents that have changed since the last pause."""
        self.deleted: dict[str, str] = {}
        """The text of open documents whose files were deleted. The tests do not see it."""
        self.shifted: set[str] = set()
        """Files typed in since then, whose diagnostics the editor has moved by its own guess."""
        self.publishing = asyncio.Lock()
        self.stale = asyncio.Event()
        """Set when the diagnostics may have to change."""
        self.disk_changed = asyncio.Event()
        self.watched: frozenset[str] = frozenset()
        """The files that the failures point into."""
        self.prepared: set[str] = set()
        """The open files for which all that a hover needs has been read."""
        self.warnings: dict[str, tuple[str, list[types.Diagnostic]]] = {}
        """For each open file, its text and the rejected solutions that are typed in it."""
        self._on_disk: set[str] = set()
        self._view_of = view_of
        self._view: View | None = None
        self._viewed_at = 0.0
        self._placed: dict[tuple[str, str], tuple[object, list[Recalled]]] = {}

    @property
    def view(self) -> View:
        """A snapshot that all reads share until something changes."""
        if self._view is None or time.monotonic() - self._viewed_at > _VIEW_SECONDS:
            self._view, self._viewed_at = self.snapshot(), time.monotonic()
        return self._view

    def snapshot(self) -> View:
        return self._view_of(self.workspace.codebase())

    def moment(self, *, knows_secrets: bool = False) -> Moment:
        """For the worker's thread."""
        if not knows_secrets:
            self.workspace.secrets.refresh()
        edits = self.edits
        return Moment.of(self.snapshot(), edits, self.workspace.secrets.masked)

    def ran(self, moment: Moment, run: Run, whole: Sequence[str], found: list[Failing]) -> bool:
        """As `Failures.ran`. A remembered case stays only with a failure that is the same."""
        before = {test: self.failures.get(test) for test in self.seen}
        is_news = self.failures.ran(moment, run, whole, found)
        self.seen = {
            test: case
            for test, case in self.seen.items()
            if (old := before[test]) and (now := self.failures.get(test))
            if now is old or now.is_like(old)
        }
        return is_news

    def changed(self) -> None:
        """What was found out about the code is now about older code."""
        self.edits += 1
        self.live.prepared = None
        self.forget_view()
        self.stale.set()

    def forget_view(self) -> None:
        self._view = None

    def notes_at(self, view: View, symbol: Symbol) -> list[Recalled]:
        """Kept until the symbol, the names beside it or the notes change, or a file is saved."""
        placed, key = self._placed, (symbol.file, symbol.name)
        code = view.codebase.lines(symbol.file)[symbol.line - 1 : symbol.end_line]
        state = code, view.names(symbol.file)
        if key not in placed or placed[key][0] != state:
            placed[key] = state, self.workspace.notes.on(view.codebase, symbol)
        return placed[key][1]

    def notes_in(self, view: View, file: str) -> dict[Symbol, list[Recalled]]:
        symbols = view.codebase.outline(file).symbols
        return {symbol: notes for symbol in symbols if (notes := self.notes_at(view, symbol))}

    def forget_places(self) -> None:
        """A note follows a function that has left another file."""
        self._placed, self.prepared, self.warnings = {}, set(), {}
        self.forget_view()
        self.stale.set()

    def forget_notes(self) -> None:
        self.notes_revision = self.workspace.notes.revision
        self.forget_places()

    def set_buffer(self, file: str, text: str | None) -> None:
        self.deleted.pop(file, None)
        self._on_disk.discard(file)
        if text is None:
            self.workspace.buffers.pop(file, None)
        else:
            self.workspace.buffers[file] = text
            if os.path.exists(self.root / file):
                self._on_disk.add(file)
        self.shifted.add(file)
        self.typed_in.add(file)
        self.forget_view()
        self.stale.set()

    def notice_deletions(self) -> None:
        """An editor keeps a deleted file open. It counts again once it is back, or typed in."""
        for file, text in (self.workspace.buffers | self.deleted).items():
            if os.path.exists(self.root / file):
                self._on_disk.add(file)
                if file in self.deleted:
                    self.set_buffer(file, text)
            elif file in self._on_disk:
                self.set_buffer(file, None)
                self.deleted[file] = text

    async def stop_work(self) -> bool:
        """Cancel all work and wait for its processes to end. False if there was none."""
        running, quiet, was_following = list(self.work), self.live.work, self.live.stop()
        for work in running:
            work.job.cancel()
        for work in running:
            await work.ended.wait()
        if quiet:
            await asyncio.to_thread(concurrent.futures.wait, [quiet.future])
        return bool(running) or was_following

    async def close(self) -> None:
        self.live.has_begun = False
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(self.stop_work(), asyncio.to_thread(self.worker.close))
        await asyncio.wait(self.tasks)
        if "live" in vars(self.workspace):
            await asyncio.to_thread(self.workspace.live.close)
