"""From a comparison that failed to the edits that make it hold."""

import operator
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from msgspec import Struct

from regreen_experts.core.patch import Edit
from regreen_experts.core.words import first_line
from regreen_experts.evidence.comparison import PARTIAL, Comparison, Datum
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.collections import relisted, spelled
from regreen_experts.languages.shared.expectations.fragments import new_fragment
from regreen_experts.languages.shared.expectations.interface import Assertions, Collection, Declined
from regreen_experts.languages.shared.expectations.origins import Origin, Origins
from regreen_experts.languages.shared.expectations.strings import restrung
from regreen_experts.symbols import is_test_code

_SMALL = 60
"""The characters in a constant that is worth spelling out at its use."""
_ARITHMETIC = re.compile(r"[-+*/\d_.()\s]+")


class Computed(Declined):
    """The expected value is not written in the tests' code."""


def wanted_by(comparison: Comparison, earlier: Datum | None = None) -> Datum:
    """The new expected value. `earlier` is the actual one from before the change."""
    return (
        new_fragment(comparison, earlier) if comparison.relation in PARTIAL else comparison.actual
    )


class Reviser(Struct, frozen=True):
    assertions: Assertions
    comparison: Comparison
    in_place: bool = False
    """Whether a constant that other tests may share is left alone, and spelled out at its use."""

    @property
    def _origins(self) -> Origins:
        return Origins(self.assertions)

    def edits(self, new: Datum) -> list[Edit]:
        own, comparison = self.assertions, self.comparison
        if (special := own.own_edits(comparison)) is not None:
            return list(special)
        site = own.sites(comparison.file)[comparison.site]
        if comparison.expected == new or not site.expected:
            raise Declined("the two values differ in a way that a test can't spell")
        return self._revised(site.expected, comparison.expected, new)

    def _revised(self, code: Code, old: Datum, new: Datum) -> list[Edit]:
        if old == new:
            return []
        edits = []
        for origin in self._chosen(code, old):
            is_shared = origin.names and not origin.code.inside(*self.assertions.functions)
            is_row = any(c.binding.is_table or c.binding.is_call for c in origin.choices)
            if name := self._origins.input_among(origin):
                if is_row or name is not code or not (old.is_string and new.is_string):
                    raise Declined(f"`{name.text}` is its input as well as its expected value")
                return self._respelled(code, new)
            is_small = self._origins.is_written(origin.code) and len(origin.code.text) <= _SMALL
            if self.in_place and is_shared and is_small and not is_row:
                return self._respelled(code, new)
            if not (
                is_test_code(file := self.assertions.file_of(origin.code))
                or file == self.comparison.file
            ):
                raise Computed(f"it takes its expected value from {file}")
            edits += self._rewritten(origin.code, old, new)
        return edits

    def _chosen(self, code: Code, old: Datum) -> list[Origin]:
        """Of all that the code may stand for, what it stood for in this comparison."""
        origins, comparison = self._origins, self.comparison
        fitting = [(origins.fit(own.code, old), own) for own in origins.of(code)]
        if not (fitting := [(fit, own) for fit, own in fitting if fit is not False]):
            raise Computed(f"its expected value `{first_line(code.text, 40)}` is computed")

        def rank(pair: tuple[bool | None, Origin]) -> tuple[int, ...]:
            fit, own = pair
            misfits, fits = origins.agreement(own, comparison.variables)
            rows = [(c, comparison.rows.get(name)) for c in own.choices for name in c.binding.paths]
            calls = [c.row for c in own.choices if c.binding.is_call]
            return (
                misfits,
                any(
                    call.line <= line <= call.end_line
                    for call in calls
                    for line in comparison.lines[1:]
                ),
                any(choice.binding.is_table and choice.position == row for choice, row in rows),
                bool(fit),
                fits,
            )

        if len(fitting) == 1:
            return [fitting[0][1]]
        ranks = list(map(rank, fitting))
        best = [own for (_, own), mine in zip(fitting, ranks, strict=True) if mine == max(ranks)]
        # Rows that nothing tells apart are the same case twice.
        first = [choice.binding.source for choice in best[0].choices[:1]]
        return [own for own in best if [c.binding.source for c in own.choices[:1]] == first]

    def _rewritten(self, code: Code, old: Datum, new: Datum) -> list[Edit]:
        own = self.assertions
        siblings = self.comparison.constants.get(code.text, {})
        if names := [name for name, value in siblings.items() if value == new]:
            nearest = max(names, key=lambda name: _kinship(code.text, name))
            return [own.replaced(code, nearest)]
        wrapper = own.wrapper(code)
        if wrapper and (old.kind == new.kind or wrapper.undo(old) == old):
            return self._revised(wrapper.inner, wrapper.undo(old), wrapper.undo(new))
        if (pieces := own.pieces(code)) and old.kind == new.kind:
            return restrung(own, pieces, old.text, new.text, self._refilled)
        collection = own.collection(code)
        if collection and old.kind == new.kind and _is_made_by(collection, old):
            if old.text != new.text:
                return self._respelled(code, new)
            return (
                self._keyed(collection, old, new)
                if old.keys or new.keys
                else self._listed(collection, old, new)
            )
        is_named = old.kind == "name" and _last(code.text) == _last(old.text)
        if (
            is_named
            or (new.kind == "number" and _ARITHMETIC.fullmatch(code.text))
            or self._origins.is_written(code)
            or (collection and _is_made_by(collection, old))
        ):
            return self._respelled(code, new)
        if inner := self._passed_through(code, old):
            return self._revised(inner, old, new)
        raise Computed(f"its expected value `{first_line(code.text, 40)}` is computed")

    def _passed_through(self, code: Code, old: Datum) -> Code:
        """The text that a call, such as `Markup("a")` or `want.lower()`, has left as it was."""
        if old.is_string and (call := self.assertions.collection(code)):
            for part in (call.callee["object"], *(entry.value for entry in call.entries[:1])):
                if part and any(self._origins.fit(o.code, old) for o in self._origins.of(part)):
                    return part
        return NOTHING

    def _respelled(self, code: Code, new: Datum) -> list[Edit]:
        # `{total}` is short for `{total: total}`.
        label = f"{code.text}: " if code.type.startswith("shorthand") else ""
        return [
            self.assertions.replaced(code, spelled(self.assertions, new, code, label)),
            *self._imports(code, new),
        ]

    def _imports(self, code: Code, new: Datum) -> Iterator[Edit]:
        for part in dict.fromkeys(Datum("name", p.text, module=p.module) for p in new.walk()):
            if part.module:
                yield from self.assertions.imported(self.assertions.file_of(code), part)

    def _refilled(self, code: Code, old: str, new: str) -> list[Edit]:
        """A blank holds a text as it is, or another value as that is shown."""
        shown = _shown_as(old) or Datum("name", old), _shown_as(new)
        readings = [(Datum("text", old), Datum("text", new)), shown]
        for was, now in readings[::-1] if "!r" in code.parent.text else readings:
            with suppress(Declined):
                if now:
                    return self._revised(code, was, now)
        return []

    def _listed(self, collection: Collection, old: Datum, new: Datum) -> list[Edit]:
        entries, before, after = collection.entries, old.items, new.items
        if any(entry.is_spread for entry in entries) or len(entries) != len(before):
            raise Computed("its expected items are computed")
        if collection.kind == "set":
            before = tuple(self._member(entry.value, before) for entry in entries)
            after = (
                *(item for item in before if item in after),
                *(i for i in after if i not in before),
            )
        edits: list[Edit] = []
        wanted: list[int | str] = []
        for at, item in _aligned(before, after):
            if at is None:
                near = (
                    entries[min(len(wanted), len(entries) - 1)].whole
                    if entries
                    else collection.code
                )
                wanted.append(spelled(self.assertions, item, near))
                edits += self._imports(near, item)
            else:
                wanted.append(at)
                edits += self._revised(entries[at].value, before[at], item)
        is_same = wanted == list(range(len(entries)))
        return edits if is_same else relisted(self.assertions, collection, wanted, edits)

    def _member(self, code: Code, items: Sequence[Datum]) -> Datum:
        for item in items:
            if any(self._origins.fit(origin.code, item) for origin in self._origins.of(code)):
                return item
        raise Computed("its expected items are computed")

    def _keyed(self, collection: Collection, old: Datum, new: Datum) -> list[Edit]:
        entries = collection.entries
        before, after = (dict(zip(own.keys, own.items, strict=True)) for own in (old, new))
        has_spread = any(entry.is_spread for entry in entries)
        keys = [
            entry.key or (None if has_spread or at >= len(old.keys) else old.keys[at])
            for at, entry in enumerate(entries)
        ]
        gone = [key for key in before if key not in after]
        if any(key not in keys for key in gone):
            raise Computed("its expected items are computed")
        edits: list[Edit] = []
        wanted: list[int | str] = [at for at, key in enumerate(keys) if key not in gone]
        place = len(wanted) if has_spread else 0
        for key, item in after.items():
            if key in keys and key in before:
                at = keys.index(key)
                edits += self._revised(entries[at].value, before[key], item)
                place = place if has_spread else wanted.index(at) + 1
            elif before.get(key) != item:
                near = entries[min(place, len(entries) - 1)].whole if entries else collection.code
                kind = "object" if collection.callee else collection.kind
                label = self.assertions.label(key, kind, near)
                place = len(wanted) if kind == "object" and label else place
                wanted.insert(place, spelled(self.assertions, item, near, label))
                edits += self._imports(near, item)
                place += 1
        is_same = wanted == list(range(len(entries)))
        return edits if is_same else relisted(self.assertions, collection, wanted, edits)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _shown_as(text: str) -> Datum | None:
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Datum("number", text)
    if re.fullmatch(r"None|True|False|null|true|false", text):
        return Datum("constant", text)
    return Datum("text", text[1:-1]) if re.fullmatch(r"'[^'\\]*'", text) else None


