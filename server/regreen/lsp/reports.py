"""Reports in Markdown, and how they reach a plugin or any other client."""

import asyncio
import atexit
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from regreen.api import (
    Cause,
    Recalled,
    RegreenError,
    Suspect,
    Symbol,
    Values,
    counted,
    language_name,
    write_all,
)
from regreen.lsp import markdown, wording
from regreen.lsp.cards import card
from regreen.lsp.failing import Failing
from regreen.lsp.known_cause import is_command, steps_in_an_editor
from regreen.lsp.places import Place
from regreen.lsp.session import Session
from regreen.lsp.view import View

_FAILURES, _SUSPECTS = 5, 5
_numbers = itertools.count(1)


class Report(Struct, frozen=True):
    kind: Literal["diagnosis", "unfixed", "notes", "fix", "check"]
    title: str
    parts: Sequence[str]
    """The blocks of Markdown below the title."""
    summary: str
    """One plain message, for a client that may be unable to open the rest."""
    locations: Sequence[object] = ()


async def deliver(session: Session, report: Report) -> None:
    text = "\n\n".join(filter(None, [f"# {markdown.text(report.title)}", *report.parts])) + "\n"
    if session.client.is_plugin:
        session.reported = dict(_linked_texts(session, text))
        fields = {"kind": report.kind, "title": report.title, "locations": report.locations}
        session.client.tell_plugin("report", {**fields, "markdown": text})
        return
    # An editor may go on showing what it once read from a path.
    path = _folder() / f"{report.kind}-{next(_numbers)}.md"
    write_all({path: text.encode(errors="replace")}, durable=False)
    # The user may be typing by now, and those keys must not land in the report.
    is_open = await session.client.open(path.as_uri(), focus=False)
    session.client.show(report.summary if is_open else f"{report.summary} The report is {path}")


def _linked_texts(session: Session, text: str) -> Iterator[tuple[Path, str]]:
    for uri in set(markdown.linked_to_lines(text)):
        if found := session.find(uri):
            project, file = found
            yield project.root / file, project.view.codebase.text(file)


async def line_now(session: Session, params: object) -> int | None:
    """Where a line that the last report links to is today. None if it was deleted."""
    uri, line = getattr(params, "uri", None), getattr(params, "line", None)
    if not (isinstance(uri, str) and isinstance(line, int)):
        raise RegreenError("regreen/line takes a `uri` and a `line`.")
    if not (found := session.find(uri)):
        return line
    project, file = found
    then = session.reported.get(project.root / file)
    if then is None:
        return line
    return await asyncio.to_thread(Place(file, line, then).now, project.snapshot())


@cache
def _folder() -> Path:
    folder = tempfile.TemporaryDirectory(prefix="regreen-reports-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def causes_part(causes: Iterable[Cause]) -> Iterator[str]:
    for cause in (each for each in causes if each.name != "unknown"):
        yield f"**Cause:** {markdown.text(cause.explanation)}"
        for step in steps_in_an_editor(cause.next_steps):
            yield markdown.block(step) if is_command(step) else markdown.text(step)


def failures_part(view: View, failures: Sequence[Failing]) -> Iterator[str]:
    for each in failures[:_FAILURES]:
        where = each.where(view)
        line = where.name_line if isinstance(where, Symbol) else where
        yield markdown.link(markdown.code(each.test), view.uri(each.file), line)
        if each.failure:
            yield markdown.block(wording.error(each.failure), at_most=20)
    if more := len(failures[_FAILURES:]):
        yield f"And {counted(more, 'more failure')}."


def suspects_part(
    view: View, failures: Sequence[Failing], values: Mapping[Symbol, Values] | None = None
) -> Iterator[str]:
    for rank, (suspect, line) in enumerate(suspects(view, failures), 1):
        file = suspect.symbol.file
        if rank == 1:
            yield "## Suspects"
        place = markdown.link(markdown.text(f"{file}:{line}"), view.uri(file), line)
        yield f"### {rank}. {markdown.code(suspect.symbol.name)} in {place}"
        yield markdown.block(view.codebase.line(file, line).strip(), language_name(file) or "text")
        yield "\n".join(f"- {markdown.text(reason)}" for reason in suspect.reasons)
        if own := (values or {}).get(suspect.symbol):
            calls = [f"failing  {call}" for call in own.failing]
            yield markdown.block("\n".join(calls + [f"passing  {call}" for call in own.passing]))


def notes_part(view: View, notes: Iterable[Recalled]) -> str:
    return "\n\n---\n\n".join(card(view, each) for each in notes)


def locations(view: View, failures: Sequence[Failing]) -> list[object]:
    return [
        {
            "uri": view.uri(suspect.symbol.file),
            "range": view.code(suspect.symbol.file, line),
            "message": wording.suspect(suspect),
        }
        for suspect, line in suspects(view, failures)
    ]


def suspects(view: View, failures: Sequence[Failing]) -> list[tuple[Suspect, int]]:
    """The best suspects of all these failures, each with today's line."""
    best: dict[Symbol, tuple[Suspect, int]] = {}
    pairs = (pair for each in failures for pair in each.suspects)
    for suspect, place in sorted(pairs, key=lambda pair: -pair[0].score):
        if line := place.now(view):
            best.setdefault(suspect.symbol, (suspect, line))
    return list(best.values())[:_SUSPECTS]
