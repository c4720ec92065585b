"""`regreen status`."""

from collections import Counter

from regreen.api import counted, listed
from regreen.cli.options import MODEL_FLAGS, AsJson, with_flags
from regreen.cli.output import print_json, stdout
from regreen.cli.terminal import Terminal

_NO_FAILURE = "None in pytest's cache. `regreen locate` runs the tests."


@with_flags(MODEL_FLAGS)
def status(terminal: Terminal, as_json: AsJson = False) -> None:
    """Show the project, its memory, the experts and the model. It runs no test."""
    workspace, out = terminal.project(), stdout()
    found = workspace.model_status()
    failing = workspace.testing.last_failed()
    notes = [each for each in workspace.notes.all() if each.note.in_force]
    kinds = Counter(each.note.kind for each in notes)
    stale = sum(each.stale for each in notes)
    experts = workspace.experts.all()
    waiting = workspace.learning.waiting()
    if as_json:
        print_json(
            {
                "project": {"root": str(workspace.root), "failing": failing},
                "memory": {"notes": len(notes), "stale": stale, "kinds": kinds, "waiting": waiting},
                "experts": [{"name": e.name, "lifecycle": e.lifecycle} for e in experts],
                "model": {"name": found.name or None, "detail": found.detail},
            }
        )
        return
    parts = [counted(number, kind.replace("_", " ")) for kind, number in sorted(kinds.items())]
    origins = Counter(expert.origin for expert in experts)
    facts = {
        "Project": str(workspace.root),
        "Failing": f"{listed(failing)}, in your last run" if failing else _NO_FAILURE,
        "Memory": (", ".join(parts) or "No notes") + f"; {stale} stale" * bool(stale),
        "Experts": ", ".join(f"{number} {origin}" for origin, number in origins.items()),
        "Model": f"{found.detail} {found.remedy}".strip(),
        "Learning": f"{counted(waiting, 'run')} to distil: `regreen learn runs`" * bool(waiting),
    }
    out.facts(9, facts)
