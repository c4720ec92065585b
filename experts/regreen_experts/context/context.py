"""The record that the steps of a repair fill in."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.context.limits import Limits
from regreen_experts.context.recollection import Recollection
from regreen_experts.evidence.cause import Cause, CauseName, RecentChange, main_cause
from regreen_experts.evidence.results import Coverage, Failure, Run, Visit
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.runners.session import Session
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.vcs.history import History
from regreen_memory import Recalled
from regreen_memory.masking import Gate


class Context(Struct, frozen=True):
    index: SymbolIndex
    session: Session
    """It runs tests on copies of the snapshot that `index` describes."""
    failures: tuple[Failure, ...] = ()
    """Those in hand: at first all that the user asked about, later a group with one cause."""
    suspects: tuple[Suspect, ...] = ()
    """Best first. Those that a strategy gets are never test code."""
    coverage: Coverage = Coverage()
    visits: dict[Symbol, list[Visit]] = {}
    """Values seen in the first few suspects."""
    baseline: Run = Run({})
    """The tests' results on this snapshot, without any candidate."""
    whole: bool = True
    """Whether the baseline is the whole suite, and not only the named tests of a slow one."""
    inferred: bool = False
    """Whether the coverage comes from the index's references, and not from a run."""
    last_passed: dict[str, str] = {}
    """The commit at which a failing test was last seen to pass."""
    change: RecentChange = RecentChange()
    """What changed since the failures in hand last passed."""
    causes: tuple[Cause, ...] = ()
    """Of all the failures, in hand or not."""
    repeats: dict[str, tuple[int, int]] = {}
    """For a failing test that passed when it ran again: how often, and in how many runs."""
    past_cases: Callable[[Symbol], Sequence[str]] = lambda symbol: ()
    """The titles of the cases that were fixed in a symbol, newest first."""
    cures: dict[Symbol, tuple[str, ...]] = {}
    """The failing tests that pass when the latest change to a function is undone."""
    recalled: Recollection = Recollection()
    advice: tuple[str, ...] = ()
    """Constraints, notes and dead ends for a model to read, most important first."""
    recall: Callable[[str], Sequence[Recalled]] | None = None
    """Finds notes by some words, for a model."""
    withheld: frozenset[str] = frozenset()
    """The kinds of tool that the expert's whitelist leaves out, such as `shell`."""
    may_use_web: bool = False
    """Whether the expert's tool whitelist allows a web search. The user must turn it on too."""
    limits: Limits = Limits()
    gate: Callable[[], Gate] = Gate
    """It knows the project's secrets."""
    _histories: dict[SymbolIndex, History] = {}
    """A cache that copies of a context share, so that git is asked once."""
    changes: dict[tuple[SymbolIndex, frozenset[str]], RecentChange] = {}
    """Another: the change that was shown to have broken some tests."""

    @property
    def history(self) -> History:
        if self.index not in self._histories:
            self._histories[self.index] = History(self.index)
        return self._histories[self.index]

    @property
    def failing_tests(self) -> list[str]:
        return [failure.test for failure in self.failures]

    @property
    def cause(self) -> Cause | None:
        """That of most of the failures in hand. None if nobody has asked."""
        return main_cause(self.causes, self.failing_tests)

    def cause_is(self, name: CauseName) -> bool:
        return self.cause is not None and self.cause.name == name

    def is_in_source(self, suspect: Suspect) -> bool:
        return self.index.is_source(suspect.symbol.file, suspect.line)

    @property
    def since(self) -> str:
        """The commit at which most of the failing tests last passed, if that is known."""
        commits = [self.last_passed[f.test] for f in self.failures if f.test in self.last_passed]
        return max(dict.fromkeys(commits), key=commits.count, default="")

    @property
    def is_slow(self) -> bool:
        return not self.whole or self.baseline.seconds > self.limits.slow_seconds

    def narrowed(self, failures: Sequence[Failure]) -> "Context":
        """As if only these failures had been asked about."""
        tests = {failure.test for failure in failures}
        causes = (
            replace(cause, tests=tuple(test for test in cause.tests if test in tests))
            for cause in self.causes
        )
        return replace(self, causes=tuple(c for c in causes if c.tests)).about(failures)

    def about(self, failures: Sequence[Failure]) -> "Context":
        """The same context with other failures in hand."""
        cause = main_cause(self.causes, [failure.test for failure in failures])
        return replace(
            self, failures=tuple(failures), change=cause.change if cause else self.change
        )
