"""Has the editor apply a patch, and confirms that from the text."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from regreen.api import Patch, RegreenError
from regreen.lsp.edits import has_landed, workspace_edit
from regreen.lsp.project import Project
from regreen.lsp.session import Session

_CONFIRM_SECONDS = 3


async def apply(session: Session, project: Project, patch: Patch) -> None:
    """Nothing is awaited between the caller's look at the text and the sending of the edit."""
    documents = {c.file: session.documents.get(project.root / c.file) for c in patch.changes}
    versions = {
        file: document.version if document else None for file, document in documents.items()
    }
    edit = workspace_edit(project.snapshot(), patch, versions)
    result = await session.server.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit=edit, label="Regreen's fix")
    )
    if not result.applied:
        reason = f" ({result.failure_reason})" if result.failure_reason else ""
        raise RegreenError(f"The editor did not apply the fix{reason}. It is still on offer.")
    # Neovim says `applied` of an edit that it skipped.
    with suppress(TimeoutError):
        async with asyncio.timeout(_CONFIRM_SECONDS):
            while _missing(project, patch):
                session.typed.clear()
                await session.typed.wait()
    # An editor may edit a file that is not open without ever telling us of its text.
    if missing := [file for file in _missing(project, patch) if file in project.workspace.buffers]:
        raise RegreenError(
            f"{', '.join(missing)} changed as the fix was applied, and does not hold it."
            " Undo any edit that you did not type, then accept the fix again."
        )


def _missing(project: Project, patch: Patch) -> list[str]:
    view = project.snapshot()
    return [c.file for c in patch.changes if not has_landed(c, view.codebase.text(c.file))]
