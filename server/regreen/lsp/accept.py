"""Applying a proposal: only to the text that it was verified on, and confirmed from the text."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from regreen.lsp import diagnostics, proposals, watch
from regreen.lsp.commands import Reply
from regreen.lsp.edits import has_landed, workspace_edit
from regreen.lsp.project import Project
from regreen.lsp.proposals import Named, Proposal
from regreen.lsp.session import Session
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch

_VERIFICATIONS = 3
_CONFIRM_SECONDS = 3


async def accept(session: Session, argument: Named) -> Reply:
    project, _ = proposals.find(session, argument.id)
    async with project.settling:
        _, shown = proposals.find(session, argument.id)
        if await asyncio.to_thread(project.workspace.repairs.is_outdated, shown.repair):
            project.edits += 1
        proposal, verifications = shown, 0
        while proposal.edits != project.edits or _is_outdated(project, proposal):
            if (verifications := verifications + 1) > _VERIFICATIONS:
                raise RegreenError("The code keeps changing. Accept the fix when it is at rest.")
            again = await proposals.verified_again(session, project, proposal)
            proposals.find(session, argument.id)
            if again is None:
                proposals.close(session, project, "withdrawn")
                return proposals.withdrawn(session)
            if again.repair.is_weaker_than(shown.repair):
                # The user agreed to a fix, not to a guess.
                return await proposals.propose(
                    session, project, again.repair, again.failures, again.edits
                )
            proposal = again
        await _apply(session, project, proposal.repair.patch)
        if project.proposal is shown:
            proposals.close(session, project, "accepted")
    repair = proposal.repair
    project.accepted = repair.patch, project.failures.remove(repair.fixed_tests)
    await diagnostics.publish(session, project)
    await asyncio.to_thread(project.workspace.repairs.accepted, repair)
    watch.notes_changed(session, project)
    return Reply("done", f"Applied. {repair.evidence}")


def _is_outdated(project: Project, proposal: Proposal) -> bool:
    return bool(proposal.repair.patch.outdated_files(project.snapshot().sources))


async def _apply(session: Session, project: Project, patch: Patch) -> None:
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
    return [c.file for c in patch.changes if not has_landed(c, view.text(c.file))]
