"""`regreen doctor`."""

from regreen import api
from regreen.cli.options import MODEL_FLAGS, PYTHON_FLAG, AsJson, with_flags
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal

_SIGNS = {"ok": ("✓", "green"), "note": ("·", "yellow"), "broken": ("✗", "red")}


@with_flags(PYTHON_FLAG | MODEL_FLAGS)
def doctor(terminal: Terminal, as_json: AsJson = False) -> int:
    """Say what was found, and how to mend what was not."""
    import msgspec

    out = stdout()
    workspace = terminal.workspace()
    checks = terminal.work(lambda job: api.check_health(workspace))
    broken = [check.found for check in checks if check.state == "broken"]
    if as_json:
        status = "error" if broken else "ok"
        message = " ".join(broken) or "Regreen is ready."
        print_json({"status": status, "message": message, "checks": msgspec.to_builtins(checks)})
    else:
        for check in checks:
            sign, colour = _SIGNS[check.state]
            label = text(f"{out.mark(sign)} ", colour) + text(f"{check.name:<13}", "bold")
            out.line(check.found, label=label)
            if check.remedy:
                out.line(text(check.remedy, "dim"), indent=len(label))
    return 2 if broken else 0
