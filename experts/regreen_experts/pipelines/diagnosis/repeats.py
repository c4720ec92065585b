"""Keeps a model from going round in circles."""

from regreen_memory.recall.terms import terms

_ALIKE = 0.6
_MOST_IDLE = 4


class RepeatGuard:
    """A call that repeats an earlier one and shows nothing new is warned of, and then blocked."""

    def __init__(self) -> None:
        self._calls: list[tuple[str, str]] = []
        self._warned: list[tuple[str, str]] = []
        self._idle = 0

    @property
    def is_stuck(self) -> bool:
        return self._idle >= _MOST_IDLE

    def blocks(self, tool: str, argument: str) -> bool:
        return any(_alike((tool, argument), call) for call in self._warned)

    def warns(self, tool: str, argument: str, *, gained: bool) -> bool:
        """Take in a call's outcome, and say whether it was a vain repeat."""
        call = (tool, argument)
        is_vain = not gained and any(_alike(call, other) for other in self._calls)
        self._calls.append(call)
        self._warned += [call] * is_vain
        self._idle = 0 if gained else self._idle + 1
        return is_vain


def _alike(one: tuple[str, str], other: tuple[str, str]) -> bool:
    if one[0] != other[0]:
        return False
    if one[1].lower().split() == other[1].lower().split():
        return True
    # Two places in one file share most of their words.
    first, second = set(terms(one[1])), set(terms(other[1]))
    return one[0] != "read" and len(first & second) >= _ALIKE * max(1, len(first | second))
