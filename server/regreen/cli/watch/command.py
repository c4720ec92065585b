"""The command `regreen watch`."""

import sys
from contextlib import closing

from regreen.cli.options import REPAIR_FLAGS, Budget, with_flags
from regreen.cli.output import stdout
from regreen.cli.terminal import Terminal


@with_flags(REPAIR_FLAGS)
def watch(terminal: Terminal, budget: Budget = None) -> None:
    """Test each change as you save it, and show what broke and why."""
    from regreen.cli.watch.inputs import Inputs
    from regreen.cli.watch.log import Log
    from regreen.cli.watch.screen import Screen
    from regreen.cli.watch.session import Watch

    workspace = terminal.project(stays_open=True, budget=budget)
    # Any question about the project's settings comes now, and none while the tests run.
    workspace.settings(ask=True)
    is_screen = terminal.can_ask and sys.stdout.isatty() and stdout().console.is_interactive
    with closing(Inputs(has_keys=is_screen)) as inputs:
        Watch(workspace, inputs, Screen() if is_screen else Log()).run()
