"""Learning in the editor: the offer to read git's history, and distilling while it is idle."""

import asyncio
from typing import TYPE_CHECKING

from msgspec import Struct

from regreen.lsp import watch, work
from regreen.lsp.commands import Reply
from regreen.lsp.project import Project
from regreen_experts.core.job import Job

if TYPE_CHECKING:
    from regreen.lsp.session import Session

_OFFER_SECONDS = 2.0
"""The first hover and diagnostics come before the offer."""
_IDLE_SECONDS = 5.0


class Whose(Struct, frozen=True):
    uri: str | None = None


async def learn_history(session: "Session", argument: Whose) -> Reply:
    return await _learn_history(session, session.choose(argument.uri)[0])


async def offer_history(session: "Session", project: Project) -> None:
    await session.settings.current.wait()
    await asyncio.sleep(_OFFER_SECONDS)
    if not await asyncio.to_thread(lambda: project.workspace.learning.offers_history()):
        return
    answer = await session.client.choose(
        f"Learn from the git history of {project.root.name}? Hover will then show the changes that"
        " were reverted and the bugs that were fixed. No model is used, and nothing is written to"
        " the repository.",
        "Learn",
        "No",
        otherwise="Run `regreen learn history` to say yes:",
    )
    if answer == "Learn":
        await _learn_history(session, project)


async def _learn_history(session: "Session", project: Project) -> Reply:
    title = "Learning from git history"
    learned = await work.perform(session, project, title, project.workspace.learning.history)
    await asyncio.to_thread(project.workspace.notes.refresh)
    watch.notes_changed(session, project)
    session.client.show(message := learned.message("commit"))
    return Reply("done", message)


async def distil(session: "Session", project: Project) -> None:
    """The user's own work needs the model more, so it stops this, which later starts again."""
    await session.settings.current.wait()
    while session.projects.get(project.root) is project:
        await asyncio.sleep(_IDLE_SECONDS)
        learning = await asyncio.to_thread(lambda: project.workspace.learning)
        if project.work or not await asyncio.to_thread(learning.has_work):
            continue
        job = Job()
        running = asyncio.ensure_future(asyncio.to_thread(learning.catch_up, job))
        try:
            while not running.done() and not project.work:
                await asyncio.wait([running], timeout=0.2)
        finally:
            job.cancel()
            await running
