"""Fix and Update in `regreen watch`: the preview, and the user's answer to it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from regreen import api
from regreen.cli.applying import applied_to, apply_agreed
from regreen.cli.cause_views import show_next_steps
from regreen.cli.output import stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_repair


def fix(
    terminal: Terminal,
    workspace: api.Workspace,
    tests: Sequence[str],
    key: Callable[[], str],
    *,
    update_tests: bool,
    so_far: bool,
) -> tuple[str, bool]:
    """What came of it, in a sentence, and whether files were written. `key` waits for one."""
    out, repairs = stdout(), workspace.repairs
    out.line()
    terminal.prints_causes = True
    ask = partial(repairs.fix, tests=tests, update_tests=update_tests, so_far=so_far)
    repair = terminal.work(lambda job: repairs.current(job, ask(job)))
    for warning in repair.warnings:
        terminal.warn(warning)
    show_repair(out, workspace, _masked(workspace, repair), terminal.causes)
    if not (offers := api.proved_first(api.offers_of(repair))):
        show_next_steps(out, repair.causes)
        out.line(text("\nPress any key to go on.", "dim"))
        key()
        return "", False
    choices = {"y": offers[0]}
    if offers[1:]:
        choices = {str(number): offer for number, offer in enumerate(offers, 1)}
    elif question := repairs.question_before_writing(offers[0].repair):
        out.line(f"\n{question}")
    out.line()
    for own, offer in choices.items():
        out.line(text(own, "bold"), "  ", offer.action if offers[1:] else "Apply it")
    out.line(text("r", "bold"), "  Reject both" if offers[1:] else "  Reject it", ", and say why")
    out.line(text("Any other key changes nothing.", "dim"))
    if (pressed := key()) in choices:
        apply_agreed(terminal, workspace, choices[pressed].repair)
        return applied_to(choices[pressed].repair), True
    if pressed != "r":
        return "No file was changed.", False
    out.console.print(text("Why is it wrong? ", "bold"), end="")
    reason = sys.stdin.readline().strip()
    for offer in offers:
        repairs.rejected(offer.repair, reason)
    return "Rejected.", False


def _masked(workspace: api.Workspace, repair: api.Repair) -> api.Repair:
    """For showing. The diff stays as it will be written."""
    masked = workspace.secrets.masked

    def failures(group: api.FailureGroup) -> tuple[api.Failure, ...]:
        return tuple(
            replace(f, test=masked(f.test), message=masked(f.message)) for f in group.failures
        )

    return replace(
        repair,
        message=masked(repair.message),
        groups=tuple(replace(group, failures=failures(group)) for group in repair.groups),
        alternatives=tuple(_masked(workspace, each) for each in repair.alternatives),
    )
