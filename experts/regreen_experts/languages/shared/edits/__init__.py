"""What the search knows about JavaScript, TypeScript, Go, Rust and Java."""

from collections.abc import Iterator
from functools import partial

from regreen_experts.evidence.located import Located
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.edits import errors
from regreen_experts.languages.shared.edits.clues import Clues
from regreen_experts.languages.shared.edits.dialects import DIALECTS
from regreen_experts.languages.shared.edits.families import FAMILIES, FOR_TYPES
from regreen_experts.languages.shared.edits.module import Project
from regreen_experts.languages.shared.edits.site import Site
from regreen_experts.languages.shared.mutation import LazyMutations
from regreen_experts.symbols import family_of

_MOST_ERRORS = 5


def seams(located: Located) -> Iterator[LazyMutations]:
    """Every trial is slow here, so a family's own time counts for nothing and none is put off."""
    index = located.index
    project, clues = Project(index), Clues(located.failures)

    def families(suspect: Suspect) -> Iterator[LazyMutations]:
        site = Site(project.module(suspect.symbol.file), suspect, clues)
        for family in FOR_TYPES if clues.fails_to_build else FAMILIES:
            name = family.__module__.rpartition(".")[2]
            yield LazyMutations(site.best_chance, partial(family, site), name)

    places = {(f.frames[-1], f.message[:20_000]): None for f in located.failures if f.frames}
    for place, message in list(places)[:_MOST_ERRORS]:
        is_ours = family_of(place.file) in DIALECTS and index.sources.exists(place.file)
        if is_ours and index.is_source(place.file, place.line):
            work = partial(errors.mutations, project.module(place.file), place.line, message)
            yield LazyMutations(1.0, work, "errors")
    for suspect in located.suspects:
        if family_of(suspect.symbol.file) in DIALECTS:
            yield LazyMutations(suspect.score * 0.5, partial(families, suspect))
