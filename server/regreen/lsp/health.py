"""What was found for a project, and what is to be mended."""

import asyncio

import msgspec

from regreen.api.health import Check, check_health
from regreen.lsp.client import words
from regreen.lsp.session import Session
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job


async def health(session: Session, params: object) -> object:
    try:
        project, _ = session.choose(getattr(params, "uri", None))
        await session.settings.current.wait()
        checks = await asyncio.to_thread(check_health, project.workspace, Job())
        return {"root": str(project.root), "checks": msgspec.to_builtins(checks)}
    except RegreenError as error:
        broken = Check("project", "broken", words(error))
        return {"root": None, "checks": [msgspec.to_builtins(broken)]}
