"""Puts a language's rules to work on its suspects, and on what its compiler complains of."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from msgspec import Struct

from regreen_experts.evidence.located import Located
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.edits import Idea, LazyMutations, Mutation
from regreen_experts.languages.shared.edits.curly.clues import CurlyClues
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.errors import syntax_errors, unknown_names
from regreen_experts.languages.shared.edits.curly.families import FAMILIES, FOR_TYPES
from regreen_experts.languages.shared.edits.curly.module import CurlyModule, CurlyProject
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.symbols import family_of

_MOST_ERRORS = 5


class CurlyEdits(Struct, frozen=True):
    family: str
    """Of the languages that it serves."""
    dialect: Dialect
    rules: Mapping[str, Callable[[CurlySite], Iterable[Idea]]]
    """The language's own, by the name of the family that each one joins."""
    error_rules: tuple[Callable[[CurlyModule, int, str], Iterable[Mutation]], ...] = ()
    """Each takes the line and the message of an error."""

    def mutations(self, located: Located, only: Container[str] = ()) -> Iterator[LazyMutations]:
        """Every trial is slow here, so a family's own time counts for nothing and none waits."""
        index = located.index
        project, clues = CurlyProject(index, self.dialect), CurlyClues(located.failures)

        def families(suspect: Suspect) -> Iterator[LazyMutations]:
            site = CurlySite(project.module(suspect.symbol.file), suspect, clues)
            for family in FOR_TYPES if clues.fails_to_build else FAMILIES:
                name = family.__name__.rpartition(".")[2]
                if not only or name in only:
                    own = self.rules[name](site) if name in self.rules else ()
                    work = partial(chain[Idea], family.mutations(site), own)
                    yield LazyMutations(site.best_chance, work, name)

        places = {(f.frames[-1], f.message[:20_000]): None for f in located.failures if f.frames}
        for place, message in list(places)[:_MOST_ERRORS]:
            is_ours = family_of(place.file) == self.family and index.sources.exists(place.file)
            if is_ours and index.is_source(place.file, place.line):
                work = partial(self._answers, project.module(place.file), place.line, message)
                yield LazyMutations(1.0, work, "errors")
        for suspect in located.suspects:
            if family_of(suspect.symbol.file) == self.family:
                yield LazyMutations(suspect.score, partial(families, suspect))

    def _answers(self, module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
        for rule in (*self.error_rules, unknown_names, syntax_errors):
            for mutation in rule(module, line, message):
                rows = (module.data.count(b"\n", 0, edit.start) + 1 for edit in mutation.edits)
                is_allowed = all(module.index.is_source(module.file, row) for row in rows)
                if is_allowed and (module.outline.has_errors or module.parses_with(mutation.edits)):
                    yield mutation
