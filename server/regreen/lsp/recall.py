"""Recall pitfalls: the notes on some words, a selection, a failure or a symbol."""

import asyncio

from regreen.api import Recalled, Symbol, counted
from regreen.lsp import reports, wording
from regreen.lsp.commands import Reply, Target, aim
from regreen.lsp.failing import Failing
from regreen.lsp.failures import is_among
from regreen.lsp.project import Project
from regreen.lsp.reports import Report
from regreen.lsp.run_tests import run_and_explain
from regreen.lsp.session import Session
from regreen.lsp.view import View


class Question(Target, frozen=True):
    text: str | None = None


async def recall(session: Session, argument: Question) -> Reply:
    project, tests = aim(session, argument)
    view, file = project.view, session.choose(argument.uri)[1] if argument.uri else "."
    typed = (argument.text or "").strip()
    text = typed or (view.selected(file, argument.range.lsp()).strip() if argument.range else "")
    symbol = None if typed else await asyncio.to_thread(_symbol, view, file, argument)
    failures = []
    if not text and (tests or not symbol):
        failures = [each for each in project.failures if is_among(each.test, tests)]
    if failures and not any(each.failure for each in failures):
        # A terminal run leaves only the test's name, and recall needs the failure.
        tests = tests or project.failures.to_run(view)
        await run_and_explain(session, project, tests)
        failures = [each for each in project.failures if is_among(each.test, tests)]
    if text:
        subject = f"“{wording.short(text, 60)}”"
    elif failures:
        subject = wording.tests([each.test for each in failures])
    elif symbol:
        subject = symbol.name
    else:
        session.client.show(message := "Select some code, or put the cursor in a function or test.")
        return Reply("done", message)
    notes = await asyncio.to_thread(_notes, project, view, text, symbol, failures)
    if not notes:
        session.client.show(message := f"Nothing is remembered about {subject}.")
        return Reply("done", message)
    titles = "; ".join(wording.short(each.note.title, 80) for each in notes[:3])
    title = f"{counted(len(notes), 'note')} on {subject}"
    summary = f"{title}: {titles}{'; …' if notes[3:] else ''}"
    report = Report("notes", title, [reports.notes_part(view, notes)], summary)
    await reports.deliver(session, report)
    return Reply("done", summary)


def _symbol(view: View, file: str, target: Target) -> Symbol | None:
    """The one that is named under the cursor, or else the one around it."""
    if not (at := target.place):
        return None
    named = view.codebase.named_at(file, at.line + 1, view.column(file, at))
    return named or view.codebase.outline(file).at(at.line + 1)


def _notes(
    project: Project, view: View, text: str, symbol: Symbol | None, failures: list[Failing]
) -> list[Recalled]:
    notes = project.workspace.notes
    suspects = [suspect for suspect, _ in reports.suspects(view, failures)]
    found = notes.recall(
        text,
        failures=[each.failure for each in failures if each.failure],
        suspects=suspects,
        symbol=None if failures else symbol,
    )
    for each in filter(None, (symbol, *(suspect.symbol for suspect in suspects[:1]))):
        found += [n for n in notes.on(view.codebase, each) if n.note.status == "active"]
    return list({each.note.id: each for each in found}.values())
