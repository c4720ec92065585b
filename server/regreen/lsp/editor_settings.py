"""The editor's settings, for each workspace folder."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

Section = Mapping[str, object]


class EditorSettings:
    def __init__(self, initial: object) -> None:
        self.pushed = as_section(initial)
        self.pulled: dict[Path | None, Section] = {}
        self.current = asyncio.Event()
        """Clear while the client is being asked. Long work waits for it."""
        self.asking = asyncio.Lock()

    def of(self, root: Path, folder: Path | None) -> dict[str, object]:
        section = self.pulled.get(folder) or self.pushed
        # In a monorepo the editor's folder is not the project's, so it is spelled out here.
        return {key: _expanded(value, folder or root) for key, value in section.items()}


def as_section(value: object) -> Section:
    return value if isinstance(value, Mapping) else {}


def _expanded(value: object, folder: Path) -> object:
    if isinstance(value, Mapping):
        return {key: _expanded(item, folder) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_expanded(item, folder) for item in value]
    return value.replace("${workspaceFolder}", str(folder)) if isinstance(value, str) else value
