"""Keeps a project current in the background. It watches the disk itself: Neovim on Linux won't."""

import asyncio
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL

from regreen.api import RegreenError, watching
from regreen.lsp import diagnostics, hover, terminal
from regreen.lsp.live import saves
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_PAUSE_SECONDS = 0.1
"""How long typing goes on before the diagnostics follow."""


async def typing(session: Session, project: Project) -> None:
    while await project.stale.wait():
        await asyncio.sleep(_PAUSE_SECONDS)
        project.stale.clear()
        with session.client.showing_errors():
            files, project.typed_in = project.typed_in, set()
            await saves.typed(session, project, files)
            await diagnostics.publish(session, project)
            for file in project.workspace.buffers.keys() - project.prepared:
                await asyncio.to_thread(hover.prepare, project, project.view, file)


async def disk(session: Session, project: Project) -> None:
    await session.settings.current.wait()
    changed, stamp = partial(session.client.on_loop, project.disk_changed.set), None
    with watching(project.workspace, lambda: project.watched, changed):
        while await project.disk_changed.wait():
            project.disk_changed.clear()
            project.notice_deletions()
            project.forget_view()
            project.stale.set()
            with session.client.showing_errors():
                before, stamp = stamp, await asyncio.to_thread(_stamps, project)
                if stamp != before:
                    await terminal.take_run(session, project)
                    await asyncio.to_thread(lambda: project.workspace.learning.saw_last_failed())
            # Broken settings are the trouble of the next save or action.
            with suppress(RegreenError):
                await saves.read_choice(session, project)
            with session.client.showing_errors():
                await asyncio.to_thread(lambda: project.workspace.notes.refresh())
                if project.workspace.notes.revision != project.notes_revision:
                    notes_changed(session, project)


def notes_changed(session: Session, project: Project) -> None:
    project.forget_notes()
    session.client.tell_plugin("notesChanged", {})
    session.start(diagnostics.recall_cases(session, project))


def _stamps(project: Project) -> list[object]:
    """Of the files that a run in a terminal writes."""
    stamps: list[object] = []
    for file in project.workspace.testing.terminal_files():
        with suppress(OSError, ValueError):
            stamps += [file, (status := file.stat()).st_mtime_ns, status.st_size]
    return stamps


async def parse(session: Session, project: Project) -> None:
    """Have a large project parsed into the cache. No request waits for that."""
    if command := await asyncio.to_thread(project.workspace.codebase().indexer_command):
        process = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=DEVNULL)
        try:
            await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
