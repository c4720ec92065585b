"""`regreen fix` and `regreen run`, and what they do with the change that they find."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import Cancelled, RegreenError
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, Expert, Tests, with_flags
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_repair

_WHAT_NEXT = "A larger --budget or a model may find more; `regreen doctor` shows the model in use."


@with_flags(REPAIR_FLAGS)
def fix(
    terminal: Terminal,
    tests: Tests = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write a verified fix to disk.")] = False,
    update_tests: Annotated[
        bool, typer.Option("--update-tests", help="My change is meant: bring the tests in line.")
    ] = False,
    branch: Annotated[
        str | None,
        typer.Option("--branch", metavar="NAME", help="Commit a verified fix on a new branch."),
    ] = None,
    reports: Annotated[
        list[str] | None,
        typer.Option("--junit", metavar="FILE", help="Take the tests that failed in this report."),
    ] = None,
    budget: Budget = None,
    expert: Expert = None,
    as_json: AsJson = False,
) -> int:
    """Find a change to the source that makes failing tests pass."""
    if apply and branch is not None:
        raise RegreenError("--branch leaves your files alone, so it can't go with --apply.")
    workspace = terminal.project(tests, budget=budget)
    ids = api.ids_of(tests or (), workspace.root, Path())
    new_branch = None if branch is None else api.Branch(workspace, branch)

    def task(job: "api.Job") -> "api.Repair":
        if reports:
            return workspace.repairs.fix_reported(job, reports, ids, expert)
        return workspace.repairs.fix(job, ids, expert=expert, update_tests=update_tests)

    repair = terminal.work(lambda job: workspace.repairs.current(job, task(job)))
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json, branch=new_branch)


@with_flags(REPAIR_FLAGS)
def run(
    terminal: Terminal,
    task: Annotated[list[str], typer.Argument(metavar="TASK", help="What to do, in words.")],
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the change, or ask if it is unproved.")
    ] = False,
    expert: Expert = None,
    budget: Budget = None,
    as_json: AsJson = False,
) -> int:
    """Do a task in words: repair, write, refactor, document, add type hints or tests."""
    workspace = terminal.project(budget=budget)
    repair = perform(terminal, workspace, " ".join(task), expert)
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json)


def perform(
    terminal: Terminal, workspace: "api.Workspace", words: str, expert: str | None
) -> "api.Repair":
    def task(job: "api.Job") -> "api.Repair":
        repair = api.do_task(workspace, job, words, expert, Path.cwd())
        return workspace.repairs.current(job, repair)

    return terminal.work(task)


def conclude(
    terminal: Terminal,
    workspace: "api.Workspace",
    repair: "api.Repair",
    *,
    apply: bool,
    as_json: bool,
    branch: "api.Branch | None" = None,
) -> int:
    """Show a result, apply or commit it if that was asked for, and give the exit status."""
    out = stdout()
    for warning in repair.warnings:
        terminal.warn(warning)
    codebase = workspace.codebase()
    record = api.repair_record(repair, codebase)
    if not as_json:
        show_repair(out, repair, codebase)
    question = workspace.repairs.question_before_writing(repair) if repair.patch.changes else ""
    applied, commit = False, None
    try:
        if apply and repair.patch.changes and not (question and as_json):
            applied = apply_if_agreed(terminal, workspace, repair, question)
        elif branch and repair.status == "fixed":
            terminal.work(partial(branch.check, repair=repair))
            commit = branch.commit(repair, codebase)
    except RegreenError as error:
        if not as_json:
            raise
        # The diff took long to find, so the caller still gets it.
        record |= {"status": "error", "message": str(error)}
    if as_json:
        print_json(
            record
            | {"applied": applied, "branch": branch.name if branch and commit else None}
            | {"commit": commit, "root": str(workspace.root), "warnings": terminal.warnings}
        )
    elif applied:
        out.line(f"Applied to {', '.join(c.file for c in repair.patch.changes)}.", indent=2)
    elif branch and commit:
        out.line(f"Committed {commit[:10]} on the new branch {branch.name}.", indent=2)
    elif branch:
        out.line(text("No branch was made: only the status `fixed` gets one.", "dim"), indent=2)
    elif repair.patch.changes:
        how = "With --apply on a terminal, you are asked" if question else "Add --apply to write it"
        out.line(text(f"No file was changed. {how}.", "dim"), indent=2)
    elif repair.status == "unfixed" and repair.suspects and not repair.task:
        out.line(text(_WHAT_NEXT, "dim"), indent=2)
    is_held_back = bool(question) and not applied
    statuses = {
        "fixed": 0,
        "updated": 0,
        "passing": 0,
        "unverified": int(apply and is_held_back),
        "error": 2,
    }
    return statuses.get(str(record["status"]), 1)


def apply_if_agreed(
    terminal: Terminal, workspace: "api.Workspace", repair: "api.Repair", question: str
) -> bool:
    """Write the patch; after a yes, if there is a question."""
    if question:
        if not (terminal.can_ask and terminal.ask(f"\n{question}")):
            return False
        # The user may have worked on while the question stood.
        agreed, repair = repair, terminal.work(partial(workspace.repairs.current, repair=repair))
        if repair.is_weaker_than(agreed):
            raise RegreenError(f"The project changed, so nothing was applied. {repair.message}")
    has_begun = False

    def write(job: "api.Job") -> None:
        nonlocal has_begun
        has_begun = True
        workspace.repairs.apply(repair)

    try:
        terminal.work(write)
    except Cancelled:
        # Writing is not interrupted, so a Ctrl-C then must not be reported as if it had been.
        if not has_begun:
            raise
    return True
