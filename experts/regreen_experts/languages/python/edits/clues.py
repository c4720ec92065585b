"""What the failures say about the fix."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.edits import rules
from regreen_experts.languages.shared.words import names_matching, words
from regreen_experts.symbols import SymbolIndex

_LITERAL = r"""b?'(?:[^'\\\n]|\\.)*'|b?"(?:[^"\\\n]|\\.)*"|-?\d+(?:\.\d+)?"""
_UNKNOWN_NAME = (
    r"name '(\w+)' is not defined|has no attribute '(\w+)'|local variable '(\w+)'"
    r"|keyword argument '(\w+)'|cannot import name '(\w+)'|No module named '(?:\w+\.)*(\w+)'"
)


class PythonClues:
    def __init__(self, index: SymbolIndex, failures: Sequence[Failure]) -> None:
        self._index, self.failures = index, failures
        self.message = "\n".join(failure.message[:2000] for failure in failures[:8])
        self.exceptions = {failure.exception.rpartition(".")[2] for failure in failures}
        self.escaped = self.exceptions - {"AssertionError", "Failed"}
        """The exceptions that no test meant to see."""
        self.unknown_names = set(names_matching(_UNKNOWN_NAME, self.message))

    @cached_property
    def tests(self) -> str:
        """The source of the failing tests."""
        places = {failure.place for failure in self.failures if failure.place}
        symbols = {self._index.outline(place.file).at(place.line) for place in places}
        return "\n".join(sorted(self._index.text(symbol) for symbol in symbols if symbol))

    @cached_property
    def _words(self) -> frozenset[str]:
        return words(f"{self.tests} {self.message}")

    def mention(self, text: str) -> float:
        """The share of a name's words that the failing tests or their messages use."""
        own = words(text)
        return len(own & self._words) / len(own) if own else 0.0

    @cached_property
    def wanted_exceptions(self) -> list[str]:
        """Those that a test expected and did not get."""
        found = re.findall(r"DID NOT RAISE \W*(?:class ')?([\w.]+)|(\w+) not raised", self.message)
        names = ["".join(groups) for groups in found]
        if self.escaped:
            names += re.findall(r"(?:raises|assertRaises\w*)\(\s*([\w.]+)", self.tests)
        return sorted({name.rpartition(".")[2] for name in names} - self.escaped)

    @cached_property
    def wanted_message(self) -> str:
        """The plain text that a test looks for in the exception that it expects."""
        found = re.search(r"""(?:match=|Regex\(\w+,\s*)r?(['"])\^?([\w ,.:-]+)\$?\1""", self.tests)
        return found[2] if found else ""

    @cached_property
    def mismatches(self) -> list[tuple[str, str]]:
        """Pairs of texts that should have been equal. Either may be the expected one."""
        found = re.findall(rf"({_LITERAL}) [=!]= ({_LITERAL})", self.message)
        pairs = [(_plain(left), _plain(right)) for left, right in found]
        removed = re.findall(r"(?m)^\s*- (.*)$", self.message)
        added = re.findall(r"(?m)^\s*\+ (?! *where | *and )(.*)$", self.message)
        pairs += zip(added, removed, strict=False)
        return list(dict.fromkeys(pairs))[:6]

    @cached_property
    def differences(self) -> list[rules.Difference]:
        """Those within the mismatches, either way round, and escaped as in a string literal."""
        found = []
        for pair in (*self.mismatches, *(each[::-1] for each in self.mismatches)):
            got, wanted = (re.findall(r"(?s)[^\W\d]+|.", text[:300]) for text in pair)
            for pieces in rules.differences(got, wanted)[:3]:
                before, wrong, right, after = (repr(piece)[1:-1] for piece in pieces)
                found.append((before, wrong, right, after))
        return found

    @cached_property
    def literals(self) -> list[str]:
        """The short strings and numbers of the message and the failing tests, as source."""
        found = re.findall(rf"(?<![\w'\"])(?:{_LITERAL})", f"{self.message}\n{self.tests}")
        return [text for text in dict.fromkeys(found) if 0 < len(text) <= 24 and text != '""'][:20]

    @cached_property
    def signs(self) -> list[str]:
        """The spaces and punctuation in the strings of the message and the failing tests."""
        strings = re.findall(_LITERAL, f"{self.message}\n{self.tests}")
        inner = "".join(text.removeprefix("b")[1:-1] for text in strings if text[-1] in "'\"")
        return sorted(set(re.findall(r"\\[tnr\\]|[ -/:-@\[\]-`{-~]", inner)))


def _plain(literal: str) -> str:
    try:
        value = ast.literal_eval(literal)
    except (SyntaxError, ValueError):
        return literal
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