def _kinship(old: str, new: str) -> tuple[int, int]:
    """Of two names for one value, the one with the same holder, and then the unabridged one."""
    return sum(map(operator.eq, old.split("."), new.split("."))), len(new)


def _is_made_by(collection: Collection, value: Datum) -> bool:
    """Whether its entries are the value's own, and not the arguments of some function."""
    if collection.kind != "object":
        return collection.kind == value.kind
    return value.kind == "object" and _last(collection.callee.text) == _last(value.text)


def _aligned(old: Sequence[Datum], new: Sequence[Datum]) -> Iterator[tuple[int | None, Datum]]:
    """Each new item, with the position of the old one that becomes it."""
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    cost = sum(
        max(end - start, high - low) for tag, start, end, low, high in steps if tag != "equal"
    )
    if len(old) == len(new) and sum(map(operator.ne, old, new)) <= cost:
        yield from enumerate(new)
        return
    for _, start, end, low, high in steps:
        left = list(range(start, end))
        for at in range(low, high):
            spare = len(left) - (high - at)
            likeness = [_likeness(old[own], new[at]) for own in left[: max(spare, 0) + 1]]
            later = (_likeness(old[left[0]], item) for item in new[at + 1 : at + 1 - spare])
            if not left or (spare < 0 and max(later) > likeness[0]):
                yield None, new[at]
            else:
                del left[: likeness.index(max(likeness))]
                yield left.pop(0), new[at]


def _likeness(old: Datum, new: Datum) -> float:
    one, other = ("\0".join(part.text for part in own.walk())[:500] for own in (old, new))
    return 1.0 if one == other else SequenceMatcher(None, one, other).ratio()
