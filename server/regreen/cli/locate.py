"""`regreen locate`."""

from pathlib import Path

from regreen import api
from regreen.cli.options import RUNNER_FLAGS, AsJson, Tests, with_flags
from regreen.cli.output import print_json, stdout
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_failures, show_outcome, show_suspects

_SHOWN = 5


@with_flags(RUNNER_FLAGS)
def locate(terminal: Terminal, tests: Tests = None, as_json: AsJson = False) -> int:
    """Rank the functions that may be behind failing tests."""
    out = stdout()
    workspace = terminal.project(tests)
    ids = api.ids_of(tests or (), workspace.root, Path())
    location = terminal.work(lambda job: workspace.repairs.locate(job, ids))
    if as_json:
        extra = {"root": str(workspace.root), "warnings": terminal.warnings}
        print_json(api.location_record(location) | extra)
    elif not location.failures:
        show_outcome(out, "passing", "No test fails, so nothing is suspect.")
    else:
        show_failures(out, location.failures)
        show_suspects(out, location.suspects[:_SHOWN], workspace.codebase())
        if not location.suspects:
            out.line("No suspect: the failing tests ran none of the project's source.")
    return 0
