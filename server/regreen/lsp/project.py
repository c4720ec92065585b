"""What the server keeps for one project."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from lsprotocol import types

from regreen.api import Workspace
from regreen.lsp.failures import Failing, Failures
from regreen.lsp.view import View
from regreen_experts.core.patch import Patch
from regreen_experts.symbols import Symbol, SymbolIndex

if TYPE_CHECKING:
    from regreen.lsp.proposals import Proposal
    from regreen.lsp.work import Work
    from regreen_memory import Recalled


class Project:
    def __init__(self, workspace: Workspace, view_of: Callable[[SymbolIndex], View]) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.failures = Failures()
        self.seen: dict[str, Recalled] = {}
        """The case that is remembered for a failing test."""
        self.catalog: object = None
        """The notes that the client was last told of."""
        self.proposal: Proposal | None = None
        self.settling = asyncio.Lock()
        """Held while the proposal is accepted or rejected, so that it happens once."""
        self.accepted: tuple[Patch, list[Failing]] | None = None
        """The last fix and the failures that it ended, which an undo brings back."""
        self.edits = 0
        """Counts the changes to source code, to tell whether a verdict is still about today's."""
        self.work: list[Work] = []
        """The long work that is running, then any that waits its turn."""
        self.turn = asyncio.Lock()
        self.diagnostics: dict[str, list[types.Diagnostic]] = {}
        """As last published, by file."""
        self.shifted: set[str] = set()
        """Files typed in since then, whose diagnostics the editor has moved by its own guess."""
        self.publishing = asyncio.Lock()
        self.stale = asyncio.Event()
        """Set when the diagnostics may have to change."""
        self.prepared: set[str] = set()
        """The open files for which all that a hover needs has been read."""
        self.warnings: dict[str, tuple[str, list[types.Diagnostic]]] = {}
        """For each open file, its text and the rejected solutions that are typed in it."""
        self._view_of = view_of
        self._view: View | None = None
        self._placed: dict[tuple[str, str], tuple[object, list[Recalled]]] = {}

    @property
    def view(self) -> View:
        """A snapshot that all reads share until something changes."""
        if self._view is None:
            self._view = self.snapshot()
        return self._view

    def snapshot(self) -> View:
        return self._view_of(self.workspace.snapshot())

    def forget_view(self) -> None:
        self._view = None

    def notes_at(self, view: View, symbol: Symbol) -> "list[Recalled]":
        """Kept until the symbol, the names beside it or the notes change, or a file is saved."""
        placed, key = self._placed, (symbol.file, symbol.name)
        code = view.lines(symbol.file)[symbol.line - 1 : symbol.end_line]
        state = code, view.names(symbol.file)
        if key not in placed or placed[key][0] != state:
            placed[key] = state, self.workspace.notes.at(view.index, symbol)
        return placed[key][1]

    def notes_in(self, view: View, file: str) -> "dict[Symbol, list[Recalled]]":
        symbols = view.index.outline(file).symbols
        return {symbol: notes for symbol in symbols if (notes := self.notes_at(view, symbol))}

    def forget_places(self) -> None:
        """A note follows a function that has left another file."""
        self._placed, self.prepared, self.warnings = {}, set(), {}
        self.forget_view()
        self.stale.set()

    def forget_notes(self) -> None:
        self.catalog = self.workspace.notes.memory.store.catalog
        self.forget_places()

    def set_buffer(self, file: str, text: str | None) -> None:
        if text is None:
            self.workspace.buffers.pop(file, None)
        else:
            self.workspace.buffers[file] = text
        self.shifted.add(file)
        self.forget_view()
        self.stale.set()
