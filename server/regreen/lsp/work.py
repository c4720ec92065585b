"""Long work: on the project's worker, with progress, questions and cancellation."""

import asyncio
import concurrent.futures
from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types

from regreen.api import Cancelled, Job
from regreen.lsp.client import Client, Level
from regreen.lsp.commands import Nothing, RepeatError, Reply
from regreen.lsp.progress import ShownWork
from regreen.lsp.project import Project
from regreen.lsp.session import Session

T = TypeVar("T")


async def perform(
    session: Session,
    project: Project,
    title: str,
    task: Callable[[Job], T],
    *,
    yields: bool = False,
    asks: bool = True,
    about: object = None,
) -> T:
    """Run `task` in its turn. Work that `yields` gives way to whatever comes after it.

    Without `asks`, each of its questions is answered no, and the user sees none. Work with
    the title of other work is a repeat of it, unless it is `about` something else.
    """
    if not yields and any(
        (other.title, other.about) == (title, about) and not (other.yields or other.job.cancelled)
        for other in project.work
    ):
        raise RepeatError(f"Regreen is already at work on that: {title}.")
    work = ShownWork(
        task, title, session.client, session.status.send, yields=yields, asks=asks, about=about
    )
    project.work.append(work)
    showing = asyncio.create_task(work.begin())
    try:
        await session.settings.current.wait()
        project.worker.submit(work)
        return await asyncio.wrap_future(work.future)
    except Cancelled:
        if not yields:
            session.client.show(f"Stopped: {title}.")
        raise
    except asyncio.CancelledError:
        work.job.cancel()
        if work.future.running():
            # The request ends only when the thread has ended its processes.
            await asyncio.gather(asyncio.wrap_future(work.future), return_exceptions=True)
        raise
    finally:
        showing.cancel()
        project.work.remove(work)
        work.end()


def ask(client: Client, project: Project, question: str) -> bool:
    """Put a yes-or-no question to the user, from the thread of the project's running work."""
    running = next((work for work in list(project.work) if work.future.running()), None)
    if running and (question in running.declined or not running.asks):
        return False
    otherwise = "This editor can't ask you, so run Regreen in a terminal once to answer:"
    asking = client.choose(question, "Yes", "No", level=Level.Warning, otherwise=otherwise)
    answer = asyncio.run_coroutine_threadsafe(asking, client.loop)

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


async def cancel(session: Session, argument: Nothing) -> Reply:
    stopped = await asyncio.gather(*(each.stop_work() for each in session.projects.values()))
    return Reply("done", "Stopped." if any(stopped) else "Nothing was running.")


async def take_guess(session: Session, argument: Nothing) -> Reply:
    guesses = [w.guess for each in session.projects.values() for w in each.work if w.guess]
    for guess in guesses:
        guess.take()
    return Reply("done", "Verifying the guess." if guesses else "No guess is waiting.")


def cancel_progress(session: Session, params: types.WorkDoneProgressCancelParams) -> None:
    for project in session.projects.values():
        for work in project.work:
            if work.token == params.token:
                work.job.cancel()
