"""What a plugin shows in its status bar."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from regreen.api import Workspace
from regreen.lsp.client import Client
from regreen.lsp.project import Project


class Status:
    def __init__(self, client: Client, projects: Mapping[Path, Project]) -> None:
        self._client, self._projects = client, projects
        self._model = "auto"
        self._sent: object = None

    def send(self) -> None:
        projects = self._projects.values()
        running = next((project.work[0] for project in projects if project.work), None)
        following = next((each.live for each in projects if not each.live.is_at_rest), None)
        status = {
            "failing": sum(project.marks.failing for project in projects),
            "stage": running.stage if running else following and following.stage,
            "message": running.message if running else "Testing your edit" if following else "",
            "explanation": running.explanation if running else "",
            "background": bool(following and not running),
            "model": self._model,
        }
        if status != self._sent:
            self._sent = status
            self._client.tell_plugin("status", status)

    async def read_model(self, project: Project | None) -> None:
        try:
            if project and self._client.is_plugin:
                self._model = await asyncio.to_thread(_model_of, project.workspace)
        finally:
            self.send()


def _model_of(workspace: Workspace) -> str:
    """What the settings name. No server is asked, as opening a folder reaches nothing."""
    chain = workspace.settings().models.chain("repair")
    if not chain:
        return "none"
    return Path(chain[0].command[0]).name if chain[0].command else chain[0].model or "auto"
