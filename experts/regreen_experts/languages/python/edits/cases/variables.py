"""Cases about the variables, likelier where they tell failing calls from passing ones."""

import re
from collections.abc import Iterator, Sized
from functools import cache, partial
from itertools import permutations
from operator import le, lt, methodcaller

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.cases.separation import (
    INFINITE,
    Test,
    Variable,
    evaluated,
    is_of,
    of_objects,
    of_optional,
    separation,
    with_nones,
)
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code


def _differ_in_size(one: Sized, other: Sized) -> bool:
    return len(one) != len(other)


_CHECKS: tuple[tuple[str, str, kinds.Kinds, Test], ...] = (
    ("not {}", "{}", kinds.ANY, lambda x: not x),
    ("{}", "not {}", kinds.ANY, bool),
    ("{} is None", "{} is not None", kinds.ANY, lambda x: x is None),
    ("{} is not None", "{} is None", kinds.ANY, lambda x: x is not None),
    ("{} == 0", "{} != 0", kinds.NUMBER, lambda x: x == 0),
    ("{} < 0", "{} >= 0", kinds.NUMBER, lambda x: x < 0),
    ("{} <= 0", "{} > 0", kinds.NUMBER, lambda x: x <= 0),
    ("{} == 1", "{} != 1", kinds.INTEGER, lambda x: x == 1),
    ("{} > 1", "{} <= 1", kinds.INTEGER, lambda x: x > 1),
    ("len({}) == 1", "len({}) != 1", kinds.SIZED, lambda x: len(x) == 1),
    ("len({}) < 2", "len({}) > 1", kinds.SIZED, lambda x: len(x) < 2),
    ("len({}) > 1", "len({}) <= 1", kinds.SIZED, lambda x: len(x) > 1),
    ("not {}.strip()", "{}.strip()", kinds.TEXT, lambda x: not x.strip()),
    ("not {}.isdigit()", "{}.isdigit()", kinds.TEXT, lambda x: not x.isdigit()),
)
_RELATIONS: tuple[tuple[str, str, kinds.Kinds, kinds.Kinds, Test], ...] = (
    ("{} == {}", "{} != {}", kinds.ANY, kinds.ANY, lambda a, b: a == b),
    ("{} != {}", "{} == {}", kinds.ANY, kinds.ANY, lambda a, b: a != b),
    ("{} > {}", "{} <= {}", kinds.NUMBER, kinds.NUMBER, lambda a, b: a > b),
    ("{} >= {}", "{} < {}", kinds.NUMBER, kinds.NUMBER, lambda a, b: a >= b),
    ("{} >= len({})", "{} < len({})", kinds.INTEGER, kinds.SIZED, lambda a, b: a >= len(b)),
    ("{} > len({})", "{} <= len({})", kinds.INTEGER, kinds.SIZED, lambda a, b: a > len(b)),
    ("{} in {}", "{} not in {}", kinds.ANY, kinds.COLLECTION, lambda a, b: a in b),
    ("{} not in {}", "{} in {}", kinds.ANY, kinds.COLLECTION, lambda a, b: a not in b),
    ("len({}) != len({})", "len({}) == len({})", kinds.SIZED, kinds.SIZED, _differ_in_size),
)
_MOST_RELATED = 7


