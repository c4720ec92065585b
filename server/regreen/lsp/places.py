"""A line that the tests ran on, and where it is while the user types."""

from functools import lru_cache

from msgspec import Struct

from regreen.api import Change, Hunk
from regreen.lsp.view import View


class Place(Struct, frozen=True):
    """A line of the text that the tests ran on."""

    file: str
    line: int
    text: str

    @classmethod
    def of(cls, view: View, file: str, line: int) -> "Place":
        return cls(file, line, view.codebase.text(file))

    def now(self, view: View) -> int | None:
        """Today's number of that line; None if it was deleted."""
        return self._follow(view)[0]

    def unedited(self, view: View) -> int | None:
        """Today's number of that line; None if it was deleted or typed in."""
        line, is_edited = self._follow(view)
        return None if is_edited else line

    def _follow(self, view: View) -> tuple[int | None, bool]:
        at, shift = self.line - 1, 0
        for hunk in _hunks(self.text, view.codebase.text(self.file)):
            if hunk.start > at:
                break
            if at < hunk.end:
                within = min(at - hunk.start, len(hunk.lines) - 1)
                return hunk.start + shift + within + 1 if hunk.lines else None, True
            shift += len(hunk.lines) - (hunk.end - hunk.start)
        return self.line + shift, False


@lru_cache(maxsize=32)
def _hunks(before: str, after: str) -> list[Hunk]:
    return [] if before == after else Change("", before, after).hunks()
