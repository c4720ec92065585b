"""The experts in the light bulb, and the tasks that they do on a function."""

from collections.abc import Iterator, Sequence

from regreen.lsp import proposals, work
from regreen.lsp.client import Level
from regreen.lsp.commands import Reply
from regreen.lsp.failures import Failing
from regreen.lsp.project import Project
from regreen.lsp.session import Session
from regreen.lsp.targets import Target
from regreen.lsp.view import View
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.models import find_model
from regreen_experts.pipelines.report import Repair
from regreen_experts.registry import GENERALIST, Expert
from regreen_experts.symbols import Symbol, family_of

_TITLES = {
    "doc": "Write a docstring for {}",
    "typehint": "Add type hints to {}",
    "testgen": "Write tests for {}",
    "refactor": "Refactor {}",
}
_MOST_OTHERS = 3


def fixers(
    project: Project, view: View, file: str, known: Sequence[Failing], *, is_asked: bool
) -> Iterator[tuple[str, str | None]]:
    """Titles with their experts, the best match first. The others wait until they are asked for."""
    from regreen_experts.pipelines.expert_advice import specialists_for

    registry = project.workspace.experts.registry
    failures = [each.failure for each in known if each.failure]
    suspects = [suspect for each in known for suspect, _ in each.suspects]
    matches = specialists_for(registry, view.index, failures, suspects, [file])
    names = [expert.name for expert in matches]
    yield (f"Fix with expert: {names[0]}", names[0]) if names else ("Fix with expert", None)
    if is_asked:
        own = [
            expert.name
            for expert in registry.all()
            if expert.origin != "built-in" and expert.lifecycle != "archived"
            if expert.speciality in (None, "repair") and not expert.lacks("repair")
        ]
        others = [name for name in dict.fromkeys([*names, *own]) if name not in names[:1]]
        for name in dict.fromkeys(others[:_MOST_OTHERS] + [GENERALIST] * bool(names)):
            yield f"Fix with expert: {name}", name


def tasks_at(project: Project, view: View, file: str, line: int) -> Iterator[tuple[str, str]]:
    """Titles with their experts, for what a model could do for the function around a line."""
    from regreen_experts.strategies.writing.signatures import is_wanted

    workspace, symbol = project.workspace, _function_at(view, file, line)
    if symbol is None or family_of(file) != "python":
        return
    if find_model(workspace.settings().models, "repair") is None:
        return
    experts = sorted(workspace.experts.registry.all(), key=lambda e: e.origin == "built-in")
    for task, title in _TITLES.items():
        able = (e for e in experts if e.task == task and e.lifecycle != "archived")
        expert = next((e for e in able if e.speciality and not e.lacks(e.speciality)), None)
        if expert and (task not in ("doc", "typehint") or is_wanted(view.index, symbol, task)):
            yield title.format(symbol.short_name), expert.name


def does_tasks(expert: Expert) -> bool:
    return expert.task in _TITLES


async def perform(session: Session, argument: Target, expert: Expert) -> Reply:
    project, file = session.choose(argument.uri)
    line = argument.place.line + 1 if argument.place else 0
    if (symbol := _function_at(project.view, file, line)) is None:
        raise RegreenError(
            f"The expert {expert.name} works on a function of the source, in a file that parses."
            " Put the cursor in one."
        )
    title = _TITLES[expert.task or ""].format(symbol.short_name)

    def task(job: Job) -> tuple[int, Repair]:
        edits = project.edits
        return edits, project.workspace.tasks.run(job, title, expert.name, symbol)

    edits, repair = await work.perform(session, project, title, task)
    if repair.patch.changes:
        return await proposals.propose(session, project, repair, [], edits)
    session.client.show(repair.message, Level.Warning if repair.status == "unfixed" else Level.Info)
    return Reply(repair.status, repair.message)


def _function_at(view: View, file: str, line: int) -> Symbol | None:
    outline = view.index.outline(file)
    is_usable = not outline.has_errors and view.index.is_source(file, line)
    symbol = outline.at(line) if is_usable else None
    return symbol if symbol and symbol.kind == "function" else None
