"""`regreen locate` and `regreen diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.cause_views import show_next_steps
from regreen.cli.note_views import show_heading
from regreen.cli.options import REPAIR_FLAGS, RUNNER_FLAGS, AsJson, Log, Tests, read_log, with_flags
from regreen.cli.output import Stream, print_json, stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_failures, show_outcome, show_suspects

_LOCATED = 5
_DIAGNOSED = 3
"""How many suspects each command shows."""


@with_flags(RUNNER_FLAGS)
def locate(terminal: Terminal, tests: Tests = None, as_json: AsJson = False) -> int:
    """Rank the functions that may be behind failing tests."""
    out = stdout()
    workspace = terminal.project(tests)
    ids = api.ids_of(tests or (), workspace, Path())
    terminal.prints_causes = not as_json
    location = terminal.work(lambda job: workspace.repairs.locate(job, ids))
    if as_json:
        extra = {"root": str(workspace.root), "warnings": terminal.warnings}
        print_json(api.location_record(location) | extra)
    elif not location.failures:
        show_outcome(out, "passing", "No test fails, so nothing is suspect.")
    else:
        terminal.causes.show_rest(out, location.causes)
        show_failures(out, location.failures)
        show_suspects(out, location.suspects[:_LOCATED], workspace.codebase())
        if not location.suspects:
            out.line("No suspect: the failing tests ran none of the project's source.")
        show_next_steps(out, location.causes)
    return 0


@with_flags(REPAIR_FLAGS)
def diagnose(
    terminal: Terminal,
    tests: Tests = None,
    symptoms: Annotated[
        list[str] | None,
        typer.Option("--symptom", metavar="TEXT", help="What goes wrong, in words."),
    ] = None,
    log: Log = None,
    context: Annotated[
        list[str] | None,
        typer.Option("--context", metavar="K=V", help="A fact about the environment."),
    ] = None,
    budget: Annotated[
        str | None, typer.Option("--budget", metavar="SECONDS", help="How long a model may look.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the cause of a failing test, a symptom or a log. It changes no source file."""
    words = "\n".join(symptoms or ()).strip()
    if symptoms and not words:
        raise RegreenError("--symptom is empty. Say what goes wrong.")
    complaint = api.Complaint(words, read_log(log), api.context_of(context or []))
    workspace = terminal.project(tests, budget=budget)
    ids = api.tests_for(complaint, tests or (), workspace, Path())
    terminal.prints_causes = not as_json
    location, diagnosis = terminal.work(lambda job: api.diagnose(workspace, job, ids, complaint))
    if as_json:
        extra = {"root": str(workspace.root), "warnings": terminal.warnings}
        print_json(api.diagnosis_record(diagnosis) | extra)
    elif diagnosis:
        terminal.causes.show_rest(stdout(), location.causes if location else ())
        _show_diagnosis(stdout(), diagnosis, workspace.codebase())
    else:
        show_outcome(stdout(), "passing", "No test fails. Give a --symptom or a --log to diagnose.")


def _show_diagnosis(out: Stream, diagnosis: "api.Diagnosis", codebase: "api.Codebase") -> None:
    facts, found = diagnosis.facts, diagnosis.conclusion
    show_failures(out, facts.failures)
    show_suspects(out, facts.suspects[:_DIAGNOSED], codebase)
    for symbol in (s.symbol for s in facts.suspects[:_DIAGNOSED] if s.symbol in facts.values):
        out.line(text(f"Values in {symbol.name}", "bold"))
        for call in facts.values[symbol].failing:
            out.line(call, label=text("  failing  ", "red"))
        for call in facts.values[symbol].passing:
            out.line(call, label=text("  passing  ", "green"))
        out.line()
    if facts.notes:
        out.line(text("Remembered", "bold"))
        for each in facts.notes:
            show_heading(out, each, "used" if each.note.id in found.notes else "")
        out.line()
    if diagnosis.beyond_the_cause:
        out.line(text("Root cause", "bold"), text(f"  ({found.standing})", "dim"))
        out.line(diagnosis.beyond_the_cause, indent=2)
        if found.doubt:
            out.line(text(found.doubt, "yellow"), indent=2)
        out.line()
    # Without a model, the evidence is the top suspect over again.
    if found.basis == "model" and found.evidence:
        out.line(text("Evidence", "bold"))
        for cited in found.evidence:
            out.line(text(cited.place, "cyan"), "  ", text(cited.text, exact=True), indent=2)
            out.line(text(cited.remark, "dim"), indent=4)
        out.line()
    if found.suggestion:
        out.line(text("Suggestion", "bold"))
        out.line(found.suggestion, indent=2)
    show_next_steps(out, filter(None, [facts.cause]))
    for sentence in diagnosis.remarks:
        out.line(text(f"\n{sentence}", "dim"))
