"""A verified fix that waits for the user: keeping it true to the text, and taking their answer."""

import asyncio
import itertools
from typing import Literal

from msgspec import Struct, structs

from regreen.api import Job, RegreenError, Repair
from regreen.lsp import diagnostics, markdown, reports, watch, wording, work
from regreen.lsp.client import Level
from regreen.lsp.commands import Command, Reply
from regreen.lsp.edits import apply
from regreen.lsp.failures import Failing
from regreen.lsp.project import Project, Proposal
from regreen.lsp.reports import Report
from regreen.lsp.session import Session

_VERIFICATIONS = 3
_ids = map(str, itertools.count(1))


class Named(Struct, frozen=True):
    id: str


class Rejection(Named, frozen=True):
    reason: str | None = None


async def propose(
    session: Session, project: Project, repair: Repair, failures: list[Failing], edits: int
) -> Reply:
    close(session, project, "withdrawn")
    proposal = Proposal(next(_ids), repair, failures, edits)
    if not _fits(project, repair):
        if not (again := await verified_again(session, project, proposal)):
            return withdrawn(session)
        # Another may have come while the tests ran.
        close(session, project, "withdrawn")
        proposal = again
    project.proposal = proposal
    _show(session, project, proposal)
    return Reply(proposal.repair.status, proposal.repair.message, proposal.id)


async def verified_again(session: Session, project: Project, proposal: Proposal) -> Proposal | None:
    """The same proposal for today's text, if the tests still prove it."""

    def task(job: Job) -> Proposal | None:
        edits = project.edits
        repair = project.workspace.repairs.verify_again(job, proposal.repair)
        return structs.replace(proposal, repair=repair, edits=edits) if repair else None

    return await work.perform(session, project, "Verifying the fix on your latest text", task)


def _fits(project: Project, repair: Repair) -> bool:
    return project.workspace.codebase().fits(repair.patch)


def withdrawn(session: Session) -> Reply:
    message = "The code changed, and the fix no longer holds for it. Nothing was applied."
    session.client.show(message, Level.Warning)
    return Reply("withdrawn", message)


def close(
    session: Session, project: Project, outcome: Literal["accepted", "rejected", "withdrawn"]
) -> None:
    if proposal := project.proposal:
        session.client.tell_plugin("proposalClosed", {"id": proposal.id, "outcome": outcome})
        project.proposal = None


def find(session: Session, id: str) -> tuple[Project, Proposal]:
    for project in session.projects.values():
        if project.proposal and project.proposal.id == id:
            return project, project.proposal
    raise RegreenError("That fix is no longer on offer. Run Fix with expert again.")


async def accept(session: Session, argument: Named) -> Reply:
    project, _ = find(session, argument.id)
    async with project.settling:
        _, shown = find(session, argument.id)
        if await asyncio.to_thread(project.workspace.repairs.is_outdated, shown.repair):
            project.edits += 1
        proposal, verifications = shown, 0
        while proposal.edits != project.edits or not _fits(project, proposal.repair):
            if (verifications := verifications + 1) > _VERIFICATIONS:
                raise RegreenError("The code keeps changing. Accept the fix when it is at rest.")
            again = await verified_again(session, project, proposal)
            find(session, argument.id)
            if again is None:
                close(session, project, "withdrawn")
                return withdrawn(session)
            if again.repair.is_weaker_than(shown.repair):
                # The user agreed to a fix, not to a guess.
                return await propose(session, project, again.repair, again.failures, again.edits)
            proposal = again
        await apply(session, project, proposal.repair.patch)
        if project.proposal is shown:
            close(session, project, "accepted")
    repair = proposal.repair
    project.accepted = repair.patch, project.failures.remove(repair.fixed_tests)
    await diagnostics.publish(session, project)
    await asyncio.to_thread(project.workspace.repairs.accepted, repair)
    watch.notes_changed(session, project)
    return Reply("done", f"Applied. {repair.evidence}")


async def reject(session: Session, argument: Rejection) -> Reply:
    project, _ = find(session, argument.id)
    async with project.settling:
        _, proposal = find(session, argument.id)
        reason = (argument.reason or "").strip()
        await asyncio.to_thread(project.workspace.repairs.rejected, proposal.repair, reason)
        if project.proposal is proposal:
            close(session, project, "rejected")
    watch.notes_changed(session, project)
    return Reply("done", "Rejected.")


async def preview(session: Session, argument: Named) -> Reply:
    project, proposal = find(session, argument.id)
    repair = proposal.repair
    if session.client.is_plugin:
        _show(session, project, proposal)
    else:
        diff = markdown.block(repair.patch.diff(), "diff", at_most=5000)
        parts = [markdown.prose(repair.message), diff]
        await reports.deliver(session, Report("fix", proposal.title, parts, repair.message))
    return Reply(repair.status, repair.message, proposal.id)


def _show(session: Session, project: Project, proposal: Proposal) -> None:
    if not session.client.is_plugin:
        session.start(_ask(session, project, proposal))
        return
    repair, view = proposal.repair, project.view
    files = [
        {"uri": view.uri(c.file), "path": c.file, "before": c.before, "after": c.after}
        for c in repair.patch.changes
    ]
    session.client.tell_plugin(
        "proposal",
        {
            "id": proposal.id,
            "status": repair.status,
            "title": proposal.title,
            "doubt": repair.doubt,
            "evidence": repair.evidence,
            "diff": repair.patch.diff(),
            "files": files,
            "locations": reports.locations(view, proposal.failures),
        },
    )


async def _ask(session: Session, project: Project, proposal: Proposal) -> None:
    repair = proposal.repair
    doubt = f"Doubtful: {wording.sentence(repair.doubt)}" if repair.doubt else ""
    label = {"partial": "Partial fix.", "unverified": "Unverified change."}.get(repair.status)
    title = wording.sentence(proposal.title)
    summary = " ".join(filter(None, (label, doubt, title, repair.evidence)))
    too_long = "The code action Show the fix opens the diff."
    chosen = await session.client.choose(
        "\n".join([summary, *wording.changed_lines(repair.patch.diff(), too_long)]),
        "Apply",
        "Reject",
        level=Level.Info if repair.status == "fixed" else Level.Warning,
        otherwise="Apply or reject it with a code action.",
    )
    if chosen:
        command = Command(accept if chosen == "Apply" else reject, Rejection)
        await command.execute(session, [{"id": proposal.id}])
