"""`regreen approve`."""

from typing import Annotated

import typer

from regreen.cli.options import AsJson


def approve(
    yes: Annotated[bool, typer.Option("--yes", help="Approve without being asked.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take every approval back.")] = False,
    as_json: AsJson = False,
) -> int:
    """Let this project's .regreen/config.yaml name programs and servers."""
    from regreen.cli.output import print_json, stdout
    from regreen.cli.terminal import Terminal
    from regreen.settings import RISK, approvals
    from regreen.settings.layers import choices
    from regreen_experts.core.errors import RegreenError

    terminal = Terminal()
    root = terminal.workspace().root
    listed: list[str] = []
    if revoke:
        count = approvals.revoke(root)
        message = f"Took back {count} approval{'s' * (count != 1)}."
    elif waiting := [c for c in choices(root, {}, {}) if approvals.awaits_approval(root, c)]:
        listed = [approvals.describe(choice) for choice in waiting]
        question = f"This project sets {'; '.join(listed)}. {RISK}"
        if not yes and not terminal.can_ask:
            raise RegreenError(f"{question} There is no terminal to ask on; add --yes to approve.")
        if yes or terminal.ask(f"{question} Approve?"):
            approvals.approve(root, waiting)
            message = f"Approved {'; '.join(listed)}."
        else:
            listed, message = [], "Nothing was approved."
    else:
        message = "Nothing awaits approval."
    if as_json:
        print_json({"approved": listed, "message": message})
    else:
        stdout().line(message)
    return 0