class Variables:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._separation = partial(separation, scope.visits)
        self._single = cache(lambda variable: list(self._of_one(variable)))
        self._paired = cache(lambda one, other: list(self._of_two(one, other)))

    def cases(self, at: Code, subjects: dict[str, float]) -> Iterator[tuple[Case, float]]:
        seen = {name: Variable(name, self._is_untouched(name, at)) for name in subjects}
        for name, weight in subjects.items():
            yield from ((case, weight * prior) for case, prior in self._single(seen[name]))
        best = sorted(subjects, key=lambda name: -subjects[name])[:_MOST_RELATED]
        for a, b in permutations(best, 2):
            weight = min(subjects[a], subjects[b])
            yield from ((case, weight * prior) for case, prior in self._paired(seen[a], seen[b]))

    def _of_one(self, variable: Variable) -> Iterator[tuple[Case, float]]:
        name, scope = variable.name, self._scope
        found = scope.kinds_of(name)
        for holds, fails, wanted, test in _CHECKS:
            if fit := kinds.suits(found, wanted):
                case = Case(holds.format(name), fails.format(name), name)
                yield (
                    case,
                    factor(f"case:{holds}") * fit * self._separation(of_objects(test), variable),
                )
        types = set(found) if len(found - {"NoneType"}) > 1 else set()
        for place in scope.bindings.get(name, ()):
            # A value of the wrong type may be the only one that was seen.
            if len(promised := kinds.annotated(place["type"].text) - found) == 1:
                types |= promised
        if self._is_optional(name) and (fit := kinds.suits(found, kinds.NUMBER)):
            for sign, opposite, test in (("<", ">=", lt), ("<=", ">", le)):
                holds = f"{name} is not None and {name} {sign} 0"
                case = Case(holds, f"{name} is None or {name} {opposite} 0", name)
                yield (
                    case,
                    factor("cases:optional_number")
                    * fit
                    * self._separation(of_optional(test), variable),
                )
        if name == "other" and scope.owner:
            types.add(scope.owner["name"].text)
        if scope.owner["name"].text in found:
            yield Case(f"{name} is self", f"{name} is not self", name), factor("cases:is_self")
        for kind in sorted(types):
            spelt = scope.module.spelling(kind)
            if spelt.partition(".")[0] not in kinds.BUILTINS.union(scope.module.globals):
                continue
            check, opposite = f"isinstance({name}, {spelt})", f"not isinstance({name}, {spelt})"
            yield (
                Case(check, opposite, name),
                factor("cases:of_type") * self._separation(is_of(kind, True), variable),
            )
            yield (
                Case(opposite, check, name),
                factor("cases:not_of_type") * self._separation(is_of(kind, False), variable),
            )
        for holds, fails, prior, test in self._of_values(name):
            yield Case(holds, fails, name), prior * self._separation(test, variable)
        yield from ((case, factor("cases:of_like_object")) for case in self._of_its_kind(name))
        for attribute in () if found <= kinds.PLAIN else scope.attributes(name):
            if re.match(r"(is|has)_", attribute):
                flag = f"{name}.{attribute}"
                yield Case(flag, f"not {flag}", name), factor("cases:flag")
                yield Case(f"not {flag}", flag, name), factor("cases:flag")
        if "def __len__" in scope.owner.text and found & kinds.INTEGER:
            yield (
                Case(f"{name} >= len(self)", f"{name} < len(self)", name),
                factor("cases:beyond_self"),
            )
            yield _outside(name, "self"), factor("cases:beyond_self")

    def _of_values(self, name: str) -> Iterator[tuple[str, str, float, Test]]:
        """Cases made from what the variable held."""
        scope, failing = self._scope, self._scope.seen(name, failing=True)
        usual = sorted({value.type for value in scope.seen(name, failing=False)} & kinds.BUILTINS)
        if 1 < len(usual) < 4:
            check = f"isinstance({name}, ({', '.join(usual)}))"
            yield (
                f"not {check}",
                check,
                factor("cases:unusual_type"),
                lambda value: value.type not in usual,
            )
        if "math" in scope.module.imported and any(v.text in INFINITE for v in failing):
            check = f"math.isfinite({name})"
            yield (
                f"not {check}",
                check,
                factor("cases:infinite"),
                lambda value: value.text in INFINITE,
            )
        texts = [text for v in failing[-4:] if isinstance(text := evaluated(v.text), str)]
        for method, mark in sorted({pair for text in texts for pair in _marks(text)}):
            literal = repr(mark)
            if "'" not in mark and '"' not in mark:
                literal = literal.replace("'", scope.module.quote)
            holds, fails = f"{literal} in {name}", f"{literal} not in {name}"
            if method != "__contains__":
                holds = f"{name}.{method}({literal})"
                fails = f"not {holds}"
            # Letters mark a case only in a function that already looks at such endings.
            is_sign = not any(map(str.isalnum, mark))
            is_usual = f"{name}.{method}(" in scope.root.text
            prior = factor("cases:usual_mark") if is_usual else factor("cases:mark") * is_sign
            yield holds, fails, prior, of_objects(methodcaller(method, mark))

    def _of_two(self, one: Variable, other: Variable) -> Iterator[tuple[Case, float]]:
        a, b = one.name, other.name
        first, second = self._scope.kinds_of(a), self._scope.kinds_of(b)
        for holds, fails, left, right, test in _RELATIONS:
            fit = kinds.suits(first, left) * kinds.suits(second, right)
            if left == right:
                fit *= kinds.agree(first, second) * bool(left or a < b)
            if fit > 0.05:
                case = Case(holds.format(a, b), fails.format(a, b), a)
                yield (
                    case,
                    factor(f"case:{holds}") * fit * self._separation(of_objects(test), one, other),
                )
        if first & kinds.INTEGER and second & (kinds.SEQUENCE | kinds.TEXT):
            yield _outside(a, b), factor("cases:outside")
        if a < b and not first & kinds.PLAIN and not second & kinds.PLAIN:
            same = self._separation(lambda x, y: x.text == y.text, one, other)
            case = Case(f"{a} is {b}", f"{a} is not {b}", a)
            yield case, factor("cases:identical") * kinds.agree(first, second) * same
        if self._is_optional(a) and self._is_optional(b) and self._precedes(a, b):
            # Arguments of which one is needed, or at most one is allowed.
            for sign, opposite, nones in (("is", "is not", 2), ("is not", "is", 0)):
                holds = f"{a} {sign} None and {b} {sign} None"
                case = Case(holds, f"{a} {opposite} None or {b} {opposite} None")
                yield (
                    case,
                    factor("cases:two_optional") * self._separation(with_nones(nones), one, other),
                )

    def _is_optional(self, name: str) -> bool:
        places = self._scope.bindings.get(name, ())
        return any(place["value"].type == "none" for place in places)

    def _precedes(self, one: str, other: str) -> bool:
        return self._scope.bindings[one][0].start < self._scope.bindings[other][0].start

    def _of_its_kind(self, name: str) -> Iterator[Case]:
        """What the file asks about other objects, if this one has the same attributes."""
        scope = self._scope
        attributes = set() if scope.kinds_of(name) <= kinds.PLAIN else set(scope.attributes(name))
        for code in scope.module.conditions if attributes else ():
            free = scope.module.free_names(code).difference(scope.module.globals, kinds.BUILTINS)
            if len(free) == 1 and name not in free:
                other = rf"(?<![\w.'\"]){free.pop()}\b"
                used = re.findall(rf"{other}\.(\w+)", code.text)
                if used and attributes.issuperset(used):
                    holds = re.sub(other, name, code.text)
                    fails = re.sub(other, name, grammar.negated(code))
                    yield Case(holds, fails, name)
                    yield Case(fails, holds, name)

    def _is_untouched(self, name: str, at: Code) -> bool:
        places = self._scope.bindings.get(name, [])
        return bool(places) and all(
            (place.parent.type == "parameters") == (place.start < at.start) for place in places
        )


def _marks(text: str) -> Iterator[tuple[str, str]]:
    for size in (1, 2) if text else ():
        yield "startswith", text[:size]
        yield "endswith", text[-size:]
    yield from (("__contains__", mark) for mark in re.findall(r"[^\w ]", text)[:8])


def _outside(index: str, whole: str) -> Case:
    return Case(f"{index} < 0 or {index} >= len({whole})", f"0 <= {index} < len({whole})", index)
