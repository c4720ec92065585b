"""Makes one patch of many leftovers."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.operations.reading import read
from regreen_experts.symbols import SymbolIndex

_ROUNDS = 4


class Carried(Struct, frozen=True):
    patch: Patch = Patch()
    summaries: tuple[str, ...] = ()

    def then(self, index: SymbolIndex, edits: Iterable[Edit], *summaries: str) -> "Carried":
        """The edits are for the text that this one leaves."""
        later = Patch.of(self.patch.laid_over(index.sources), set(edits))
        return Carried(self.patch.then(later), tuple(dict.fromkeys((*self.summaries, *summaries))))

    @property
    def candidate(self) -> Candidate:
        first, *rest = self.summaries
        more = [own[0].lower() + own[1:] for own in rest[:2]] + ["more"] * (len(rest) > 2)
        return Candidate(self.patch, "search", ", and ".join([first, *more]))


def carried(
    index: SymbolIndex,
    change: RecentChange,
    is_wanted: Callable[[Operation, Leftover], bool],
    start: Carried | None = None,
    rounds: int = _ROUNDS,
) -> Carried:
    """The change is read again after each round: a renamed call may need a new argument too."""
    done = start or Carried()
    for _ in range(rounds):
        edits: list[Edit] = []
        summaries = []
        for operation in read(index, change, done.patch):
            for leftover in operation.leftovers:
                is_free = leftover.edits and not clash(leftover.edits, edits)
                if is_free and is_wanted(operation, leftover):
                    edits += leftover.edits
                    summaries.append(operation.summary)
        if not edits:
            break
        done = done.then(index, edits, *summaries)
    return done


def clash(new: Iterable[Edit], taken: Iterable[Edit]) -> bool:
    """Several uses in a file may ask for the same import, and that is no clash."""
    others = list(taken)
    return any(
        a != b
        and a.file == b.file
        and (a.start == b.start or (a.start < b.end and b.start < a.end))
        for a in new
        for b in others
    )
