"""Diagnose: the failure, its cause, the suspects with their values, and what is remembered."""

import asyncio
from collections.abc import Iterator

from regreen import api
from regreen.api import Job, Location
from regreen.lsp import causes, diagnostics, markdown, reports, run_tests, wording, work
from regreen.lsp.commands import Reply, Target, aim, meant
from regreen.lsp.failing import Failing, failing_in
from regreen.lsp.known_cause import Moment
from regreen.lsp.places import Place
from regreen.lsp.reports import Report
from regreen.lsp.session import Session
from regreen.lsp.view import View


async def diagnose(session: Session, argument: Target) -> Reply:
    project, tests = aim(session, argument)
    tests = tests or project.failures.to_run(project.view) or await meant(project)

    def task(job: Job) -> tuple[Moment, Location, list[Failing], "api.Diagnosis | None"]:
        moment, workspace = project.moment(), project.workspace
        with causes.marking(session, project, job, moment) as heard:
            location, diagnosis = api.diagnose(workspace, heard, tests, None, argument.expert)
        assert location
        found = failing_in(moment, location.run, location.groups, location.causes)
        return moment, location, found, diagnosis

    title = f"Diagnosing {wording.tests(tests)}"
    then, location, found, diagnosis = await work.perform(
        session, project, title, task, about=tests
    )
    await run_tests.show(session, project, tests, then, location, found)
    await diagnostics.recall_cases(session, project)
    if diagnosis is None:
        session.client.show(message := f"Nothing to diagnose: {wording.outcome(location.run)}")
        return Reply("passing", message)
    diagnosed = {failure.test for failure in diagnosis.facts.failures}
    failures = [each for each in found if each.test in diagnosed]
    report = await asyncio.to_thread(_report, then.view, project.view, diagnosis, failures)
    await reports.deliver(session, report)
    cause = diagnosis.facts.cause
    return Reply("failing", report.summary, "", *((cause.name, cause.explanation) if cause else ()))


def _report(then: View, view: View, diagnosis: "api.Diagnosis", failures: list[Failing]) -> Report:
    """`then` holds the text that was diagnosed. The user may have typed since."""
    facts, conclusion = diagnosis.facts, diagnosis.conclusion
    names = wording.tests([failure.test for failure in facts.failures])
    title = f"{names} {'fails' if len(facts.failures) == 1 else 'fail'}"
    summary = f"{title}: {wording.sentence(wording.short(wording.error(facts.failures[0])))}"
    summary = f"{facts.explanation} {summary}".strip()
    if conclusion.basis == "model":
        summary += " A model's diagnosis is in the report."
    for suspect, line in reports.suspects(view, failures)[: conclusion.basis != "cause"]:
        place, name = f"{suspect.symbol.file}:{line}", suspect.symbol.name
        summary += f" The top suspect is {f'{name} ({place})' if suspect.label == name else place}."
    parts = [*reports.causes_part(filter(None, [facts.cause]))]
    parts += [*reports.failures_part(view, failures), *_conclusion(then, view, diagnosis)]
    parts += reports.suspects_part(view, failures, facts.values)
    parts += ["## Remembered", reports.notes_part(view, facts.notes)] if facts.notes else []
    return Report("diagnosis", title, parts, summary, reports.locations(view, failures))


def _conclusion(then: View, view: View, diagnosis: "api.Diagnosis") -> Iterator[str]:
    conclusion = diagnosis.conclusion
    if diagnosis.beyond_the_cause:
        yield "## Root cause"
        yield markdown.text(diagnosis.beyond_the_cause)
        yield markdown.text(f"({conclusion.standing}) {conclusion.doubt}")
    # Any other evidence is the top suspect over again.
    for cited in conclusion.evidence if conclusion.basis in ("model", "cause") else ():
        if line := Place(cited.file, cited.line, then.codebase.text(cited.file)).now(view):
            place = markdown.link(markdown.text(f"{cited.file}:{line}"), view.uri(cited.file), line)
            yield f"- {place} {markdown.code(cited.text)}: {markdown.text(cited.remark)}"
    if conclusion.suggestion:
        yield f"**Suggestion:** {markdown.text(conclusion.suggestion)}"
    yield from map(markdown.text, diagnosis.remarks)
