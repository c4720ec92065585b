"""Looks at the values in calls of the project's functions, while their lines are traced.

`FailingCalls` takes down the traits of a failing test's values, and who calls whom. `PassingCalls`
then looks for those traits in the passing tests, and for each only until it has proved usual.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from types import CodeType, FrameType

from regreen_probe.messages import Calling, Trait
from regreen_probe.places import project_file
from regreen_probe.traits import traits_of

_RESULT = ""
"""The name under which a function's result is taken down."""
_RECEIVERS = ("self", "cls")
_IS_FUNCTION, _STARRED, _DOUBLE_STARRED = 0x01, 0x04, 0x08
_MOST_VARIABLES, _MOST_FRAMES = 20, 25
_IN_A_FAILING_STEP, _IN_A_FAILING_TEST, _IN_A_PASSING_TEST = 80, 12_000, 24
"""How many starts and ends of a function are looked at. The second counts all functions."""


def parameters_of(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & _STARRED) + bool(code.co_flags & _DOUBLE_STARRED)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


class Calls:
    """Each method returns whether more calls of that function are of interest."""

    def started(self, frame: FrameType, file: str) -> bool:
        raise NotImplementedError

    def ended(self, frame: FrameType, file: str, result: object) -> bool:
        raise NotImplementedError


class FailingCalls(Calls):
    def __init__(self) -> None:
        self.traits: set[Trait] = set()
        self.callings: set[Calling] = set()
        self._counts: dict[int, int] = {}
        self._left = _IN_A_FAILING_TEST

    def begin_step(self) -> None:
        self._counts.clear()

    def started(self, frame: FrameType, file: str) -> bool:
        if not self._is_due(frame.f_code):
            return False
        self._take_down(frame.f_code, file, _arguments(frame))
        caller = frame.f_back
        for _ in range(_MOST_FRAMES):
            if caller is None:
                break
            if (own := project_file(caller.f_code.co_filename)) and caller.f_lineno:
                self.callings.add((own, caller.f_lineno, file, frame.f_code.co_firstlineno))
                break
            caller = caller.f_back
        return True

    def ended(self, frame: FrameType, file: str, result: object) -> bool:
        if is_due := self._is_due(frame.f_code):
            self._take_down(frame.f_code, file, _outcome(frame, result))
        return is_due

    def _is_due(self, code: CodeType) -> bool:
        count = self._counts[id(code)] = self._counts.get(id(code), 0) + 1
        if count > _IN_A_FAILING_STEP or not code.co_flags & _IS_FUNCTION:
            return False
        self._left -= 1
        return self._left > 0

    def _take_down(self, code: CodeType, file: str, values: Iterable[tuple[str, object]]) -> None:
        line = code.co_firstlineno
        self.traits.update((file, line, name, t) for name, own in values for t in traits_of(own))


class PassingCalls(Calls):
    def __init__(self, traits: Iterable[Trait], usual: int) -> None:
        """A trait is usual once that many passing tests have had it."""
        self._usual = usual
        self._wanted: dict[tuple[str, int], dict[str, dict[str, int]]] = {}
        for file, line, name, text in traits:
            self._wanted.setdefault((file, line), {}).setdefault(name, {})[text] = 0
        self._found: set[Trait] = set()
        self._counts: dict[int, int] = {}

    def end_test(self, passed: bool) -> list[Trait]:
        """The wanted traits that the test had."""
        found, self._found, self._counts = list(self._found) if passed else [], set(), {}
        for file, line, name, text in found:
            names = self._wanted[file, line]
            counts = names.get(name, {})
            if counts.get(text, self._usual) + 1 < self._usual:
                counts[text] += 1
            elif counts.pop(text, None) is not None and not counts:
                del names[name]
        return found

    def started(self, frame: FrameType, file: str) -> bool:
        return self._look(frame, file, None, at_start=True)

    def ended(self, frame: FrameType, file: str, result: object) -> bool:
        return self._look(frame, file, result, at_start=False)

    def _look(self, frame: FrameType, file: str, result: object, *, at_start: bool) -> bool:
        code = frame.f_code
        line = code.co_firstlineno
        if not (names := self._wanted.get((file, line))):
            return False
        count = self._counts[id(code)] = self._counts.get(id(code), 0) + 1
        if count > _IN_A_PASSING_TEST:
            return False
        parameters, variables = parameters_of(code), None
        for name, wanted in list(names.items()):
            if (name in parameters) != at_start:
                continue
            if name != _RESULT and name not in (variables := variables or frame.f_locals):
                continue
            for text in traits_of(variables[name] if variables and name != _RESULT else result):
                if text in wanted:
                    self._found.add((file, line, name, text))
        return True


def _arguments(frame: FrameType) -> Iterator[tuple[str, object]]:
    given = frame.f_locals
    for name in parameters_of(frame.f_code):
        if name in given and name not in _RECEIVERS:
            yield name, given[name]


def _outcome(frame: FrameType, result: object) -> Iterator[tuple[str, object]]:
    yield _RESULT, result
    parameters = parameters_of(frame.f_code)
    for name, value in list(frame.f_locals.items())[:_MOST_VARIABLES]:
        if name not in parameters and name not in _RECEIVERS:
            yield name, value
