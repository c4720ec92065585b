"""The argument that a call should pass for a parameter that is new."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from regreen_experts.languages.shared.operations.arguments import Bound, bound
from regreen_experts.languages.shared.operations.difference import Difference, Pair
from regreen_experts.languages.shared.operations.records import Argument, Call, Parameter, Use
from regreen_experts.operations.free_names import NAME, free_names
from regreen_experts.symbols import leaves, text_of
from regreen_experts.symbols.variables import FUNCTIONS, around

_LAST = 1 << 40
_LITERAL = re.compile(r"""-?[\d.]+|"[^"{]*"|'[^'{]*'|[Tt]rue|[Ff]alse|None|null|nil""")


class Values:
    def __init__(
        self,
        difference: Difference,
        pair: Pair,
        was: Sequence[Parameter],
        now: Sequence[Parameter],
        examples: Sequence[tuple[Use, Bound]],
    ) -> None:
        """`examples` are the calls that the user has converted."""
        self._code, self._pair, self._was, self._now = difference.new, pair, was, now
        self._examples = examples

    def of(self, parameter: Parameter, use: Use, call: Call) -> tuple[Argument, bool] | None:
        """The argument, and whether it is sure."""
        shown = [
            (own[parameter.name][0], own) for _, own in self._examples if parameter.name in own
        ]
        keyword = shown[0][0].keyword if shown else ""
        for value, is_sure in self._values(parameter, use, call, shown):
            text = f"{keyword}={value}" if keyword else value
            return Argument(_LAST, _LAST, text, value, keyword), is_sure
        return None

    def _values(
        self, parameter: Parameter, use: Use, call: Call, shown: list[tuple[Argument, Bound]]
    ) -> Iterator[tuple[str, bool]]:
        code, name = self._code, parameter.name

        def fits(value: str) -> bool:
            return all(code.has_name(use.file, own, use.node) for own in free_names(value))

        mine = bound(call, self._was) or {}
        adapted = [_adapted(argument.value, given, mine) for argument, given in shown]
        learned = [value for value in adapted if free_names(value) and fits(value)]
        if learned:
            yield max(learned, key=learned.count), len(set(learned)) == 1
        if code.is_local(use.file, name, use.node):
            yield name, True
        if (former := self._former(name)) and fits(former):
            yield former, True
        literals = [value for value in adapted if not free_names(value)]
        if literals:
            yield max(literals, key=literals.count), len(set(literals)) == 1 == len(set(adapted))
        if function := around(use.node, FUNCTIONS):
            outer = function.parent or function
            for found in re.findall(rf"\b(?:self|this)\._?{re.escape(name)}\b", text_of(outer)):
                yield found, False
        if code.has_name(use.file, name, use.node):
            yield name, False

    def _former(self, name: str) -> str:
        """The value that the function used in its place: a default, a literal or a global."""
        if default := next((each.default for each in self._was if each.name == name), ""):
            return default
        bodies = [d.node.child_by_field_name("body") for d in (self._pair.old, self._pair.new)]
        if not (bodies[0] and bodies[1]):
            return ""
        old, new = ([text_of(leaf) for leaf in leaves(body)] for body in bodies if body)
        found = set()
        for tag, low, high, first, end in SequenceMatcher(None, old, new, False).get_opcodes():
            if tag == "replace" and new[first:end] == [name]:
                found.add("".join(old[low:high]))
            elif tag == "replace" and (high - low, end - first) == (1, 1):
                found.add(_filled_in(old[low], new[first], name))
        found.discard("")
        value = found.pop() if len(found) == 1 else ""
        is_global = re.fullmatch(r"[\w.]+", value) and not any(
            each.name in free_names(value) for each in self._was
        )
        return value if is_global or _LITERAL.fullmatch(value) else ""


def _filled_in(old: str, new: str, name: str) -> str:
    """`"EUR"`, if `"{x} EUR"` became `"{x} {name}"`."""
    start, field, end = new.partition(f"{{{name}}}")
    start, old = (own.lstrip("f") for own in (start.removesuffix("$"), old))
    if not field or not old.startswith(start) or not old.endswith(end):
        return ""
    text = old[len(start) : len(old) - len(end)]
    return f'"{text}"' if re.fullmatch(r"""[^"'{}\\]+""", text) else ""


def _adapted(value: str, theirs: Bound, mine: Bound) -> str:
    """`item.currency` for `order.currency`, if one call has `order.cents` for `item.cents`."""
    for name in theirs.keys() & mine.keys():
        there, here = theirs[name][0].value, mine[name][0].value
        if "." in there and there.rpartition(".")[2] == here.rpartition(".")[2] and "." in here:
            there, here = there.rpartition(".")[0], here.rpartition(".")[0]
        elif "[" in there and there.rpartition("[")[2] == here.rpartition("[")[2] and "[" in here:
            there, here = there.rpartition("[")[0], here.rpartition("[")[0]
        if NAME.match(there) and re.fullmatch(r"[\w.\[\]'\"]+", here):
            pattern = rf"(?<![\w.'\"]){re.escape(there)}(?!\w)"
            adapted, count = re.subn(pattern, here.replace("\\", r"\\"), value)
            if count:
                return adapted
    return value
