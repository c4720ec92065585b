"""A verified fix that waits for the user: keeping it true to the text, and taking their answer."""

import asyncio
import itertools
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, structs
from pygls.exceptions import JsonRpcException

from regreen.api import Job, RegreenError, Repair, change_behind, offers_of
from regreen.lsp import diagnostics, previews, reports, watch, wording, work
from regreen.lsp.client import Level
from regreen.lsp.commands import Command, Reply, Side
from regreen.lsp.edits import apply
from regreen.lsp.failing import Failing
from regreen.lsp.project import Project, Proposal
from regreen.lsp.session import Session

_VERIFICATIONS = 3
_Outcome = Literal["accepted", "rejected", "withdrawn"]
_ids = map(str, itertools.count(1))


class Named(Struct, frozen=True):
    id: str


class Rejection(Named, frozen=True):
    reason: str | None = None


async def propose(
    session: Session, project: Project, repair: Repair, failures: list[Failing], edits: int
) -> Reply:
    change = await asyncio.to_thread(change_behind, project.workspace, repair)
    why = repair.cause.name if repair.cause else None, wording.explanation(repair.causes), change
    sides = [
        Proposal(next(_ids), o.repair, failures, edits, o.action, o.repair is not repair, *why)
        for o in offers_of(repair)
    ]
    reply = await _offer(session, project, sides)
    if reply.alternatives and not reply.id:
        # The status is that of the side which was asked for.
        return structs.replace(reply, status=repair.status, message=repair.message)
    return reply


async def _offer(session: Session, project: Project, sides: Sequence[Proposal]) -> Reply:
    close(session, project, "withdrawn")
    held = []
    for side in sides:
        fits = _fits(project, side.repair)
        if current := side if fits else await verified_again(session, project, side):
            held.append(current)
    if not held:
        return withdrawn(session)
    # Another may have come while the tests ran.
    close(session, project, "withdrawn")
    project.proposals = held
    _show(session, project)
    first = held[0]
    others = tuple(Side(each.id, each.repair.side) for each in held if each.is_alternative)
    id = "" if first.is_alternative else first.id
    return Reply(first.repair.status, first.repair.message, id, alternatives=others)


def _renamed(proposal: Proposal) -> Proposal:
    return structs.replace(proposal, id=next(_ids))


async def verified_again(session: Session, project: Project, proposal: Proposal) -> Proposal | None:
    """The same proposal for today's text, if the tests still prove it."""

    def task(job: Job) -> Proposal | None:
        edits = project.edits
        repair = project.workspace.repairs.verify_again(job, proposal.repair)
        return structs.replace(proposal, repair=repair, edits=edits) if repair else None

    title = "Verifying the fix on your latest text"
    return await work.perform(session, project, title, task, about=proposal.id)


def _fits(project: Project, repair: Repair) -> bool:
    return project.workspace.codebase().fits(repair.patch)


def withdrawn(session: Session) -> Reply:
    message = "The code changed, and the fix no longer holds for it. Nothing was applied."
    session.client.show(message, Level.Warning)
    return Reply("withdrawn", message)


def close(
    session: Session, project: Project, outcome: _Outcome, decided: Proposal | None = None
) -> None:
    """Ends every side. With `decided`, the outcome is that one's, and the others are withdrawn."""
    for each in sorted(project.proposals, key=lambda each: each is not decided):
        own = outcome if decided is None or each is decided else "withdrawn"
        session.client.tell_plugin("proposalClosed", {"id": each.id, "outcome": own})
    project.proposals = []


def _close_one(session: Session, project: Project, proposal: Proposal, outcome: _Outcome) -> None:
    """The other side stays on offer."""
    others = [each for each in project.proposals if each is not proposal]
    if len(others) < len(project.proposals):
        session.client.tell_plugin("proposalClosed", {"id": proposal.id, "outcome": outcome})
        project.proposals = others
        if others and session.client.is_plugin:
            _show(session, project)


