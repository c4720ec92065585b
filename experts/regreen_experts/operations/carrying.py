"""Makes one patch of many leftovers."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.operation import Guess, Leftover, Operation
from regreen_experts.operations.reading import read
from regreen_experts.symbols import SymbolIndex

_ROUNDS = 4
GUESS = "It is one way to finish your change, and the change does not show that you meant this one."


class Carried(Struct, frozen=True):
    patch: Patch = Patch()
    summaries: tuple[str, ...] = ()
    doubt: str = ""

    def then(self, index: SymbolIndex, edits: Iterable[Edit], *summaries: str) -> "Carried":
        """The edits are for the text that this one leaves."""
        later = Patch.of(self.patch.laid_over(index.sources), set(edits))
        both = tuple(dict.fromkeys((*self.summaries, *summaries)))
        return Carried(self.patch.then(later), both, self.doubt)

    def guessing(self, index: SymbolIndex, guess: Guess) -> "Carried":
        done = self.then(index, guess.edits, guess.summary)
        return done if guess.is_shown else replace(done, doubt=GUESS)

    @property
    def candidate(self) -> Candidate:
        first, *rest = self.summaries
        more = [own[0].lower() + own[1:] for own in rest[:2]] + ["more"] * (len(rest) > 2)
        return Candidate(self.patch, "search", ", and ".join([first, *more]), self.doubt)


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
                    done = replace(done, doubt=GUESS) if leftover.is_guess else done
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
