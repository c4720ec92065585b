"""Fix with expert: a repair that ends in a proposal, or in an account of what was tried."""

import asyncio
from collections.abc import Iterator

from regreen.api import Job, Repair, counted
from regreen.lsp import diagnostics, experts, markdown, proposals, reports, run_tests, wording, work
from regreen.lsp.client import Level
from regreen.lsp.commands import Reply, Target, aim
from regreen.lsp.failures import Failing, failing_in
from regreen.lsp.reports import Report
from regreen.lsp.session import Session

_ATTEMPTS = 8


async def fix(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    if argument.expert:
        expert = await asyncio.to_thread(project.workspace.experts.get, argument.expert)
        if experts.does_tasks(expert):
            return await experts.perform(session, argument, expert)
    tests = tests or project.failures.to_run(project.view)

    def task(job: Job) -> tuple[int, Repair, list[Failing]]:
        edits, view = project.edits, project.snapshot()
        repair = project.workspace.repairs.fix(job, tests, expert=argument.expert)
        return edits, repair, failing_in(view, repair.run, repair.groups)

    title = f"Fixing {wording.tests(tests)}"
    edits, repair, found = await work.perform(session, project, title, task)
    await run_tests.show(session, project, tests, repair.run, found)
    session.start(diagnostics.recall_cases(session, project))
    for warning in repair.warnings:
        session.client.show(warning, Level.Warning)
    worked_on = {failure.test for failure in repair.failures}
    found = [each for each in found if each.test in worked_on]
    if repair.patch.changes:
        return await proposals.propose(session, project, repair, found, edits)
    if repair.status == "unfixed":
        view = project.view
        parts = [markdown.prose(repair.message), "## Failures", *reports.failures_part(view, found)]
        parts += [*reports.suspects_part(view, found), *_tried(repair)]
        report = Report(
            "unfixed", "No fix found", parts, repair.message, reports.locations(view, found)
        )
        await reports.deliver(session, report)
    else:
        session.client.show(repair.message, Level.Warning if found else Level.Info)
    return Reply(repair.status, repair.message)


def _tried(repair: Repair) -> Iterator[str]:
    attempts = [attempt for group in repair.groups for attempt in group.attempts]
    if attempts:
        yield "## Tried"
        yield "\n".join(
            f"- {markdown.text(f'{wording.sentence(each.candidate.summary)} {each.reason}')}"
            for each in attempts[:_ATTEMPTS]
        )
    if more := len(attempts[_ATTEMPTS:]):
        yield f"And {counted(more, 'more candidate')}."
