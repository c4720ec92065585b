"""Writes a result to disk, after the question that it needs."""

from functools import partial

from regreen import api
from regreen.api import Cancelled, RegreenError
from regreen.cli.terminal import Terminal


def applied_to(repair: "api.Repair") -> str:
    return f"Applied to {', '.join(change.file for change in repair.patch.changes)}."


def apply_chosen(
    terminal: Terminal, workspace: "api.Workspace", repair: "api.Repair"
) -> "api.Repair | None":
    """Ask which side is right, and write that one."""
    offers = api.proved_first(api.offers_of(repair))
    if len(offers) == 1:
        only, question = offers[0].repair, f"{offers[0].action}?"
        return only if apply_if_agreed(terminal, workspace, only, question) else None
    actions = [offer.action for offer in offers]
    if not terminal.can_ask or (at := terminal.choose("\nWhich is right?", actions)) is None:
        return None
    apply_agreed(terminal, workspace, offers[at].repair)
    return offers[at].repair


def apply_agreed(terminal: Terminal, workspace: "api.Workspace", repair: "api.Repair") -> None:
    """Write a patch to which the user has said yes."""
    _write(terminal, workspace, _still_as_agreed(terminal, workspace, repair))


def apply_if_agreed(
    terminal: Terminal, workspace: "api.Workspace", repair: "api.Repair", question: str
) -> bool:
    """Write the patch; after a yes, if there is a question."""
    if question:
        if not (terminal.can_ask and terminal.ask(f"\n{question}")):
            return False
        repair = _still_as_agreed(terminal, workspace, repair)
    _write(terminal, workspace, repair)
    return True


def _still_as_agreed(
    terminal: Terminal, workspace: "api.Workspace", agreed: "api.Repair"
) -> "api.Repair":
    """The user may have worked on while the question stood."""
    repair = terminal.work(partial(workspace.repairs.current, repair=agreed))
    if repair.is_weaker_than(agreed):
        raise RegreenError(f"The project changed, so nothing was applied. {repair.message}")
    return repair


def _write(terminal: Terminal, workspace: "api.Workspace", repair: "api.Repair") -> None:
    has_begun = False

    def write(job: "api.Job") -> None:
        nonlocal has_begun
        has_begun = True
        workspace.repairs.apply(repair)

    try:
        terminal.work(write)
    except Cancelled:
        # Writing is not interrupted, so a Ctrl-C then must not be reported as if it had been.
        if not has_begun:
            raise
