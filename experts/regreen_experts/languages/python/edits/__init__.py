"""The search's edits for Python, guided by the values that the failing tests saw.

A `site.PythonSite` is one suspect. Its `scope` knows the names there and the types that they held,
its `clues` what the failures say, and its `cases` the conditions that it may have forgotten. Each
file in `families` turns those into mutations: after a ZeroDivisionError in `a / b`, for example,
`guards` adds `if b == 0: return 0` before it. `PythonEdits` puts them to work.
"""

from collections.abc import Container, Iterator
from functools import partial

from regreen_experts.evidence.located import Located
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.families import FAMILIES, syntax
from regreen_experts.languages.python.edits.module import PythonProject
from regreen_experts.languages.python.edits.places import Places
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import WEIGHTS
from regreen_experts.languages.shared.edits import LazyMutations
from regreen_experts.symbols import family_of

_UNPARSED = ("SyntaxError", "IndentationError", "TabError")


class PythonEdits:
    def mutations(self, located: Located, only: Container[str] = ()) -> Iterator[LazyMutations]:
        index, failures = located.index.only("python"), located.failures
        project, clues = PythonProject(index), PythonClues(index, failures)
        places = Places(clues, located.coverage)

        def families(suspect: Suspect) -> Iterator[LazyMutations]:
            site = PythonSite(project.module(suspect.symbol.file), suspect, clues, places, located)
            for family in FAMILIES:
                name = family.__name__.rpartition(".")[2]
                if not only or name in only:
                    work = partial(family.mutations, site)
                    yield LazyMutations(site.best_chance * WEIGHTS.ceiling(name), work, name)

        blamed = {f.frames[-1].file for f in failures if f.frames and f.exception in _UNPARSED}
        broken = [f for f in blamed if f in project.files and syntax.error_in(index.read(f))]
        for file in sorted(broken):
            yield LazyMutations(1.0, partial(syntax.mutations, project.module(file)), "syntax")
        for suspect in () if broken else located.suspects:
            if family_of(suspect.symbol.file) == "python":
                yield LazyMutations(suspect.score, partial(families, suspect))


EDITS = PythonEdits()
