"""Which expert advises an episode of a repair, and what the model is told because of it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.notes.recollection import Recollection, recollect
from regreen_experts.registry import GENERALIST, Expert, Registry
from regreen_experts.registry.registry import told
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Memory

_MOST_SUSPECTS = 3


def specialists_for(
    registry: Registry,
    index: SymbolIndex,
    failures: Sequence[Failure],
    suspects: Sequence[Suspect],
    files: Sequence[str] = (),
) -> list[Expert]:
    """Those that may repair, best first. No draft is among them."""
    files = [*files, *(suspect.symbol.file for suspect in suspects[:_MOST_SUSPECTS])]
    found = registry.for_evidence(index, failures=failures, files=files)
    return [expert for expert in found if not expert.lacks("repair")]


class ExpertAdvice(Struct, frozen=True):
    registry: Registry | None = None
    expert: Expert | None = None
    """The one that was chosen beforehand. Otherwise the evidence chooses."""
    description: str = ""
    """The bug in the user's words."""

    def may_use_web(self, name: str) -> bool:
        """For the expert that `on` named."""
        experts = self.registry.all() if self.registry else []
        expert = self.expert or next((e for e in experts if e.name == (name or GENERALIST)), None)
        return not expert or expert.may("web")

    def on(
        self,
        memory: Memory,
        index: SymbolIndex,
        failures: Sequence[Failure],
        suspects: Sequence[Suspect],
    ) -> tuple[str, Recollection]:
        """The expert's name, if there is one, and what is recalled, with its advice added."""
        expert = self.expert
        if expert is None and self.registry:
            files = [suspect.symbol.file for suspect in suspects[:_MOST_SUSPECTS]]
            learned = self.registry.learned_for("repair", index, self.description, failures, files)
            experts = [*learned, *specialists_for(self.registry, index, failures, suspects)]
            expert = next((each for each in experts if not each.lacks("repair")), None)
        name = expert.name if expert else ""
        past = recollect(memory, index, failures, suspects, name)
        if expert and not expert.may("read"):
            past = Recollection(rejections=past.rejections, vetoes=past.vetoes)
        about = [self.description, *map(told, failures[:3])]
        about += [index.text(suspect.symbol) for suspect in suspects[:1]]
        points = expert.advice(" ".join(about)) if expert else ()
        report = [f"The user reports: {self.description}"] if self.description else []
        # Notes on this very code come first, but must not crowd out an expert that was asked for.
        lead = 1 if self.expert else 0
        advice = (*report, *points[:lead], *past.advice, *points[lead:])
        return name, replace(past, advice=advice)
