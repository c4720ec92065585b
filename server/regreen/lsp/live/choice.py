"""Whether tests run on each save: the one question, and the command that changes the answer."""

import asyncio

from msgspec import Struct

from regreen.lsp.commands import Reply
from regreen.lsp.live import following, saves
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_AFTER_SECONDS = 0.3
"""What the action has to show comes first."""


class Choice(Struct, frozen=True):
    uri: str | None = None
    on: bool | None = None
    """None for the opposite of what it is now."""


async def acted(session: Session, project: Project) -> None:
    """An action of the user's has run tests, which begins the session."""
    live = project.live
    live.has_begun = True
    await saves.read_choice(session, project)
    if live.is_active:
        following.run_again(session, project)
    elif live.choice is None and not live.is_asking:
        live.is_asking = True
        session.start(_ask(session, project))


async def _ask(session: Session, project: Project) -> None:
    await asyncio.sleep(_AFTER_SECONDS)
    await following.after_the_action(project)
    if project.live.choice is not None:
        return
    await _choose(session, project, is_on=False)
    answer = await session.client.choose(
        f"Run the affected tests of {project.root.name} on each save? What breaks is then marked"
        " within a moment, with its cause and its values.",
        "Yes",
        "No",
        otherwise="Set `test_on_save: true` to say yes:",
    )
    if answer == "Yes":
        await _choose(session, project, is_on=True)


async def _choose(session: Session, project: Project, *, is_on: bool) -> None:
    await asyncio.to_thread(project.workspace.testing.on_save.remember, is_on)
    project.live.has_begun = True
    await saves.read_choice(session, project)
    if project.live.is_active:
        following.run_again(session, project)
    session.status.send()


async def test_on_save(session: Session, argument: Choice) -> Reply:
    project = session.choose(argument.uri)[0]
    await saves.read_choice(session, project)
    is_on = not project.live.choice if argument.on is None else argument.on
    setting = await asyncio.to_thread(project.workspace.testing.on_save.setting)
    if setting is None:
        await _choose(session, project, is_on=is_on)
    now = "run" if project.live.choice else "do not run"
    message = f"The affected tests of {project.root.name} {now} on each save."
    if setting not in (None, is_on):
        message += " The setting `test_on_save` says so. Change or remove it."
    session.client.show(message)
    return Reply("done", message)
