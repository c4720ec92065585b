"""The facade: all that a front door may import, and the only way from one to the engine.

A `Workspace` is one project, with a side for each kind of work (`repairs`, `notes`, `experts`...).
Work that spans the sides, such as `diagnose` or `do_task`, is a function that takes a workspace.
Long calls block and take a `Job`; a `Worker` runs them one at a time and passes on their events.
Results are frozen records, and a `Codebase` gives the source text that they point into.

    workspace = Workspace(project_root(Path.cwd()))
    repair = Worker().start(workspace.repairs.fix, print).future.result()

`exports.py` lists the names. Each loads on its first use, so `--help` need not wait for the engine.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regreen.api.exports import *  # noqa: F403
else:
    from regreen.api.lazy import export as __getattr__  # noqa: F401