def find(session: Session, id: str) -> tuple[Project, Proposal]:
    for project in session.projects.values():
        for proposal in project.proposals:
            if proposal.id == id:
                return project, proposal
    raise RegreenError("That fix is no longer on offer. Run Fix with expert again.")


def _repeated(session: Session, id: str, outcome: _Outcome) -> Reply | None:
    """The second half of a double click finds its work done."""
    return Reply("done", f"Already {outcome}.") if session.decided.get(id) == outcome else None


async def accept(session: Session, argument: Named) -> Reply:
    if reply := _repeated(session, argument.id, "accepted"):
        return reply
    project, _ = find(session, argument.id)
    async with project.settling:
        if reply := _repeated(session, argument.id, "accepted"):
            return reply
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
                _close_one(session, project, shown, "withdrawn")
                return withdrawn(session)
            if again.repair.is_weaker_than(shown.repair):
                # The user agreed to a fix, not to a guess.
                anew = [again if each is shown else each for each in project.proposals]
                return await _offer(session, project, [_renamed(each) for each in anew])
            proposal = again
        await apply(session, project, proposal.repair.patch)
        session.decided[shown.id] = "accepted"
        if any(each is shown for each in project.proposals):
            close(session, project, "accepted", shown)
    repair = proposal.repair
    fix = project.accepted.add(project.snapshot(), repair.patch, repair.fixed_tests)
    await diagnostics.publish(session, project)
    fix.cases = await asyncio.to_thread(project.workspace.repairs.accepted, repair)
    watch.notes_changed(session, project)
    await follow_undo(session, project)
    return Reply("done", f"Applied. {repair.evidence}")


async def follow_undo(session: Session, project: Project) -> None:
    """The case of a fix that was undone is no longer recommended, and a redo brings it back."""
    async with project.settling:
        for cases, holds in project.accepted.unnoted():
            await asyncio.to_thread(project.workspace.repairs.undone, cases, again=holds)
            watch.notes_changed(session, project)


async def reject(session: Session, argument: Rejection) -> Reply:
    if reply := _repeated(session, argument.id, "rejected"):
        return reply
    project, _ = find(session, argument.id)
    async with project.settling:
        if reply := _repeated(session, argument.id, "rejected"):
            return reply
        _, proposal = find(session, argument.id)
        reason = (argument.reason or "").strip()
        await asyncio.to_thread(project.workspace.repairs.rejected, proposal.repair, reason)
        session.decided[proposal.id] = "rejected"
        _close_one(session, project, proposal, "rejected")
    watch.notes_changed(session, project)
    return Reply("done", "Rejected.")


async def preview(session: Session, argument: Named) -> Reply:
    project, proposal = find(session, argument.id)
    if session.client.is_plugin:
        _show(session, project)
    else:
        await reports.deliver(session, previews.report(project.proposals))
    return Reply(proposal.repair.status, proposal.repair.message, proposal.id)


def _show(session: Session, project: Project) -> None:
    if session.client.is_plugin:
        session.client.tell_plugin("proposal", previews.for_plugin(project.view, project.proposals))
    else:
        session.start(_ask(session, project.proposals))


async def _ask(session: Session, sides: Sequence[Proposal]) -> None:
    is_choice = previews.is_choice(sides)
    buttons = {(each.action if is_choice else "Apply"): (accept, each) for each in sides}
    try:
        chosen = await session.client.press(
            previews.question(sides),
            *buttons,
            *["Reject"] * (len(sides) == 1),
            level=Level.Info if sides[0].repair.is_proved else Level.Warning,
        )
    except JsonRpcException:
        # An editor with no buttons has little room for a message either.
        report, how = previews.report(sides), "Apply or reject it with a code action."
        parts, summary = [how, *report.parts], f"{how} {report.summary}"
        await reports.deliver(session, structs.replace(report, parts=parts, summary=summary))
        return
    if chosen:
        handler, side = buttons.get(chosen) or (reject, sides[0])
        await Command(handler, Rejection).execute(session, [{"id": side.id}])
