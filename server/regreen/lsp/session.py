"""The folders, projects and documents of one client. Only the loop changes them."""

import asyncio
import time
from collections.abc import Coroutine, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from regreen.api import Workspace, no_project, project_root
from regreen.lsp import configuration, indexing, learning, watch, work
from regreen.lsp.client import Client
from regreen.lsp.project import Project
from regreen.lsp.status import Status
from regreen.lsp.uris import Spellings
from regreen.lsp.view import View
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import is_too_wide, is_tool_folder, split_lines

# pygls also ends a line at a form feed or U+2028, and so corrupts its copy of such a document.
TextDocument.lines = property(lambda self: split_lines(self.source))  # type: ignore[assignment,method-assign]


class Session:
    def __init__(self, server: LanguageServer, options: Mapping[str, Any]) -> None:
        self.server = server
        self.client = Client(server, is_plugin=options.get("plugin") is True)
        self.spellings = Spellings()
        self.settings = configuration.EditorSettings(options.get("settings"))
        self.status = Status(self)
        self.folders: dict[Path, str] = {}
        """The URI of each workspace folder."""
        self.projects: dict[Path, Project] = {}
        self.documents: dict[Path, TextDocument] = {}
        self.typed = asyncio.Event()
        """Set when a document changes, for whoever waits to see an edit land."""
        self.last_heard = time.monotonic()
        """When the editor last showed that somebody is at it."""
        self._loop = asyncio.get_running_loop()
        self._homes: dict[str, tuple[Project, str] | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._with_processes: list[asyncio.Task[None]] = []
        """These may have a process to end: a model's, or the indexer."""

    def find(self, uri: str) -> tuple[Project, str] | None:
        """The project that a URI belongs to, and the file in it."""
        if uri not in self._homes:
            path = self.spellings.path(uri)
            self._homes[uri] = self._home(path) if path else None
        return self._homes[uri]

    def _home(self, path: Path) -> tuple[Project, str] | None:
        folder = self.folder_of(path)
        if self.folders and not folder and not any(map(path.is_relative_to, self.projects)):
            return None
        start = next(each for each in (path, *path.parents) if each.is_dir())
        root = project_root(start, folder)
        file = _file_in(root, path)
        if file is None or is_too_wide(root) or (folder and _file_in(folder, path) is None):
            return None
        return self.projects.get(root) or self._open(root), file

    def choose(self, uri: str | None) -> tuple[Project, str]:
        """As `find`, for a command: where the URI doesn't tell, the project is the likely one."""
        if uri and (found := self.find(uri)):
            return found
        path = self.spellings.path(uri) if uri else None
        if path and not path.is_dir() and is_too_wide(path.parent):
            raise no_project(path.parent)
        around = [p for p in self.projects.values() if path and path.is_relative_to(p.root)]
        likely = around or [p for p in self.projects.values() if p.failures]
        if len(likely := likely or list(self.projects.values())) == 1:
            return likely[0], "."
        raise RegreenError("Open a file of the project that you mean, and try again.")

    def folder_of(self, path: Path) -> Path | None:
        return next((top for top in (path, *path.parents) if top in self.folders), None)

    def holders(self, path: Path) -> Iterator[tuple[Project, str]]:
        """Every open project that has this file: one project may lie inside another."""
        for project in self.projects.values():
            if file := _file_in(project.root, path):
                yield project, file

    def _open(self, root: Path) -> Project:
        workspace = Workspace(
            root,
            editor=self.settings.of(self, root),
            ask=lambda question: work.ask(self.client, self._loop, project, question),
            warn=self._warn,
        )
        codec = self.server.workspace.position_codec
        project = Project(workspace, partial(View, spellings=self.spellings, codec=codec))
        for path, document in self.documents.items():
            if file := _file_in(root, path):
                project.set_buffer(file, document.source)
        self.projects[root] = project
        self.start(watch.disk(self, project))
        self.start(watch.typing(self, project))
        self.start(learning.offer_history(self, project))
        self._with_processes.append(self.start(learning.distil(self, project)))
        self._with_processes.append(self.start(indexing.index(project)))
        return project

    def drop(self, project: Project) -> None:
        del self.projects[project.root]
        self.forget_homes()

    def forget_homes(self) -> None:
        self._homes.clear()

    def _warn(self, message: str) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.client.warn_once, message)

    def start(self, coroutine: Coroutine[None, None, object]) -> asyncio.Task[None]:
        """Run something that no request waits for."""

        async def shown() -> None:
            with self.client.showing_errors():
                await coroutine

        task = asyncio.create_task(shown())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: coroutine.close())
        return task

    async def close(self) -> None:
        """Stop everything, and return when our child processes have ended."""
        for task in self._tasks:
            task.cancel()
        await work.stop(list(self.projects.values()))
        if self._with_processes:
            await asyncio.wait(self._with_processes)


def _file_in(root: Path, path: Path) -> str | None:
    """None for a path outside, or in an environment: a library is no part of the project."""
    if not path.is_relative_to(root):
        return None
    file = path.relative_to(root)
    if any(is_tool_folder(root / folder) for folder in file.parents[:-1]):
        return None
    return file.as_posix()
