"""What a job tells its subscribers while it works."""

from collections.abc import Callable

from msgspec import Struct


class Progress(Struct, frozen=True):
    stage: str
    """Such as `test`, `locate`, `memory`, `search`, `model` or `verify`."""
    message: str


class Explained(Struct, frozen=True):
    """Why some tests are red. It comes before any search."""

    cause: str
    explanation: str
    next_steps: tuple[str, ...]
    tests: tuple[str, ...]


class ProvisionalFix(Struct, frozen=True):
    """A fix that passed the tests near it, shown while the rest of a slow suite runs."""

    message: str
    diff: str


class Withdrawn(Struct, frozen=True):
    """The provisional fix did not hold."""

    reason: str


class BestGuess(Struct, frozen=True):
    """The best patch so far, shown while the work goes on. With no diff, it is withdrawn."""

    summary: str = ""
    diff: str = ""
    take: Callable[[], None] = lambda: None
    """Ends the search, so that this guess is verified and offered. Any thread may call it."""

    @property
    def message(self) -> str:
        return f"Best guess so far: {self.summary}"


class Spent(Struct, frozen=True):
    """What one request to a model used."""

    model: str
    read: int
    written: int
    cost: float


class Found(Struct, frozen=True):
    """A result on the way, which holds even if the job is cancelled. Later parts define kinds."""


Event = Progress | Explained | ProvisionalFix | Withdrawn | BestGuess | Spent | Found
Subscriber = Callable[[Event], None]
"""It is called on the thread that works, so it must be quick."""


def as_progress(event: Event) -> Progress | None:
    """For a subscriber that shows only lines of progress."""
    match event:
        case Progress():
            return event
        case Explained():
            return Progress("cause", event.explanation)
        case ProvisionalFix():
            return Progress("provisional", event.message)
        case Withdrawn():
            return Progress("withdrawn", event.reason)
        case BestGuess() if event.diff:
            return Progress("guess", event.message)
        case BestGuess() | Spent() | Found():
            return None
