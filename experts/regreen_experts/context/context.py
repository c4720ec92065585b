"""What every rung is given, and the interface that it offers."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.results import Coverage, Failure, Visit
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.runners.session import Session
from regreen_experts.symbols import Symbol, SymbolIndex


class Context(Struct, frozen=True):
    """Failures that seem to share one cause."""

    index: SymbolIndex
    session: Session
    failures: tuple[Failure, ...]
    suspects: tuple[Suspect, ...]
    """Best first; never test code."""
    coverage: Coverage
    visits: dict[Symbol, list[Visit]] = {}
    """Values seen in the first few suspects."""
    advice: tuple[str, ...] = ()
    """Constraints, notes and dead ends for a model to read, most important first."""
    turned_green: list[Edit] = []
    """A rung adds the edits with which the failing tests passed, right or not, for the locator."""
    may_use_web: bool = False
    """Whether the expert's tool whitelist allows a web search. The user must turn it on too."""
    ruled_out: Callable[[Job, Sequence[Patch]], Collection[Patch]] = lambda job, patches: ()
    """Those of some patches that were rejected before, or that behave like one a person did."""
    undoes: Callable[[Job, Patch], bool] = lambda job, patch: False
    """Whether a patch that passes goes against a change that is newer than the assertion."""
    mends: Callable[[Job, Patch], bool] = lambda job, patch: False
    """Whether it only corrects a slip within the change that made the tests fail."""
