"""`regreen init`, `status`, `doctor` and `approve`: setting a project up, and how it stands."""

from collections import Counter
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError, counted, listed
from regreen.cli.note_views import nearby, report
from regreen.cli.options import MODEL_FLAGS, PYTHON_FLAG, AsJson, with_flags
from regreen.cli.output import answer, print_json, stdout, text
from regreen.cli.terminal import Terminal

_NO_FAILURE = "None in pytest's cache. `regreen locate` runs the tests."
_SIGNS = {"ok": ("✓", "green"), "note": ("·", "yellow"), "broken": ("✗", "red")}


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


@with_flags(PYTHON_FLAG | MODEL_FLAGS)
def doctor(terminal: Terminal, as_json: AsJson = False) -> int:
    """Say what was found, and how to mend what was not."""
    out = stdout()
    workspace = terminal.workspace()
    checks = terminal.work(lambda job: api.check_health(workspace))
    broken = [check.found for check in checks if check.state == "broken"]
    if as_json:
        status = "error" if broken else "ok"
        message = " ".join(broken) or "Regreen is ready."
        print_json({"status": status, "message": message, "checks": checks})
    else:
        for check in checks:
            sign, colour = _SIGNS[check.state]
            label = text(f"{out.mark(sign)} ", colour) + text(f"{check.name:<13}", "bold")
            out.line(check.found, label=label)
            if check.remedy:
                out.line(text(check.remedy, "dim"), indent=len(label))
    return 2 if broken else 0


def approve(
    yes: Annotated[bool, typer.Option("--yes", help="Approve without being asked.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take every approval back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let this project's .regreen/config.yaml name programs and servers."""
    terminal = Terminal()
    workspace = terminal.workspace()

    def agrees(statement: str) -> bool:
        if not yes and not terminal.can_ask:
            raise RegreenError(f"{statement} There is no terminal to ask on; add --yes to approve.")
        return yes or terminal.ask(f"{statement} Approve?")

    approved = None
    if revoke:
        message = f"Took back {counted(workspace.revoke_approvals(), 'approval')}."
    elif approved := workspace.approve_settings(agrees):
        message = f"Approved {'; '.join(approved)}."
    else:
        message = "Nothing awaits approval." if approved is None else "Nothing was approved."
    answer(as_json, message, {"approved": approved or [], "message": message})
