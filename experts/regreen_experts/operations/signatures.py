"""Parameters that were added, removed, renamed, reordered or made keyword-only."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from regreen_experts.core.patch import Edit
from regreen_experts.core.words import listed
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.shared.operations.arguments import Bound, bound, rewritten
from regreen_experts.languages.shared.operations.difference import Difference, Pair
from regreen_experts.languages.shared.operations.lists import relisted, span_of
from regreen_experts.languages.shared.operations.records import (
    Argument,
    Call,
    Definition,
    Parameter,
    Use,
)
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.operations.values import Values
from regreen_experts.symbols import text_of


def signatures(difference: Difference) -> Iterator[Operation]:
    seen = set()
    for pair in reversed(difference.pairs):
        key = pair.new.file, pair.new.title
        if key in seen or pair.old.node.text == pair.new.node.text or not pair.is_sure:
            continue
        seen.add(key)
        was, now = difference.old.parameters(pair.old), difference.new.parameters(pair.new)
        if was is not None and now is not None and _shape(was) != _shape(now):
            yield from _Signature(difference, pair, was, now).operation()


def _shape(parameters: list[Parameter]) -> list[tuple[str, str, bool]]:
    return [(each.name, each.kind, each.is_required) for each in parameters]


class _Signature:
    def __init__(
        self, difference: Difference, pair: Pair, was: list[Parameter], now: list[Parameter]
    ) -> None:
        self._difference, self._code, self._pair = difference, difference.new, pair
        self._was, self._now = was, now
        self._renamed = self._renames()
        """The new name of each old parameter that is still there."""
        self._called = self._code.callers_name(pair.new) or pair.new

    def operation(self) -> Iterator[Operation]:
        leftovers = [each for use, call in self._calls if (each := self._leftover(use, call))]
        leftovers += self._overrides()
        name, did = self._called.title, self._did()
        keywords = [each.name for each in (*self._was, *self._now)]
        if did:
            yield Operation(
                did,
                "still use the old signature",
                (self._called.name, self._pair.new.name, *_odd_ones(keywords)),
                tuple(leftovers),
                f"Follow the new signature of `{name}`",
                types=(self._called.owner,) if self._called.owner else (),
            )

    def _renames(self) -> dict[str, str]:
        olds, news = ([each.name for each in own] for own in (self._was, self._now))
        names = {name: name for name in olds if name in news}
        gone = [each for each in self._was if each.name not in news]
        fresh = [each for each in self._now if each.name not in olds]
        for old in gone:
            for new in (each for each in fresh if each.name not in names.values()):
                in_place = olds.index(old.name) == news.index(new.name)
                swaps = self._difference.swapped[old.name, new.name]
                is_alike = old.is_required == new.is_required and len(gone) == len(fresh)
                if swaps > 1 or (in_place and is_alike) or (swaps and is_alike):
                    names[old.name] = new.name
                    break
        return names

    def _means_the_same(self, old: str, new: str) -> bool:
        """`quiet` in place of `verbose` is no mere new name: its default or its uses differ."""
        was = next(each for each in self._was if each.name == old)
        now = next(each for each in self._now if each.name == new)

        def around(definition: Definition) -> list[tuple[str, str]]:
            body = definition.node.child_by_field_name("body") or definition.node
            pattern = rf"(not |!|[-*/] ?)?\b(?:{re.escape(old)}|{re.escape(new)})\b(\.\w+| ?[*/])?"
            return sorted(set(re.findall(pattern, text_of(body))))

        is_alike = was.default == now.default or not (was.default and now.default)
        return old == new or (is_alike and around(self._pair.old) == around(self._pair.new))

    def _did(self) -> str:
        name, renamed = f"`{self._called.title}`", self._renamed
        kinds = {renamed.get(each.name): each for each in self._was}
        added = [each.name for each in self._now if each.name not in kinds]
        removed = [each.name for each in self._was if each.name not in renamed]
        kept = [(kinds[each.name], each) for each in self._now if each.name in kinds]
        named = [new.name for old, new in kept if new.kind == "keyword" != old.kind]
        required = [new.name for old, new in kept if new.is_required and not old.is_required]
        order = [self._was.index(old) for old, new in kept if new.has_position]
        deeds = [
            *[f"added {_the(added)} to {name}"] * bool(added),
            *[f"removed {_the(removed)} from {name}"] * bool(removed),
            *(
                f"renamed {_the([old])} of {name} to `{new}`"
                if self._means_the_same(old, new)
                else f"replaced {_the([old])} of {name} with `{new}`"
                for old, new in renamed.items()
                if old != new
            ),
            *[f"reordered the parameters of {name}"] * (order != sorted(order)),
            *[f"made {_the(named)} of {name} keyword-only"] * bool(named),
            *[f"made {_the(required)} of {name} required"] * bool(required),
        ]
        return deeds[0] if len(deeds) == 1 else f"changed the parameters of {name}"

    @cached_property
    def _uses(self) -> list[Use]:
        code, new = self._code, self._pair.new
        called, uses = [self._called], []
        for each in called:
            uses += (own := uses_of(code, each))
            heirs = (d for use in own for d in code.definitions(use.file) if d.kind == "class")
            # A class with no constructor of its own is called like its base.
            called += (
                heir
                for heir in dict.fromkeys(heirs)
                if self._called != new and heir not in called and each in code.bases(heir)
                if not code.members(heir, new.name) and not code.has_bare_members
            )
        return uses + uses_of(code, new) if self._called != new else uses

    @cached_property
    def _calls(self) -> list[tuple[Use, Call]]:
        code, new = self._code, self._pair.new
        overloads = [
            code.parameters(each) or []
            for each in code.definitions(new.file)
            if each.title == new.title and each != new and code.has_bare_members
        ]
        found = ((use, code.call_at(use.file, use.node, new)) for use in self._uses)
        return [
            (use, call)
            for use, call in found
            if call and use.role in ("bare", "member")
            if all(bound(call, each) is None for each in overloads)
        ]

    def _leftover(self, use: Use, call: Call) -> Leftover | None:
        code = self._code
        was, now = bound(call, self._was), bound(call, self._now)
        if was is None:
            return None
        given: Bound = {self._renamed[k]: own for k, own in was.items() if k in self._renamed}
        given |= {"*": was["*"]} if "*" in was else {}
        is_whole = len(given) == len(was)
        if now is not None and ((now == given and is_whole) or self._is_converted(use, call)):
            return None
        needed = [p for p in self._now if p.is_required and p.name not in given]
        values = [] if call.is_partial else [self._values.of(p, use, call) for p in needed]
        added = {p.name: own[0] for p, own in zip(needed, values, strict=False) if own}
        texts = rewritten(call, given, self._now, added, code.has_keywords)
        if texts is None or not all(values):
            return code.leftover(use.file, use.node, (), use.is_sure)
        spans = [(each.start, each.end) for each in call.arguments]
        edits = relisted(use.file, code.data(use.file), spans, texts, call.node.start_byte + 1)
        fits = all(own[1] for own in values if own)
        fits &= all(self._means_the_same(k, self._renamed[k]) for k in was if k in self._renamed)
        fits &= all(self._may_drop(own) for k, own in was.items() if k not in (*self._renamed, "*"))
        leftover = code.leftover(use.file, use.node, edits, use.is_sure and fits)
        return replace(leftover, is_guess=not fits)

    def _may_drop(self, arguments: list[Argument]) -> bool:
        """Not if a new parameter may have taken its job, or if it has an effect of its own."""
        is_replaced = any(each.name not in self._renamed.values() for each in self._now)
        return not is_replaced and not any("(" in each.value for each in arguments)

    def _is_converted(self, use: Use, call: Call) -> bool:
        """A call that fits both signatures is for the new one if its arguments are new too."""
        changed, old = self._difference.files.get(use.file), self._pair.old
        before = self._difference.old.index.read(changed.old_file if changed else use.file)
        rest = self._code.data(use.file)[use.node.end_byte : call.node.end_byte].decode()
        forms = (name + rest for name in (text_of(use.node), old.name, old.owner) if name)
        return not any("".join(own.split()) in "".join(before.split()) for own in forms)

    @cached_property
    def _values(self) -> Values:
        examples = [
            (use, given)
            for use, call in self._calls
            if self._is_converted(use, call) and (given := bound(call, self._now))
        ]
        return Values(self._difference, self._pair, self._was, self._now, examples)

    def _overrides(self) -> Iterator[Leftover]:
        """A subclass that still has the old parameters gets the new ones."""
        code = self._code
        for use in self._uses if self._called == self._pair.new else ():
            own = (d for d in code.definitions(use.file) if d.name_node == use.node)
            override = next(own, None) if use.role == "override" else None
            if override is None or override.title == self._pair.new.title:
                continue
            parameters = code.parameters(override)
            if parameters is not None and _shape(parameters) == _shape(self._was):
                yield code.leftover(use.file, use.node, self._overriding(override, parameters))

    def _overriding(self, override: Definition, parameters: list[Parameter]) -> list[Edit]:
        code, file = self._code, override.file
        lists = [d.node.child_by_field_name("parameters") for d in (override, self._pair.new)]
        body = override.node.child_by_field_name("body")
        if not (lists[0] and lists[1] and body):
            return []
        edits = []
        for parameter in parameters:
            nodes = (n for n in code.mentions(file, parameter.name) if code.is_bare(n))
            inside = [n for n in nodes if body.start_byte <= n.start_byte < body.end_byte]
            if (new := self._renamed.get(parameter.name)) != parameter.name:
                if inside and new is None:
                    return []
                edits += [Edit(file, *span_of(node), new or "") for node in inside]
        mine = {each.name: text_of(each.node) for each in parameters}
        names = {each.node: each.name for each in self._now}
        texts = [
            mine.get(names.get(n, ""), text_of(n))
            for n in lists[1].named_children
            if not n.is_extra
        ]
        spans = [span_of(n) for n in lists[0].named_children if not n.is_extra]
        return [*edits, *relisted(file, code.data(file), spans, texts, lists[0].start_byte + 1)]


def _the(names: list[str]) -> str:
    return f"the parameter{'s' * (len(names) > 1)} {listed([f'`{name}`' for name in names])}"


def _odd_ones(names: list[str]) -> list[str]:
    return [name for name in names if names.count(name) == 1]
