"""Why tests are red, and what to do about it, for a person to read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from regreen import api
from regreen.cli.output import Stream, text


class ShownCauses:
    """Prints each cause once: when it is found, or else with the result."""

    def __init__(self) -> None:
        self._shown: set[str] = set()
        self._causes: dict[str, str] = {}
        """By test."""

    def show(self, out: Stream, name: str, explanation: str, tests: Sequence[str]) -> None:
        earlier = {self._causes[test] for test in tests if test in self._causes}
        # A fix shows by itself that there was a bug.
        if explanation in self._shown or (name, earlier) == ("bug", {"unknown"}):
            return
        self._causes |= dict.fromkeys(tests, name)
        if earlier:
            out.line(text("Cause", "bold"), text("  (as it turned out)", "dim"))
        elif self._shown:
            names = list(dict.fromkeys(api.test_name(api.function_id(test)) for test in tests))
            out.line(text("Another cause", "bold"), text(f"  ({api.listed(names)})", "dim"))
        else:
            out.line(text("Cause", "bold"))
        self._shown.add(explanation)
        out.line(explanation, indent=2)
        out.line()

    def show_rest(self, out: Stream, causes: Iterable[api.Cause]) -> None:
        for cause in causes:
            self.show(out, cause.name, cause.explanation, cause.tests)


def show_next_steps(out: Stream, causes: Iterable[api.Cause]) -> None:
    if steps := list(dict.fromkeys(step for cause in causes for step in cause.next_steps)):
        out.line(text("\nNext", "bold"))
        for step in steps:
            # Not wrapped, so that a command can be copied.
            out.row(text(f"  {step}"))
