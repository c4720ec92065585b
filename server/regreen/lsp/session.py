"""The folders, projects, settings and documents of one client. Only the loop changes them."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Mapping
from pathlib import Path
from typing import Any

from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from regreen.api import (
    RegreenError,
    Workspace,
    can_be_project,
    file_in,
    member_around,
    no_project,
    project_root,
    split_lines,
)
from regreen.lsp.client import Client
from regreen.lsp.lent_model import LentModel
from regreen.lsp.project import Project
from regreen.lsp.pygls_internals import split_documents_by
from regreen.lsp.status import Status
from regreen.lsp.view import Spellings

split_documents_by(split_lines)
Section = Mapping[str, object]


class EditorSettings:
    """What the editor sent unasked, and what it answered for each workspace folder."""

    def __init__(self, initial: object) -> None:
        self.pushed = as_section(initial)
        self.pulled: dict[Path | None, Section] = {}
        self.current = asyncio.Event()
        """Clear while the client is being asked. Long work waits for it."""
        self.asking = asyncio.Lock()


class Session:
    def __init__(
        self,
        server: LanguageServer,
        options: Mapping[str, Any],
        open_project: Callable[["Session", Path], Project],
        name: str = "",
    ) -> None:
        self.server = server
        self.client = Client(server, is_plugin=options.get("plugin") is True, name=name)
        self.lent_model = LentModel(self.client) if options.get("lendsModel") is True else None
        self.spellings = Spellings()
        self.settings = EditorSettings(options.get("settings"))
        self.folders: dict[Path, str] = {}
        """The URI of each workspace folder."""
        self.projects: dict[Path, Project] = {}
        self.status = Status(self.client, self.projects)
        self.documents: dict[Path, TextDocument] = {}
        self.reported: dict[Path, str] = {}
        """The text of each file that the last report links to, as it was then."""
        self.decided: dict[str, str] = {}
        """By the id of a proposal, whether it was accepted or rejected."""
        self.typed = asyncio.Event()
        """Set when a document changes, for whoever waits to see an edit land."""
        self._open = open_project
        self._homes: dict[str, tuple[Project, str] | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()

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
        file = file_in(root, path)
        if file is None or not can_be_project(root) or (folder and file_in(folder, path) is None):
            return None
        return self.projects.get(root) or self._open(self, root), file

    def choose(self, uri: str | None) -> tuple[Project, str]:
        """As `find`, for a command: where the URI doesn't tell, the project is the likely one."""
        if uri and (found := self.find(uri)):
            return found
        path = self.spellings.path(uri) if uri else None
        if path and not path.is_dir() and not can_be_project(path.parent):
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
            if file := file_in(project.root, path):
                yield project, file

    def configure(self, workspace: Workspace) -> None:
        """Tell a project of the editor's settings, and of the packages that it was opened on."""
        root = workspace.root
        inside = [folder for folder in self.folders if folder.is_relative_to(root)]
        opened = {member_around(root, folder): folder for folder in reversed(inside)}
        opened |= {"": top} if (top := self.folder_of(root)) else {}
        workspace.member = next(iter(opened)) if len(opened) == 1 else ""
        workspace.editor = self._settings_of(top or next(iter(inside), None), root)
        workspace.editors = {own: self._settings_of(path, root) for own, path in opened.items()}

    def _settings_of(self, folder: Path | None, root: Path) -> dict[str, object]:
        section = self.settings.pulled.get(folder) or self.settings.pushed
        # In a monorepo the editor's folder is not the project's, so it is spelled out here.
        return {key: _expanded(value, folder or root) for key, value in section.items()}

    def forget_homes(self) -> None:
        self._homes.clear()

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
        await asyncio.gather(*(project.close() for project in self.projects.values()))


def as_section(value: object) -> Section:
    return value if isinstance(value, Mapping) else {}


def _expanded(value: object, folder: Path) -> object:
    if isinstance(value, Mapping):
        return {key: _expanded(item, folder) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_expanded(item, folder) for item in value]
    return value.replace("${workspaceFolder}", str(folder)) if isinstance(value, str) else value
