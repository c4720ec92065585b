"""What the file asks about other values, asked about the ones at hand."""

from collections.abc import Iterator
from functools import cache, cached_property

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases.case import Case
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.shared.edits import NOTHING, Code

_EACH, _TOTAL = 0.08, 0.5
"""The most that one question weighs, and all of them, beside about 1 for `is None`."""


class Precedents:
    def __init__(self, scope: Scope, clues: PythonClues) -> None:
        self._scope = scope
        self._clues = clues
        self.about = cache(lambda name: list(self._about(name)))

    def _about(self, name: str) -> Iterator[tuple[Case, float]]:
        seen = self._scope.kinds_of(name) if name in self._scope.values else kinds.ANY
        for (holds, fails), (weight, kind) in self._questions.items():
            # A type that was not seen may still be a base of one that was.
            fit = (
                1 if not (kind and seen) else 3 if kind in seen else 0.2 * bool(seen - kinds.PLAIN)
            )
            if fit:
                one, other = holds.replace("{}", name, 1), fails.replace("{}", name, 1)
                yield Case(one, other, name), weight * fit
                yield Case(other, one, name), weight * fit * 0.6

    @cached_property
    def _questions(self) -> dict[tuple[str, str], tuple[float, str]]:
        """Each with its opposite, its weight and the type that it asks for, if any."""
        scope, module = self._scope, self._scope.module
        found = {}
        for named in module.tested_types:
            if self._is_global(named):
                check = f"isinstance({{}}, {named.text})"
                found[check, f"not {check}"] = named.text.rpartition(".")[2]
        for code in module.conditions:
            subject = _subject(code)
            rest = [part for part in (*code.parts, *grammar.arguments(code)) if part is not subject]
            if not subject or "{}" in code.text:
                continue
            if all(self._is_global(part) for part in rest if part.type != "argument_list"):
                if code.type == "call":
                    check = code.with_part(subject, "{}")
                    found[check, f"not {check}"] = ""
                else:
                    sign, other = code["operators"].type, code.last.text
                    sign, opposite = ("is", "is not") if "is" in sign else ("in", "not in")
                    found[f"{{}} {sign} {other}", f"{{}} {opposite} {other}"] = ""
        weights = {
            pair: (1 + 2 * self._clues.mention(kind or pair[0]))
            * (2 if (kind or pair[0].strip("{})")) in (scope.owner or scope.root).text else 1)
            for pair, kind in found.items()
        }
        scale = min(_EACH / 2, _TOTAL / max(1, sum(weights.values())))
        return {pair: (min(_EACH, weights[pair] * scale), kind) for pair, kind in found.items()}

    def _is_global(self, code: Code) -> bool:
        """Whether it means the same here as where it stands."""
        module = self._scope.module
        return all(
            (name in module.globals or name in kinds.BUILTINS) and name not in self._scope.bindings
            for name in module.free_names(code)
        )


def _subject(test: Code) -> Code:
    """The value in `check(value, ...)`, `value is SENTINEL` or `value in TABLE`."""
    subject = NOTHING
    if test.type == "call" and grammar.callee(test) != "isinstance":
        subject = test["arguments"].first
    elif len(test.parts) == 2 and test["operators"].type in ("is", "is not", "in", "not in"):
        subject = test.first if grammar.is_path(test.last) else NOTHING
    return subject if grammar.is_path(subject) else NOTHING
