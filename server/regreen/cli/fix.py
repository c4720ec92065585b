"""`regreen fix` and `regreen run`, and what they do with the change that they find."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.applying import applied_to, apply_chosen, apply_if_agreed
from regreen.cli.cause_views import show_next_steps
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, Expert, Tests, with_flags
from regreen.cli.output import Stream, print_json, stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_repair

_WHAT_NEXT = {
    "time": "A larger --budget may find more.",
    "model": "A model may find more; `regreen doctor` shows how to add one.",
}
_EXITS = {"fixed": 0, "updated": 0, "passing": 0, "error": 2}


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
    """Say why tests fail, and find a change that makes them pass."""
    if apply and branch is not None:
        raise RegreenError("--branch leaves your files alone, so it can't go with --apply.")
    workspace = terminal.project(tests, budget=budget)
    ids = api.ids_of(tests or (), workspace, Path())
    terminal.prints_causes = not as_json
    new_branch = None if branch is None else api.Branch(workspace, branch)

    def task(job: "api.Job") -> "api.Repair":
        if reports:
            return workspace.repairs.fix_reported(
                job, reports, ids, expert, update_tests=update_tests
            )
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
    terminal.prints_causes = not as_json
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
        show_repair(out, workspace, repair, terminal.causes)
    question = workspace.repairs.question_before_writing(repair) if repair.patch.changes else ""
    applied, commit = None, None
    try:
        if apply and api.is_open_choice(repair) and not as_json:
            applied = apply_chosen(terminal, workspace, repair)
        elif apply and repair.patch.changes and not (question and as_json):
            applied = repair if apply_if_agreed(terminal, workspace, repair, question) else None
        elif branch and repair.is_proved:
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
            | {"applied": bool(applied), "branch": branch.name if branch and commit else None}
            | {"commit": commit, "root": str(workspace.root), "warnings": terminal.warnings}
        )
    elif applied:
        out.line(applied_to(applied), indent=2)
    elif branch and commit:
        out.line(f"Committed {commit[:10]} on the new branch {branch.name}.", indent=2)
    elif hint := _hint(repair, question, wants_branch=bool(branch)):
        out.line(text(hint, "dim"), indent=2)
    if not as_json:
        show_what_is_left(out, applied or repair, repair)
    status = applied.status if applied else str(record["status"])
    if status == "unverified":
        return int(apply and bool(question) and not applied)
    return _EXITS.get(status, 1)


def _hint(repair: "api.Repair", question: str, *, wants_branch: bool) -> str:
    """What the user can do about a result that was not written."""
    flag = "--update-tests" if wants_branch else "--update-tests --apply"
    has_update = any(each.side == "tests" for each in repair.alternatives)
    update = f" To update the tests, run `regreen fix {flag}`." if has_update else ""
    if wants_branch:
        return f"No branch was made: only the statuses `fixed` and `updated` get one.{update}"
    if repair.patch.changes:
        how = "With --apply on a terminal, you are asked" if question else "Add --apply to write it"
        return f"No file was changed. {how}{' which' * api.is_open_choice(repair)}.{update}"
    if update:
        return f"No file was changed.{update}"
    is_open = repair.side == "source" and not repair.task
    return " ".join(_WHAT_NEXT[each] for each in repair.may_help if is_open)


def show_what_is_left(out: Stream, taken: "api.Repair", repair: "api.Repair") -> None:
    """The next steps for the failures that the side which was `taken` does not end."""
    done = set(taken.fixed_tests) if taken.is_proved or taken.status == "partial" else set()
    show_next_steps(out, (cause for cause in repair.causes if not done.issuperset(cause.tests)))
