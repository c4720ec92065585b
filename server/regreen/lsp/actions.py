"""The light bulb and code lenses. Each is a command, so it works in a client with no plugin."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lsprotocol import types

from regreen.api import Note, function_id, language_name, offers_of
from regreen.lsp import experts, previews, wording
from regreen.lsp.failing import Failing, without_stale_causes
from regreen.lsp.hover import notes_named_at
from regreen.lsp.project import Project
from regreen.lsp.remedies import FIX, RECALL, UPDATE_TESTS, Remedy, remedies
from regreen.lsp.session import Session
from regreen.lsp.view import View

_RUN = ("Run test", "regreen.runTests")
_NOTES = 3

Kind = types.CodeActionKind


async def actions(session: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (found := session.find(params.text_document.uri)):
        return []
    project, file = found
    view, start, end = project.view, params.range.start.line, params.range.end.line
    # Not every client sends the diagnostics under the cursor.
    here = [
        each
        for each in project.diagnostics.get(file, ())
        if each.range.start.line <= end and start <= each.range.end.line
    ]
    offered = list(_on_the_proposal(project, is_plugin=session.client.is_plugin))
    for work in () if session.client.is_plugin else project.work[:1]:
        if work.guess:
            title = f"Take the best guess so far: {wording.short(work.guess.summary, 60)}"
            offered.append(_action(title, "regreen.takeGuess", {}))
        # Not every editor has a button on its progress.
        offered.append(_action(f"Stop: {work.title}", "regreen.cancel", {}))
    known, can_copy = list(project.failures), session.client.is_plugin
    offered += await asyncio.to_thread(
        lambda: list(_at(project, view, file, params, here, known, can_copy=can_copy))
    )
    only = params.context.only
    return [action for action in offered if not only or _is_among(action.kind, only)]


def _is_among(kind: str | None, wanted: Sequence[str]) -> bool:
    """`refactor` asks for `refactor.rewrite` too."""
    names = [getattr(each, "value", each) for each in (kind, *wanted)]
    return any(f"{names[0]}.".startswith(f"{name}.") for name in names[1:])


def _on_the_proposal(project: Project, *, is_plugin: bool) -> Iterator[types.CodeAction]:
    """Helix has no buttons on a message, and anyone may dismiss one."""
    if is_plugin or not (sides := project.proposals):
        return
    for side in sides:
        words = (
            side.action
            if previews.is_choice(sides)
            else f"Apply the {previews.kind_of(side.repair)}"
        )
        yield _action(
            f"{words}: {wording.short(side.title, 60)}", "regreen.accept", {"id": side.id}
        )
    shown = "both sides" if sides[1:] else f"the {previews.kind_of(sides[0].repair)}"
    yield _action(f"Show {shown}", "regreen.preview", {"id": sides[0].id})
    for side in sides:
        yield _action(
            f"Reject the {previews.kind_of(side.repair)}", "regreen.reject", {"id": side.id}
        )


def _at(
    project: Project,
    view: View,
    file: str,
    params: types.CodeActionParams,
    here: list[types.Diagnostic],
    known: list[Failing],
    *,
    can_copy: bool,
) -> Iterator[types.CodeAction]:
    uri, at = params.text_document.uri, params.range.start
    place: dict[str, object] = {"uri": uri, "position": at}
    if at != params.range.end:
        place["range"] = params.range
    failures = [each for each in here if each.data and "test" in each.data]
    test = view.codebase.test_at(file, at.line + 1)
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if is_on_a_test := bool(failures or (test and test.is_test)):
        tests = [each.data["test"] for each in failures if each.data]
        argument = {"uri": uri, "position": at, "test": tests[0]} if tests else place
        every = {test for each in failures if each.data for test in each.data["tests"]}
        own = [each for each in known if function_id(each.test) == argument.get("test")]
        own = without_stale_causes(own, view, project.edits)
        ready = list(_prepared(project, view, uri, every, failures))
        yield from ready
        fitting = list(remedies(own[0].cause if own else None, can_copy=can_copy))
        # A preferred remedy would only find the prepared edit again.
        for remedy in (each for each in fitting if not (ready and each.is_preferred)):
            choices: Iterable[tuple[str, str | None]] = [(remedy.title, None)]
            if remedy is FIX:
                choices = experts.fixers(project, view, file, own, is_asked=is_asked)
            for words, name in choices:
                chosen = {**argument, **remedy.argument} | ({"expert": name} if name else {})
                action = _action(words, remedy.command, chosen, diagnostics=failures or None)
                action.is_preferred = remedy.is_preferred or None
                yield action
        # With no cause, only the user can know that the change is meant.
        if is_asked and own and (own[0].cause is None or own[0].cause.name == "bug"):
            yield _action(UPDATE_TESTS, "regreen.updateTests", argument, diagnostics=failures)
    # The rest fits any line of code, and a bulb on every line would be noise.
    if is_asked and is_on_a_test:
        yield _action(*_RUN, argument, Kind.Empty)
        title = f"{'Stop running' if project.live.choice else 'Run'} affected tests on each save"
        yield _action(title, "regreen.testOnSave", {"uri": uri}, Kind.Empty)
    if is_asked and project.marks.failing > bool(failures):
        yield _action("Go to the next failure", "regreen.nextFailure", place, Kind.Empty)
    if is_asked and language_name(file):
        if not is_on_a_test:
            yield _action(RECALL.title, RECALL.command, place, Kind.Empty)
        yield _action("Remember this", "regreen.remember", place, Kind.Empty)
        for title, name in experts.tasks_at(project, view, file, at.line + 1):
            yield _action(title, "regreen.fix", {**place, "expert": name}, Kind.RefactorRewrite)
    notes = project.workspace.notes
    linked = (notes.by_id.get(each.data.get("note", "")) for each in here if each.data)
    marked: dict[str, Note] = {note.id: note for note in linked if note}
    if is_asked:
        around = view.codebase.outline(file).at(at.line + 1)
        for each in (
            *notes_named_at(project, view, file, at.line + 1, view.column(file, at)),
            *(notes.on(view.codebase, around) if around else ()),
        ):
            if each.note.status == "active":
                marked.setdefault(each.note.id, each.note)
    for note in islice(marked.values(), _NOTES):
        for word, correct in (("right", True), ("wrong", False)):
            title = f"Mark note {word}: {wording.short(note.title, 60)}"
            mark = {"id": note.id, "correct": correct, "uri": uri}
            yield _action(title, "regreen.mark", mark, Kind.Empty)


def _prepared(
    project: Project, view: View, uri: str, tests: set[str], marks: list[types.Diagnostic]
) -> Iterator[types.CodeAction]:
    """The live loop's verified edits. Their command gives them at once, as a proposal."""
    if (repair := project.live.prepared) is None:
        return
    failing = [failure.test for failure in repair.failures]
    argument = {"uri": uri, "tests": list(dict.fromkeys(map(function_id, failing)))}
    for offer in (offers := offers_of(repair)):
        own = offer.repair
        if tests.intersection(own.fixed_tests or failing) and view.codebase.fits(own.patch):
            command = "regreen.updateTests" if own.side == "tests" else "regreen.fix"
            title = f"{offer.action}: {wording.short(own.summary, 80)}".removesuffix(": ")
            action = _action(title, command, argument, diagnostics=marks)
            action.is_preferred = own is offers[0].repair or None
            yield action


