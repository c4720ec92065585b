"""Reads JavaScript's literals, and spells values as literals."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from regreen_experts.evidence.comparison import Datum
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import (
    Assertions,
    Collection,
    Declined,
    Entry,
    Piece,
    Unit,
    Wrapper,
)
from regreen_experts.languages.shared.expectations.spelling import (
    as_lines,
    escaped_units,
    number_like,
    usual_quote,
    with_escapes,
)

_SAME_METHODS = ("trim", "trimStart", "trimEnd")
_SAME_FUNCTIONS = ("objectContaining", "freeze", "dedent", "stripIndent", "outdent")
_TRANSPARENT = (
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
)


class ScriptLiterals(Assertions):
    def scalar(self, code: Code) -> Datum | None:
        if code.type in ("null", "true", "false", "undefined") or re.fullmatch(
            r"-?\d+n", code.text
        ):
            return Datum("constant", code.text)
        if (code["argument"] if code["operator"].text == "-" else code).type == "number":
            for read in (partial(int, base=0), float):
                with suppress(ValueError):
                    return Datum("number", repr(read(code.text)))
        return None

    def pieces(self, code: Code) -> list[Piece] | None:
        if code.type == "regex":
            units = tuple(Unit(char, char) for char in code["pattern"].text)
            return [Piece(code, units, "/", f"/{code['flags'].text}")]
        if code.type in ("string", "template_string"):
            return [Piece(code, tuple(_units(code)), code.text[0], code.text[0])]
        if code.type == "binary_expression" and code["operator"].text == "+":
            sides = [(side, self.pieces(side)) for side in (code["left"], code["right"])]
            if any(own for _, own in sides):
                return [
                    piece
                    for side, own in sides
                    for piece in own or [Piece(side, (Unit("", side.text, side),))]
                ]
        return None

    def escaped(self, text: str, piece: Piece) -> str | None:
        if piece.opening == "/":
            return re.sub(r"(?<!\\)/", r"\\/", text)
        breaks = piece.opening == "`" and ("\n" in piece.code.text or "\\n" not in piece.code.text)
        text = with_escapes(text, piece.opening, "\n" * breaks)
        return text.replace("${", "\\${") if piece.opening == "`" else text

    def requoted(self, piece: Piece, text: str) -> Piece:
        other = {"'": '"', '"': "'"}.get(piece.opening)
        if other and piece.opening in text and other not in text and "\\" not in piece.code.text:
            return Piece(piece.code, (), other, other)
        return piece

    def collection(self, code: Code) -> Collection | None:
        if code.type in ("call_expression", "new_expression"):
            inner = self.collection(code["arguments"])
            return inner and Collection(inner.code, "object", inner.entries, code.first)
        if code.type not in ("array", "object", "arguments"):
            return None
        entries = tuple(map(self._entry, code.parts))
        if code.type == "arguments":
            return Collection(code, "object", entries)
        return Collection(code, "list" if code.type == "array" else "mapping", entries)

    def _entry(self, code: Code) -> Entry:
        if code.type == "pair":
            key = code["key"]
            named = self.plain(key) or (
                key.type == "property_identifier" and Datum("text", key.text)
            )
            return Entry(code, code["value"], Datum("text", named.text) if named else None)
        if code.type == "shorthand_property_identifier":
            return Entry(code, code, Datum("text", code.text))
        is_spread = code.type == "spread_element"
        return Entry(code, code.first if is_spread else code, None, is_spread)

    def wrapper(self, code: Code) -> Wrapper | None:
        if code.type != "call_expression":
            return None
        function, given = code["function"], code["arguments"]
        name = (function["property"] or function).text
        if name in _SAME_FUNCTIONS:
            return Wrapper(given if given.type == "template_string" else given.first)
        if name in _SAME_METHODS:
            return Wrapper(function["object"])
        if name == "join" and (between := self.plain(given.first)) and between.text:
            return Wrapper(function["object"], partial(as_lines, between.text, False))
        return None

    def alternatives(self, code: Code) -> Sequence[Code]:
        if code.type == "ternary_expression":
            return [code["consequence"], code["alternative"]]
        return [code.first] if code.type in _TRANSPARENT else []

    def member(self, code: Code) -> tuple[Code, int | str | None] | None:
        if code.type == "member_expression":
            return code["object"], code["property"].text
        if code.type != "subscript_expression":
            return None
        if (key := self.plain(code["index"])) is None:
            return code["object"], None
        return code["object"], int(key.text) if key.text.isdecimal() else key.text

    def spelled(self, value: Datum, near: Code) -> str:
        if value.kind == "number":
            return number_like(value.text, near.text if self.scalar(near) else "")
        if not value.is_string:
            return value.text
        quote = usual_quote(near, "\"'")
        piece = self.requoted(Piece(NOTHING, (), quote, quote), value.text)
        return f"{piece.opening}{self.escaped(value.text, piece)}{piece.closing}"

    def brackets(self, value: Datum) -> tuple[str, str]:
        if value.kind == "object":
            return f"new {value.text}(", ")"
        if value.kind == "mapping":
            return ("{ ", " }") if value.items else ("{", "}")
        if value.kind != "list":
            raise Declined("the new value is not a plain one")
        return "[", "]"

    def label(self, key: Datum, kind: str, near: Code) -> str:
        if kind == "object":
            return ""
        is_bare = re.fullmatch(r"[A-Za-z_$][\w$]*|\d+", key.text) and near["key"].type != "string"
        return f"{key.text if is_bare else self.spelled(key, near)}: "


def _units(string: Code) -> Iterator[Unit]:
    data, at = string.text.encode(), 1
    for blank in (part for part in string.parts if part.type == "template_substitution"):
        yield from escaped_units(data[at : blank.start - string.start].decode())
        yield Unit("", blank.text, blank.first)
        at = blank.end - string.start
    yield from escaped_units(data[at:-1].decode())
