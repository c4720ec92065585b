"""Long work: in a thread, one piece at a time in each project, with progress and cancellation."""

import asyncio
import concurrent.futures
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.lsp.client import Client, Level
from regreen.lsp.commands import Nothing, Reply
from regreen.lsp.plain import plain
from regreen.lsp.project import Project
from regreen.lsp.provisional import Provisional
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.events import Event, Progress, ProvisionalFix, Spent, Withdrawn
from regreen_experts.core.job import Job

if TYPE_CHECKING:
    from regreen.lsp.session import Session

T = TypeVar("T")


class Work:
    def __init__(self, session: "Session", title: str, *, yields: bool) -> None:
        self.title = title
        self.yields = yields
        self.token = str(uuid.uuid4())
        self.stage, self.message = "test", plain(title)
        self.ended = asyncio.Event()
        self._session = session
        self._has_begun = False
        self._provisional = Provisional(session.client, self.token)
        self.declined: set[str] = set()
        """The questions that the user has said no to, which this work does not put again."""
        loop = asyncio.get_running_loop()

        def listen(event: Event) -> None:
            loop.call_soon_threadsafe(self._report, event)

        self.job = Job(listen)

    async def show_progress(self) -> None:
        self._session.status.send()
        if not self._session.client.supports("window.work_done_progress"):
            return
        progress = self._session.server.work_done_progress
        with suppress(JsonRpcException):
            await progress.create_async(self.token)
            self._has_begun = True
            progress.begin(
                self.token, types.WorkDoneProgressBegin(title=plain(self.title), cancellable=True)
            )

    def _report(self, event: Event) -> None:
        if self.ended.is_set():
            return
        match event:
            case Spent():
                return
            case ProvisionalFix():
                self._provisional.show(event.message, event.diff)
                stage, message = "verify", f"Provisional: {event.message}"
            case Withdrawn():
                self._provisional.withdraw(event.reason)
                stage, message = "verify", event.reason
            case Progress():
                stage, message = event.stage, event.message
        self.stage, self.message = stage, plain(message)
        self._session.status.send()
        if self._has_begun:
            self._session.server.work_done_progress.report(
                self.token, types.WorkDoneProgressReport(message=self.message, cancellable=True)
            )

    def end(self) -> None:
        self.ended.set()
        self._provisional.close()
        self._session.status.send()
        if self._has_begun:
            self._session.server.work_done_progress.end(self.token, types.WorkDoneProgressEnd())


async def perform(
    session: "Session",
    project: Project,
    title: str,
    task: Callable[[Job], T],
    *,
    yields: bool = False,
) -> T:
    """Run `task` in its turn. Work that `yields` gives way to whatever comes after it."""
    for other in project.work:
        if other.yields:
            other.job.cancel()
        elif other.title == title and not yields and not other.job.cancelled:
            raise RegreenError(f"Regreen is already at work on that: {title}.")
    work = Work(session, title, yields=yields)
    project.work.append(work)
    showing = asyncio.create_task(work.show_progress())
    try:
        await session.settings.current.wait()
        async with project.turn:
            work.job.check()
            running = asyncio.ensure_future(asyncio.to_thread(task, work.job))
            try:
                result = await asyncio.shield(running)
            except asyncio.CancelledError:
                # The turn is held until the thread has ended its processes.
                work.job.cancel()
                await asyncio.gather(running, return_exceptions=True)
                raise
            work.job.check()
            return result
    finally:
        showing.cancel()
        project.work.remove(work)
        work.end()


def ask(client: Client, loop: asyncio.AbstractEventLoop, project: Project, question: str) -> bool:
    """Put a yes-or-no question to the user, from the thread of the project's running work."""
    running = project.work[0] if project.work else None
    if running and question in running.declined:
        return False
    answer = asyncio.run_coroutine_threadsafe(
        client.choose(
            question,
            "Yes",
            "No",
            level=Level.Warning,
            otherwise="This editor can't ask you, so run Regreen in a terminal once to answer:",
        ),
        loop,
    )

    def give_up() -> None:
        answer.cancel()

    with (running.job if running else Job()).on_cancel(give_up):
        try:
            is_yes = answer.result() == "Yes"
        except concurrent.futures.CancelledError:
            raise Cancelled from None
    if running and not is_yes:
        running.declined.add(question)
    return is_yes


async def stop(projects: Iterable[Project]) -> int:
    """Cancel all work, wait for its processes to end, and count it."""
    running = [work for project in projects for work in project.work]
    for work in running:
        work.job.cancel()
    for work in running:
        await work.ended.wait()
    return len(running)


async def cancel(session: "Session", argument: Nothing) -> Reply:
    stopped = await stop(session.projects.values())
    return Reply("done", "Stopped." if stopped else "Nothing was running.")


def cancel_progress(session: "Session", params: types.WorkDoneProgressCancelParams) -> None:
    for project in session.projects.values():
        for work in project.work:
            if work.token == params.token:
                work.job.cancel()
