"""What was found for a project, and what is to be mended."""

import asyncio

import msgspec

from regreen import api
from regreen.api import RegreenError
from regreen.lsp.client import words
from regreen.lsp.session import Session


async def health(session: Session, params: object) -> object:
    try:
        project, _ = session.choose(getattr(params, "uri", None))
        await session.settings.current.wait()
        checks = await asyncio.to_thread(api.check_health, project.workspace)
        return {"root": str(project.root), "checks": msgspec.to_builtins(checks)}
    except RegreenError as error:
        broken = api.Check("project", "broken", words(error))
        return {"root": None, "checks": [msgspec.to_builtins(broken)]}
