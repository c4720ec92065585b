"""`regreen demo`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from regreen import api
from regreen.cli.options import AsJson
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_repair

_PROJECT = Path(__file__).parent.parent / "demo_project"


def demo(as_json: AsJson = False) -> int:
    """Repair a small bundled project, with no model."""
    terminal, out = Terminal(), stdout()
    if not as_json:
        out.line(text("A copy of a small shop, with one failing test. No model is used.", "dim"))
        out.line()
    with tempfile.TemporaryDirectory(prefix="regreen-demo-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "shop")
        shutil.copytree(_PROJECT, root, ignore=shutil.ignore_patterns("__pycache__"))
        # The user's settings are for their own projects, and their memory gets no note of this one.
        for name in [name for name in os.environ if name.startswith(("REGREEN_", "PYTEST_"))]:
            del os.environ[name]
        os.environ.update(REGREEN_HOME=f"{scratch}/home", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        # It ends in seconds; the budget only keeps a busy machine from cutting it short.
        flags = {"python": sys.executable, "model": "none", "budget": 300}
        workspace = api.Workspace(root, flags=flags, warn=terminal.warn)
        repair = terminal.work(workspace.repairs.fix)
        codebase = workspace.codebase()
        if as_json:
            print_json(api.repair_record(repair, codebase))
        else:
            show_repair(out, repair, codebase)
            out.line()
            out.line(
                text("Now try `regreen fix` in a project of yours that has a failing test.", "dim")
            )
    return 0 if repair.status == "fixed" else 1
