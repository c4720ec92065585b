"""Asks the client for its settings, at the start and when they change, and checks their health."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from regreen import api
from regreen.api import RegreenError
from regreen.lsp.client import words
from regreen.lsp.session import Section, Session, as_section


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
                session.configure(project.workspace)
                project.disk_changed.set()
        finally:
            settings.current.set()
    await session.status.read_model(next(iter(session.projects.values()), None))


async def _pull(session: Session) -> dict[Path | None, Section]:
    folders: list[Path | None] = [*session.folders] or [None]
    uris: list[str | None] = [*session.folders.values()] or [None]
    items = [types.ConfigurationItem(scope_uri=uri, section="regreen") for uri in uris]
    answers = await session.server.workspace_configuration_async(types.ConfigurationParams(items))
    return dict(zip(folders, map(as_section, answers or ()), strict=False))


async def health(session: Session, params: object) -> object:
    """What was found for a project, and what is to be mended."""
    try:
        project, _ = session.choose(getattr(params, "uri", None))
        await session.settings.current.wait()
        checks = await asyncio.to_thread(api.check_health, project.workspace)
        return {"root": str(project.root), "checks": msgspec.to_builtins(checks)}
    except RegreenError as error:
        broken = api.Check("project", "broken", words(error))
        return {"root": None, "checks": [msgspec.to_builtins(broken)]}
