"""`regreen diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.diagnosis_views import show_diagnosis
from regreen.cli.logs import read_log
from regreen.cli.options import REPAIR_FLAGS, AsJson, Log, Tests, with_flags
from regreen.cli.output import print_json, stdout
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_outcome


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
    ids = api.tests_for(complaint, tests or (), workspace.root, Path())
    _, diagnosis = terminal.work(lambda job: workspace.diagnoses.diagnose(job, ids, complaint))
    if as_json:
        extra = {"root": str(workspace.root), "warnings": terminal.warnings}
        print_json(api.diagnosis_record(diagnosis) | extra)
    elif diagnosis:
        show_diagnosis(stdout(), diagnosis, workspace.codebase())
    else:
        show_outcome(stdout(), "passing", "No test fails. Give a --symptom or a --log to diagnose.")
