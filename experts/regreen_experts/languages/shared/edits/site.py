"""One suspect's code as a place for edits."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.edits import Code, Mutation, brief
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.languages.shared.mutation import T


class EditSite(ABC):
    """A mutation's likelihood is the chance that the fault is there × its rule's weight × its fit.

    The fit is the product of the facts that the rule has found to hold of the edit.
    """

    def __init__(self, module: ParsedModule, suspect: Suspect, failures: Sequence[Failure]) -> None:
        self.module, self.suspect = module, suspect
        frames = (frame for failure in failures for frame in failure.frames)
        self._raised = {frame.line for frame in frames if frame.file == module.file}
        """The lines that a failure came through."""
        self._roots = [module.root]
        self._scores = {entry.line: max(entry.score, 0.05) for entry in suspect.lines}

    @abstractmethod
    def chance(self, code: Code) -> float:
        """That the fault is in this place; 0 if no failing test ran it."""

    @abstractmethod
    def _may_edit(self, code: Code) -> bool:
        """False hides a node and all that is in it from the rules."""

    @abstractmethod
    def mutation(
        self, rule: str, at: Code, edits: Sequence[Edit], summary: str, fit: float = 1
    ) -> Mutation:
        """These edits, as a rule's fix for a fault `at` a place."""

    def swap(
        self, rule: str, at: Code, one: Code, other: Code, fit: float = 1, where: str = ""
    ) -> Mutation:
        edits = [self.module.edit(a.start, a.end, b.text) for a, b in ((one, other), (other, one))]
        summary = f"Swap {self.cite(one.text)} and {self.cite(other.text)}{where}"
        return self.mutation(rule, at, edits, summary, fit)

    def cite(self, code: str) -> str:
        """As a summary quotes it."""
        return brief(code)

    def _chances_of(self, scores: Mapping[T, float], total: float) -> dict[T, float]:
        """A long function is likelier to be at fault than its score says, so not plain shares."""
        return {place: self.suspect.score * own / total**0.75 for place, own in scores.items()}

    @cached_property
    def _nodes(self) -> dict[str, list[Code]]:
        found = defaultdict(list)
        stack = self._roots[::-1]
        while stack:
            code = stack.pop()
            if self._may_edit(code):
                stack += reversed(code.parts)
                if self.chance(code):
                    found[code.type].append(code)
        return found

    def nodes(self, *types: str) -> Iterator[Code]:
        """The nodes of these types that a failing test ran."""
        return (code for kind in types for code in self._nodes.get(kind, ()))
