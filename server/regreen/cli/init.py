"""`regreen init`."""

from regreen.api import counted
from regreen.cli.note_views import nearby, report
from regreen.cli.options import AsJson
from regreen.cli.terminal import Terminal


def init(as_json: AsJson = False) -> None:
    """Write the project's first notes: its stack, its layout and its test command."""
    workspace = Terminal().project()
    added, known = workspace.upkeep.init()
    folder = nearby(str(workspace.notes.shared_folder))
    if added:
        message = f"Wrote {counted(len(added), 'note')} to {folder}, to edit and commit."
    elif known:
        message = f"The notes in {folder} are kept as they are. Delete one to have it written anew."
    else:
        message = f"Found no source or tests in {workspace.root}, so there is nothing to note."
    report(as_json, message, added)
