"""When the live loop runs: at a save, after an action, and when another program changes a file."""

import asyncio
import time
from functools import partial

from lsprotocol import types

from regreen.api import FileChanges, language_name, watching_files
from regreen.lsp.live import following
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

_NOTES_SECONDS = 0.5
"""After a save, the notes are placed anew only when the first marks have had their turn."""
_EXPECT_SECONDS = 60.0
_ECHOES, _ECHO_SECONDS = 3, 1.0


def saved(session: Session, params: types.DidSaveTextDocumentParams) -> None:
    # What was saved may be the mark of a new project.
    session.forget_homes()
    if found := session.find(params.text_document.uri):
        # An outer project may run an inner one's tests too.
        for project, file in list(session.holders(found[0].root / found[1])):
            if project is found[0] or project.live.is_active:
                _saved(session, project, file)


def _saved(session: Session, project: Project, file: str) -> None:
    live = project.live
    live.has_begun = True
    live.echoes.clear()
    project.notice_deletions()
    if file not in project.workspace.buffers:
        project.changed()
    live.knows_secrets &= bool(language_name(file))
    is_read = session.settings.current.is_set() and live.chosen_with is project.workspace.editor
    if live.choice and is_read:
        following.restart(session, project)
        _watch(session, project)
        session.client.loop.call_later(_NOTES_SECONDS, project.forget_places)
    else:
        project.forget_places()
        live.unread_saves += not is_read
        session.start(_after_reading(session, project, was_read=is_read))
        session.status.send()


async def _after_reading(session: Session, project: Project, *, was_read: bool) -> None:
    try:
        await read_choice(session, project)
        if project.live.is_active:
            following.restart(session, project)
    finally:
        project.live.unread_saves -= not was_read
        session.status.send()


async def read_choice(session: Session, project: Project) -> None:
    await session.settings.current.wait()
    async with project.live.reading:
        await _read_choice(session, project)


async def _read_choice(session: Session, project: Project) -> None:
    live, editor = project.live, project.workspace.editor
    on_save, before = project.workspace.testing.on_save, live.conditions
    live.choice, live.conditions = await asyncio.to_thread(
        lambda: (on_save.choice(), on_save.conditions())
    )
    live.chosen_with = editor
    if live.is_active:
        _watch(session, project)
        if before not in (None, live.conditions):
            following.restart(session, project)
    elif live.watcher:
        live.watcher.cancel()
        live.watcher = live.prepared = None
        live.stop()


def _watch(session: Session, project: Project) -> None:
    async def watch() -> None:
        changed = partial(session.client.on_loop, _changed_on_disk, session, project)
        with watching_files(project.root, changed, pause_ms=200):
            await asyncio.Event().wait()

    if project.live.watcher is None:
        project.live.watcher = session.start(watch())
        project.tasks = [*(task for task in project.tasks if not task.done()), project.live.watcher]


def _changed_on_disk(session: Session, project: Project, changes: FileChanges) -> None:
    if not (live := project.live).is_active:
        return
    project.notice_deletions()
    buffers = project.workspace.buffers.keys() & live.tested_buffers.keys()
    # An open document's text is what counts, and its editor will say if it takes the new one.
    files = [file for file in changes if file not in buffers and not _is_echo(project, file)]
    since = live.moment.basis.when if live.moment else 0.0
    if newer := [file for file in files if changes[file] >= since]:
        project.changed()
        live.knows_secrets &= all(map(language_name, newer))
    if any(map(language_name, newer)):
        following.restart(session, project)
    elif files:
        following.run_again(session, project)


def _is_echo(project: Project, file: str) -> bool:
    """Whether the tests themselves seem to write it, which would keep the loop going for ever."""
    live = project.live
    if language_name(file) or not (live.driver or time.time() < live.rested_at + _ECHO_SECONDS):
        del live.echoes[file]
    live.echoes[file] += 1
    return live.echoes[file] > _ECHOES


async def typed(session: Session, project: Project, files: set[str]) -> None:
    """These documents have changed or closed, and the user has paused."""
    live = project.live
    if not live.is_active:
        return
    view, moment, tested = project.view, live.moment, live.tested_buffers
    files = {file for file in files if view.codebase.buffers.get(file) != tested.get(file)}
    as_saved = await asyncio.to_thread(lambda: {f for f in files if view.codebase.is_saved(f)})
    # An editor that reloads a file, or drops its unsaved text, sends no save.
    if moment and any(_differs(view, moment.view, file) for file in as_saved):
        (following.restart if live.moment is moment else following.run_again)(session, project)
    elif not live.driver and not project.work:
        _expect(project, files - as_saved)


def _differs(view: View, tested: View, file: str) -> bool:
    return view.codebase.text(file) != tested.codebase.text(file)


def _expect(project: Project, files: set[str]) -> None:
    live, now = project.live, time.monotonic()
    live.expected = {file: at for file, at in live.expected.items() if now - at < _EXPECT_SECONDS}
    if files - live.expected.keys():
        live.expected |= dict.fromkeys(files, now)
        wanted = list(live.expected)
        following.quietly(project, lambda job: project.workspace.live.expect(job, wanted))
