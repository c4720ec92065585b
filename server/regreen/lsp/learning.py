"""Learning in the editor: the offer to read git's history, and distilling while it is idle."""

import asyncio

from msgspec import Struct

from regreen.lsp import watch, work
from regreen.lsp.commands import Reply
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_OFFER_SECONDS = 2.0
"""The first hover and diagnostics come before the offer."""


class Whose(Struct, frozen=True):
    uri: str | None = None


async def learn_history(session: Session, argument: Whose) -> Reply:
    return await _learn_history(session, session.choose(argument.uri)[0])


async def begin(session: Session, project: Project) -> None:
    """The user's own work needs the model more, so distilling is a chore of the worker."""
    await session.settings.current.wait()
    project.worker.when_idle(lambda job: project.workspace.learning.catch_up(job))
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


async def _learn_history(session: Session, project: Project) -> Reply:
    title = "Learning from git history"
    learned = await work.perform(session, project, title, project.workspace.learning.history)
    await asyncio.to_thread(project.workspace.notes.refresh)
    watch.notes_changed(session, project)
    session.client.show(message := learned.message("commit"))
    return Reply("done", message)
