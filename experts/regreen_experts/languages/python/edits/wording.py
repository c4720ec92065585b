"""How an edit's new text compares with the code around it. A right fix seldom looks foreign."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.module import TOKEN
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.shared.edits.weights import Facts

_COMMON = re.compile(rb"\W+|if|else|elif|not|and|or|is|in|None|True|False|return|raise|[01]")
_BEFORE = rb"(?:^|[(\[,=]|\b(?:if|elif|while|and|or|not|return|else))\s*"
_AFTER = rb"(?=\s*(?:$|[:,)\]]|(?:and|or|if|else|for)\b))"
_SIGN = rb" (?:[=!<>]=|[<>]|is|is not|in|not in) "
_LITERAL = rb"""(?:-?[\d.]+|None|True|False|'[^']*'|"[^"]*")"""
_IDLE = re.compile(
    rb"%s(?:([\w.]+)(?:%s| - | (?:and|or)(?: not)? )\1|%s%s%s)%s|^\s*([\w.]+) = \2\s*$"
    % (_BEFORE, _SIGN, _LITERAL, _SIGN, _LITERAL, _AFTER),
    re.MULTILINE,
)
"""Such as `a == a`, `a and not a`, `3 != 0` and `a = a`."""
_MOST_PAIRS, _MOST_WORDS = 4, 2


class Wording:
    def __init__(self, scope: Scope, clues: PythonClues) -> None:
        self._scope, self._module, self._root, self._clues = scope, scope.module, scope.root, clues

    @cached_property
    def _own(self) -> Counter[bytes]:
        return Counter(TOKEN.findall(self._root.text.encode()))

    @cached_property
    def _reads(self) -> dict[bytes, int]:
        """Of the variables that the function reads once or never."""
        own = ((name.encode(), places) for name, places in self._scope.bindings.items())
        reads = {
            name: self._own[name] - len(places)
            for name, places in own
            if name not in (b"self", b"cls", b"_")
        }
        return {name: count for name, count in reads.items() if count < 2}

    @cached_property
    def _tested(self) -> frozenset[bytes]:
        return frozenset(TOKEN.findall(f"{self._clues.tests} {self._clues.message}".encode()))

    @cached_property
    def _recursion(self) -> tuple[bytes, ...]:
        """How the function would call itself, unless it does already."""
        function = self._root["definition"] or self._root
        name = function["name"].text
        calls = (
            (f"self.{name}(", f"cls.{name}(")
            if function.inside("class_definition")
            else (f" {name}(",)
        )
        return tuple(call.encode() for call in calls if name and call not in function["body"].text)

    def facts(self, edit: Edit) -> Facts | None:
        """None if the new text is absurd."""
        module, data = self._module, self._module.data
        head = data[data.rfind(b"\n", 0, edit.start) + 1 : edit.start]
        text = head + edit.text.encode()
        end = data.find(b"\n", edit.end) + 1 or len(data)
        tail = b"" if text.endswith(b"\n") else data[edit.end : end]
        text += tail
        if not edit.text and not head:
            return ()
        if (idle := _IDLE.search(text)) and idle[0] not in data:
            return None
        # The message of a new `raise` is made up, and so says nothing.
        tokens = TOKEN.findall(re.sub(rb"(raise \w+\().*", rb"\1", text))
        new = [
            word for word in set(tokens) if word not in self._own and not _COMMON.fullmatch(word)
        ]
        old = TOKEN.findall(head + data[edit.start : edit.end] + tail) if self._reads else []
        gains = {
            (self._reads[name], tokens.count(name) - old.count(name))
            for name in self._reads.keys() & {*tokens, *old}
        }
        return (
            ("uses_unused", (0, 1) in gains),
            ("leaves_unused", (1, -1) in gains),
            ("new_pairs", min(_MOST_PAIRS, len(set(pairwise(tokens)) - module.token_pairs))),
            ("new_words", min(_MOST_WORDS, len(new))),
            ("word_of_test", not self._tested.isdisjoint(new)),
            ("known_line", text.partition(b"\n")[0].strip() in module.bare_lines),
            (
                "new_recursion",
                any(call in text for call in self._recursion) and b"def " not in text,
            ),
        )
