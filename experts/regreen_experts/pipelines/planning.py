"""From a task's words to its pipeline, its expert and the code that it names."""

from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.locator.described import Named, named_in
from regreen_experts.models import Model
from regreen_experts.pipelines.report import Task
from regreen_experts.registry import GENERALIST, Expert, Pipeline, Registry
from regreen_experts.registry.gate import Route, route
from regreen_experts.registry.registry import LEARNED
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code

_OWN_EXPERTS: dict[Pipeline, str] = {
    "repair": GENERALIST,
    "refactor": "refactor",
    "doc": "docstring",
    "typehint": "typehint",
    "testgen": "testgen",
}
_MOST_CHARACTERS = 20_000


def plan(
    job: Job,
    registry: Registry,
    model: Model | None,
    index: SymbolIndex,
    words: str,
    named_expert: Expert | None,
    at: Symbol | Path,
    pipeline: Pipeline | None = None,
) -> tuple[Task, Named]:
    """`at` is the function that the user points at, or the folder where their paths start."""
    if not words.strip():
        raise RegreenError('Say what to do, as in `regreen run "add type hints to cart.py"`.')
    if len(words) > _MOST_CHARACTERS:
        raise RegreenError(f"The task is over {_MOST_CHARACTERS:,} characters. Shorten it.")
    # What was learned on one pipeline advises that, and has no say in the choice of one.
    experts = [expert for expert in registry.all() if expert.type != LEARNED]
    if named_expert and named_expert.speciality:
        found = Route(named_expert.speciality, "user", named_expert)
    elif pipeline:
        found = Route(pipeline, "default")
    else:
        found = route(job, words, experts, model)
    if isinstance(at, Symbol):
        # The user may have typed while the task waited its turn.
        alike = [s for s in index.outline(at.file).symbols if s.name == at.name]
        if not alike:
            raise RegreenError(f"{at.name} is no longer in {at.file}.")
        named = Named((), (), (min(alike, key=lambda s: abs(s.line - at.line)),), ())
    elif found.pipeline == "office":
        named = Named((), (), (), ())
    else:
        named = named_in(index, words, at)
    files = [*named.files, *(symbol.file for symbol in named.symbols)]
    own = found.expert or next(
        (e for e in experts if e.name == _OWN_EXPERTS.get(found.pipeline)), None
    )
    specialists = registry.for_evidence(index, words, files=files)
    if found.pipeline in ("doc", "typehint"):
        specialists = []
    team = [own, *specialists] if own and own.origin != "built-in" else [*specialists, own]
    team = [*registry.learned_for(found.pipeline, index, words, files=files), *team]
    able = [e for e in team if e and e.lifecycle != "archived" and not e.lacks(found.pipeline)]
    if named_expert:
        named_expert.require(found.pipeline)
    lead = named_expert or next(iter(able), None)
    chosen = dict.fromkeys(expert for expert in (lead, own if own in able else None) if expert)
    tests = ["::".join([test.file, *test.name.split(".")]) for test in named.tests]
    tests = tests or [f for f in named.files if is_test_code(f) and index.sources.exists(f)]
    file = next((file for file in named.files if not is_test_code(file)), "")
    return Task(words, found.pipeline, found.by, (*chosen,), named.symbols, file, (*tests,)), named