def _action(
    title: str,
    command: str,
    argument: object,
    kind: Kind = Kind.QuickFix,
    diagnostics: list[types.Diagnostic] | None = None,
) -> types.CodeAction:
    action = types.Command(title, command=command, arguments=[argument])
    return types.CodeAction(title=title, kind=kind, diagnostics=diagnostics, command=action)


async def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    if not (found := session.find(params.text_document.uri)):
        return []
    project, file = found
    failing = [each for each in project.failures if each.symbol and each.file == file]
    view, uri, can_copy = project.view, params.text_document.uri, session.client.is_plugin

    def find() -> list[types.CodeLens]:
        own = without_stale_causes(failing, view, project.edits)
        return _lenses(view, file, uri, own, can_copy=can_copy)

    return await asyncio.to_thread(find)


def _lenses(
    view: View, file: str, uri: str, failing: Sequence[Failing], *, can_copy: bool
) -> list[types.CodeLens]:
    """Any test can be run, and one that fails can be acted on."""
    causes = {each.symbol.name: each.cause for each in reversed(failing) if each.symbol}
    found = []
    for symbol in view.codebase.outline(file).tests:
        name = view.name(symbol)
        place = {"uri": uri, "position": name.start}
        fitting = remedies(causes[symbol.name], can_copy=can_copy) if symbol.name in causes else ()
        for each in (Remedy(*_RUN), *fitting):
            argument = {**place, **each.argument}
            action = types.Command(each.title, command=each.command, arguments=[argument])
            found.append(types.CodeLens(range=name, command=action))
    return found
