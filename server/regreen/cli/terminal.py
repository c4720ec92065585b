"""A command's link to its user while it works: progress, questions, warnings and Ctrl-C."""

from __future__ import annotations

import atexit
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from rich.control import Control
from rich.text import Text

from regreen import api
from regreen.api import Cancelled
from regreen.cli.cause_views import ShownCauses
from regreen.cli.output import stderr, stdout, text
from regreen.cli.so_far import SoFar
from regreen.cli.views import show_diff

_Result = TypeVar("_Result")
# A second signal this long after the first means that the work does not heed its job.
_STUCK_SECONDS = 5
ENDING_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class Terminal:
    def __init__(self, flags: Mapping[str, object] | None = None) -> None:
        from rich.live import Live
        from rich.spinner import Spinner

        self.flags = dict(flags or {})
        """The settings that the command line overrides."""
        self.can_ask = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
        self.warnings: list[str] = []
        self.was_interrupted = False
        """By Ctrl-C, as opposed to a signal to end."""
        self.causes = ShownCauses()
        self.prints_causes = False
        """Whether a cause is printed as soon as it is known. Otherwise it is only progress."""
        self._stream = stderr()
        self._started = time.monotonic()
        self._progress = ("", "")
        self._so_far = SoFar(can_ask=self.can_ask)
        self._printed: dict[str, float] = {}
        self._spinner = Spinner("dots" if self._stream.mark("✓") == "✓" else "line", style="green")
        self._live = Live(
            get_renderable=self._status,
            console=self._stream.console,
            transient=True,
            refresh_per_second=10,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._provisional = ""
        """The diff that was last shown as provisional."""
        self._declined: set[str] = set()
        self._prompting = False
        self._questions: SimpleQueue[str] | None = None
        self._answers: SimpleQueue[bool] = SimpleQueue()

    def project(
        self, tests: Sequence[str] | None = None, *, stays_open: bool = False, **flags: object
    ) -> api.Workspace:
        """For a command that works on a project's code."""
        workspace = self.workspace(tests, stays_open=stays_open, **flags)
        workspace.require_project()
        return workspace

    def workspace(
        self, tests: Sequence[str] | None = None, *, stays_open: bool = False, **flags: object
    ) -> api.Workspace:
        root, member = api.place_for(tests or ())
        ask = self.ask if self.can_ask else None
        workspace = api.Workspace(
            root,
            member=member,
            flags=self.flags | flags,
            ask=ask,
            warn=self.warn,
            stays_open=stays_open,
        )
        # A script or a CI job expects to leave no process behind.
        if self.can_ask:
            atexit.register(_distil_afterwards, workspace)
        return workspace

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self._stream.line(text("warning: ", "bold yellow"), message)

    def ask(self, question: str) -> bool:
        if self._questions is None:
            return self._prompt(question)
        if question in self._declined:
            return False
        # Only the main thread can be interrupted while it reads the keyboard.
        self._questions.put(question)
        if not (is_yes := self._answers.get()):
            self._declined.add(question)
        return is_yes

    def choose(self, question: str, choices: Sequence[str]) -> int | None:
        """The index of the one that the user picked. None for any other answer."""
        self._stream.line(question)
        numbers = [str(number) for number in range(1, len(choices) + 1)]
        for number, choice in zip(numbers, choices, strict=True):
            self._stream.line(text(f"{number}  ", "bold"), choice, indent=2)
        self._stream.console.print(text(f"[{'/'.join(numbers)}/N] ", "bold"), end="")
        answer = sys.stdin.readline().strip()
        return int(answer) - 1 if answer in numbers else None

    def work(self, task: Callable[[api.Job], _Result]) -> _Result:
        """Do long work in a thread, so that this one is free to cancel it on a signal."""
        worker, work = api.Worker(), api.Work(task, self._report)
        self._questions = SimpleQueue()
        try:
            with self._signals(work.job), closing(worker):
                worker.submit(work)
                while not work.future.done():
                    if self._stream.console.is_interactive:
                        self._live.start()
                    wait([work.future], timeout=0.1)
                    self._answer(work.job, self._questions)
                    if self._so_far.take_on_enter():
                        # The echo has moved the cursor down from where the spinner left it.
                        self._stream.console.control(Control.move(y=-1))
        finally:
            self._so_far.suspects, self._so_far.guess = (), None
            self._live.stop()
            self._questions = None
        result = work.future.result()
        work.job.check()
        return result

    @contextmanager
    def _signals(self, job: api.Job) -> Iterator[None]:
        first = math.inf

        def cancel(number: int, frame: object) -> None:
            nonlocal first
            first = min(first, time.monotonic())
            if time.monotonic() - first > _STUCK_SECONDS:
                self._live.stop()
                os._exit(130)
            self._progress = ("stop", "Ending the test processes")
            self.was_interrupted = number == signal.SIGINT
            job.cancel()
            if self._prompting:
                raise Cancelled

        heeded = [n for n in ENDING_SIGNALS if signal.getsignal(n) is not signal.SIG_IGN]
        before = {number: signal.signal(number, cancel) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _answer(self, job: api.Job, questions: SimpleQueue[str]) -> None:
        try:
            question = questions.get_nowait()
        except Empty:
            return
        answer = False
        try:
            self._live.stop()
            self._prompting = True
            answer = not job.cancelled and self._prompt(question)
        except Cancelled:
            self._stream.line()
        finally:
            self._prompting = False
            self._answers.put(answer)

    def _prompt(self, question: str) -> bool:
        self._stream.line(question)
        self._stream.console.print(text("[y/N] ", "bold"), end="")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def _report(self, event: api.Event) -> None:
        match event:
            case api.Explained() if self.prints_causes:
                out = stdout()
                # On a terminal, only the spinner's own console can print above the spinner.
                is_shared = out.is_terminal and self._stream.is_terminal
                out = self._stream if is_shared else out
                self.causes.show(out, event.cause, event.explanation, event.tests)
                return
            case api.Explained():
                stage, message = "cause", event.explanation
            case api.Progress():
                stage, message = event.stage, event.message
            case api.SuspectsFound():
                self._so_far.suspects = event.suspects
                return
            case api.BestGuess():
                self._so_far.guess = event
                if not event.diff:
                    return
                stage, message = "guess", event.message
            case api.ProvisionalFix():
                self._so_far.guess = None
                self._show_provisional(event.message, event.diff)
                stage, message = "verify", f"Provisional: {event.message}"
            case api.Withdrawn():
                self._show_provisional(event.reason, "")
                stage, message = "verify", f"Withdrawn: {event.reason}"
            case _:
                return
        now = time.monotonic()
        # A log gets each stage's first line, and then one every few seconds.
        if not self._stream.console.is_interactive and now - self._printed.get(stage, -10) >= 5:
            self._printed[stage] = now
            self._stream.line(f"{stage}: {message}")
        self._progress = (stage, message)

    def _show_provisional(self, message: str, diff: str) -> None:
        """With no diff, the last one is withdrawn."""
        if diff == self._provisional:
            return
        self._provisional = diff
        title = "Provisional fix, not verified yet" if diff else "The provisional fix is withdrawn"
        self._stream.line(text(title, "bold yellow"))
        self._stream.line(message, indent=2)
        show_diff(self._stream, diff)
        self._stream.line()

    def _status(self) -> Text:
        stage, message = self._progress
        now = time.monotonic()
        status = Text.assemble(
            self._spinner.render(now),  # type: ignore[arg-type]
            text(f" {now - self._started:3.0f}s ", "dim"),
            text(f"{stage:<7}", "bold"),
            text(" ".join(message.split())),
        )
        return Text("\n", no_wrap=True, overflow="crop").join([*self._so_far.rows(), status])


def _distil_afterwards(workspace: api.Workspace) -> None:
    """In a process of its own, so the user has the prompt back. If it fails, the runs wait on."""
    if not workspace.learning.has_news:
        return
    flags = {"--model": "model", "--model-url": "model_url"}
    options = [f"{flag}={own}" for flag, key in flags.items() if (own := workspace.flags.get(key))]
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-P", "-m", "regreen", "learn", "runs", *options],
            cwd=workspace.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
