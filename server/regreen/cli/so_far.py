"""What a terminal shows above the spinner while a repair goes on: its suspects and best guess."""

from __future__ import annotations

import os
import select
import sys
from collections.abc import Iterator, Sequence

from rich.text import Text

from regreen import api
from regreen.cli.output import text

_SUSPECTS, _DIFF_LINES = 3, 8


class SoFar:
    def __init__(self, *, can_ask: bool) -> None:
        self.suspects: Sequence[api.Suspect] = ()
        self.guess: api.BestGuess | None = None
        self._taken: api.BestGuess | None = None
        self._can_ask = can_ask

    def rows(self) -> Iterator[Text]:
        if suspects := self.suspects[:_SUSPECTS]:
            yield text("Suspects", "bold")
        for own in suspects:
            place = text(f"{own.symbol.file}:{own.line}", "cyan")
            yield Text.assemble(f"  {own.score:4.0%}  ", place, "  ", text(own.symbol.name))
        if (guess := self.guess) and guess.diff:
            yield Text.assemble(text("Best guess so far", "bold yellow"), "  ", text(guess.summary))
            changed = [line for line in guess.diff.splitlines()[2:] if line[:1] in "+-"]
            for line in changed[:_DIFF_LINES]:
                yield text(f"  {line}", "green" if line[:1] == "+" else "red", exact=True)
            if self._taken is guess:
                yield text("  Verifying the guess.", "dim")
            elif self._can_ask:
                yield text("  Press Enter to stop looking and verify it.", "dim")

    def take_on_enter(self) -> bool:
        """Whether the user has just pressed Enter for the guess."""
        guess = self.guess
        if not (self._can_ask and guess and guess.diff and _has_typed_a_line()):
            return False
        if sys.stdin.readline() == "\n":
            self._taken = guess
            guess.take()
        return True


def _has_typed_a_line() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit()
    # A job in the background is stopped if it reads the terminal.
    try:
        is_in_front = os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False
    return is_in_front and bool(select.select([sys.stdin], [], [], 0)[0])
