"""Has a large project parsed in the background. No request waits for that."""

import asyncio
from contextlib import suppress
from subprocess import DEVNULL

from regreen.lsp.project import Project


async def index(project: Project) -> None:
    if command := await asyncio.to_thread(project.workspace.codebase().indexer_command):
        process = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=DEVNULL)
        try:
            await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
