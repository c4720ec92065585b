"""The experts in the light bulb, and the tasks that they do on a function."""

from collections.abc import Iterator, Sequence

from regreen import api
from regreen.api import GENERALIST, Expert, Job, RegreenError, Repair, Symbol
from regreen.lsp import proposals, work
from regreen.lsp.client import Level
from regreen.lsp.commands import Reply, Target
from regreen.lsp.failing import Failing
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.view import View

_TITLES = {
    "doc": "Write a {doc} for {name}",
    "typehint": "Add type hints to {name}",
    "testgen": "Write tests for {name}",
    "refactor": "Refactor {name}",
}
_MOST_OTHERS = 3


def fixers(
    project: Project, view: View, file: str, known: Sequence[Failing], *, is_asked: bool
) -> Iterator[tuple[str, str | None]]:
    """Titles with their experts, the best match first. The others wait until they are asked for."""
    experts = project.workspace.experts
    failures = [each.failure for each in known if each.failure]
    suspects = [suspect for each in known for suspect, _ in each.suspects]
    names = [each.name for each in experts.specialists(view.codebase, file, failures, suspects)]
    yield (f"Fix with expert: {names[0]}", names[0]) if names else ("Fix with expert", None)
    if is_asked:
        own = [
            expert.name
            for expert in experts.all()
            if expert.origin != "built-in" and expert.lifecycle != "archived"
            if expert.speciality in (None, "repair") and not expert.lacks("repair")
        ]
        others = [name for name in dict.fromkeys([*names, *own]) if name not in names[:1]]
        for name in dict.fromkeys(others[:_MOST_OTHERS] + [GENERALIST] * bool(names)):
            yield f"Fix with expert: {name}", name


def tasks_at(project: Project, view: View, file: str, line: int) -> Iterator[tuple[str, str]]:
    """Titles with their experts, for what a model could do for the function around a line."""
    if symbol := view.codebase.function_at(file, line):
        for task, expert in project.workspace.experts.for_tasks(view.codebase, symbol, _TITLES):
            yield _title(view, task, symbol), expert.name


def _title(view: View, task: str, symbol: Symbol) -> str:
    return _TITLES[task].format(name=symbol.short_name, doc=view.codebase.doc_name(symbol.file))


def does_tasks(expert: Expert) -> bool:
    return expert.task in _TITLES


async def perform(session: Session, argument: Target, expert: Expert) -> Reply:
    project, file = session.choose(argument.uri)
    line = argument.place.line + 1 if argument.place else 0
    if (symbol := project.view.codebase.function_at(file, line)) is None:
        raise RegreenError(
            f"The expert {expert.name} works on a function of the source, in a file that parses."
            " Put the cursor in one."
        )
    title = _title(project.view, expert.task or "", symbol)

    def task(job: Job) -> tuple[int, Repair]:
        edits = project.edits
        return edits, api.do_task(project.workspace, job, title, expert.name, symbol)

    edits, repair = await work.perform(session, project, title, task)
    if repair.patch.changes:
        return await proposals.propose(session, project, repair, [], edits)
    session.client.show(repair.message, Level.Warning if repair.status == "unfixed" else Level.Info)
    return Reply(repair.status, repair.message)
