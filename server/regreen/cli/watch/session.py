"""Runs the live loop at each save, and does what the keys ask for."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from regreen import api
from regreen.api import Cancelled, RegreenError
from regreen.cli.terminal import ENDING_SIGNALS, Terminal
from regreen.cli.watch.board import Board
from regreen.cli.watch.fixing import fix
from regreen.cli.watch.inputs import SUSPEND, Inputs
from regreen.cli.watch.log import Log
from regreen.cli.watch.screen import Screen

_QUIT = ("q", "\x04")


class Watch:
    def __init__(self, workspace: api.Workspace, inputs: Inputs, view: Screen | Log) -> None:
        self._workspace, self._inputs, self._view = workspace, inputs, view
        self._board = Board(workspace.secrets.masked)
        self._worker = api.Worker()
        self._work: api.Work[None] | None = None
        self._saved: list[str] = []
        self._outcome = ""
        self._began = time.time()

    def run(self) -> None:
        """Until the user quits. A signal to end raises `Cancelled`."""
        workspace, later = self._workspace, self._inputs.later
        workspace.on_warning = lambda message: later(partial(self._warn, message))
        with ExitStack() as stack:
            stop_heeding = stack.enter_context(self._signals())
            stack.callback(workspace.live.close)
            stack.enter_context(closing(self._worker))
            stack.enter_context(api.watching_files(workspace.root, self._on_save))
            stack.callback(stop_heeding)
            self._follow([])
            while (key := self._until_leaving()) not in _QUIT:
                if key != SUSPEND:
                    self._fix(update_tests=key == "u")
                elif sys.platform != "win32":
                    os.kill(os.getpid(), signal.SIGTSTP)

    def _until_leaving(self) -> str:
        """Keep the view current until a key needs the terminal for something else."""
        board, inputs = self._board, self._inputs
        with self._view.opened(), inputs.single_keys():
            while True:
                inputs.catch_up()
                if saved := self._saved:
                    self._saved = []
                    # It stays for the save that a fix makes, and no longer.
                    board.note, self._outcome = self._outcome, ""
                    self._follow(sorted(set(saved)))
                self._view.show(board)
                if key := inputs.wait():
                    board.note = ""
                if key in (*_QUIT, SUSPEND) or (key in ("f", "u") and board.failures):
                    return key
                if key in ("n", "p"):
                    board.move(1 if key == "n" else -1)
                elif key == "a":
                    self._follow([])

    def _on_save(self, changes: api.FileChanges) -> None:
        # The first run has whatever was written before the start.
        files = [file for file, when in changes.items() if when >= self._began]
        self._inputs.later(lambda: self._saved.extend(files))

    def _warn(self, message: str) -> None:
        if message not in self._board.warnings:
            self._board.warnings.append(message)

    def _follow(self, changed: list[str] | None) -> None:
        """Start the loop, which cancels the last. With None, it carries on from where that was."""
        workspace, board = self._workspace, self._board
        codebase, failing = workspace.codebase(), list(board.failures)
        if changed is not None:
            board.begin(codebase, changed)
        board.doing = "Starting"

        def if_current(call: Callable[[], object]) -> None:
            self._inputs.later(lambda: call() if self._work is work else None)

        def task(job: api.Job) -> None:
            workspace.secrets.refresh()
            if changed is not None:
                workspace.live.forget()
            workspace.live.follow(
                job, codebase, failing, lambda news: if_current(partial(board.take, news))
            )

        def report(event: api.Event) -> None:
            if isinstance(event, api.Progress):
                if_current(partial(setattr, board, "doing", event.message))

        work = self._work = api.Work(task, report, yields=True)
        work.future.add_done_callback(lambda _: if_current(partial(self._ended, work)))
        self._worker.submit(work)

    def _ended(self, work: api.Work[None]) -> None:
        self._board.doing = ""
        try:
            work.future.result()
        except Cancelled:
            pass
        except RegreenError as error:
            self._board.error = str(error)

    def _fix(self, *, update_tests: bool) -> None:
        workspace, board = self._workspace, self._board
        if work := self._work:
            work.job.cancel()
            wait([work.future])
        self._inputs.catch_up()
        terminal = Terminal(workspace.flags)
        workspace.ask = terminal.ask
        try:
            tests, key = board.like_chosen(), self._inputs.key
            board.note, is_applied = fix(
                terminal,
                workspace,
                tests,
                key,
                update_tests=update_tests,
                so_far=not board.is_whole,
            )
            self._outcome = board.note if is_applied else ""
        except Cancelled:
            # Only Ctrl-C during the work leads back to the tests.
            if not terminal.was_interrupted:
                raise
            board.note = "Stopped."
        except RegreenError as error:
            board.note = str(error)
        board.prepared = None
        self._follow(None)

    @contextmanager
    def _signals(self) -> Iterator[Callable[[], None]]:
        """Gives a way to have them ignored, so that none cuts the clean-up short."""
        is_heeded = True

        def stop_heeding() -> None:
            nonlocal is_heeded
            is_heeded = False

        def end(number: int, frame: object) -> None:
            if is_heeded:
                stop_heeding()
                raise Cancelled

        heeded = (n for n in ENDING_SIGNALS if signal.getsignal(n) is not signal.SIG_IGN)
        before = {number: signal.signal(number, end) for number in heeded}
        if sys.platform != "win32":
            redraw = partial(self._inputs.later, lambda: None)
            before[signal.SIGWINCH] = signal.signal(signal.SIGWINCH, lambda *_: redraw())
        try:
            yield stop_heeding
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
