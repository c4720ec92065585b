"""Asks the client for its settings, at the start and when they change."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen.lsp.editor_settings import Section, as_section
from regreen.lsp.session import Session


def changed(session: Session, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, Mapping) and "regreen" in params.settings:
        session.settings.pushed = as_section(params.settings["regreen"])
    read(session)


def read(session: Session) -> None:
    session.settings.current.clear()
    session.start(_read(session))


async def _read(session: Session) -> None:
    settings = session.settings
    async with settings.asking:
        settings.current.clear()
        try:
            if session.client.supports("workspace.configuration"):
                with suppress(JsonRpcException, TimeoutError):
                    settings.pulled = await asyncio.wait_for(_pull(session), 10)
            for project in session.projects.values():
                project.workspace.editor = session.settings_of(project.root)
                project.disk_changed.set()
        finally:
            settings.current.set()
    await session.status.read_model(next(iter(session.projects.values()), None))


async def _pull(session: Session) -> dict[Path | None, Section]:
    folders: list[Path | None] = [*session.folders] or [None]
    items = [
        types.ConfigurationItem(
            scope_uri=session.folders[folder] if folder else None, section="regreen"
        )
        for folder in folders
    ]
    answers = await session.server.workspace_configuration_async(
        types.ConfigurationParams(items=items)
    )
    return dict(zip(folders, map(as_section, answers or ()), strict=False))
