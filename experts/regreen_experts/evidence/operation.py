"""What the user's change did to a name, a signature or a shape, and the uses that it missed."""

from msgspec import Struct

from regreen_experts.core.patch import Edit


class Leftover(Struct, frozen=True):
    """A use that still has the old form."""

    file: str
    line: int
    lines: range
    """Those of its statement, any of which a traceback may name."""
    edits: tuple[Edit, ...] = ()
    """What gives it the new form. Empty if that is not known."""
    is_sure: bool = True
    """False if it may be a namesake, or if the new form may not fit here."""
    is_test: bool = False
    receiver: str = ""
    """For a member, the code before the dot."""
    is_guess: bool = False
    """Whether the edits are in doubt even if the tests pass with them."""


class Guess(Struct, frozen=True):
    """One of several ways to go on, which only the tests can tell apart."""

    summary: str
    edits: tuple[Edit, ...]
    is_shown: bool = False
    """Whether the change itself calls for it. Otherwise it is in doubt even if the tests pass."""


class Operation(Struct, frozen=True):
    did: str
    """Follows "You", as in "renamed `add_tax` to `with_tax`"."""
    still: str
    """Follows "3 places", as in "still use the old name". Empty if `did` says it all."""
    words: tuple[str, ...]
    """The names by which an error's message refers to it."""
    leftovers: tuple[Leftover, ...]
    summary: str = ""
    """What the leftovers' edits do."""
    guesses: tuple[Guess, ...] = ()
    """Best first."""
    types: tuple[str, ...] = ()
    """For a member, the classes that have it."""
    is_breaking: bool = True
    """Whether the old form no longer works. Otherwise the uses may be meant to differ."""
    is_loose_end: bool = False
    """Whether its one leftover looks half done by itself, as a new name that nothing uses does."""
