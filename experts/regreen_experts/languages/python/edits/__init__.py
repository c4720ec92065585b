"""Everything that the search knows about Python. Another language is another such package."""

from collections.abc import Container, Iterator
from functools import partial

from regreen_experts.evidence.located import Located
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.python.edits.clues import Clues
from regreen_experts.languages.python.edits.families import FAMILIES, syntax
from regreen_experts.languages.python.edits.module import Project
from regreen_experts.languages.python.edits.site import Site
from regreen_experts.languages.shared.mutation import LazyMutations


def seams(located: Located, only: Container[str] | None = None) -> Iterator[LazyMutations]:
    """`only` names the families to use, if not all."""
    project, clues = Project(located.index), Clues(located.index, located.failures)

    def families(suspect: Suspect) -> Iterator[LazyMutations]:
        site = Site(project.module(suspect.symbol.file), suspect, clues, located)
        for family, ceiling in FAMILIES:
            name = family.__module__.rpartition(".")[2]
            if only is None or name in only:
                yield LazyMutations(site.best_chance * ceiling, partial(family, site), name)

    blamed = {
        frame.file
        for failure in located.failures
        for frame in failure.frames[-1:]
        if failure.exception in ("SyntaxError", "IndentationError", "TabError")
    }
    broken = [f for f in sorted(blamed) if f in project.files and syntax.error_in(project.text(f))]
    for file in broken:
        yield LazyMutations(1.0, partial(syntax.mutations, project.module(file)), "syntax")
    for suspect in () if broken else located.suspects:
        yield LazyMutations(suspect.score * 0.2, partial(families, suspect))
