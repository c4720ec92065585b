"""Reads Python's literals, and spells values as literals."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from msgspec.structs import replace

from regreen_experts.evidence.comparison import Datum
from regreen_experts.languages.python.expectations.sites import called_name, positional
from regreen_experts.languages.shared.code import Code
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
    as_text,
    number_like,
    usual_quote,
)

_KINDS: dict[str, Literal["list", "tuple", "set", "mapping", "object"]] = {
    "list": "list",
    "tuple": "tuple",
    "expression_list": "tuple",
    "set": "set",
    "dictionary": "mapping",
    "argument_list": "object",
}
_BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "mapping": ("{", "}")}
_SAME_FUNCTIONS = ("approx", "dedent", "cleandoc", "compile")
_UNORDERED = ("set", "frozenset", "sorted")
_SAME_METHODS = ("strip", "lstrip", "rstrip")
_ESCAPE = r"\\(?:\r?\n|x\w\w|u\w{4}|U\w{8}|N\{[^}]*}|[0-7]{1,3}|.)|"
_BLANKS = {
    "format": r"\{\{|}}|\{[^{}]*}|",
    "%": r"%%|%(?:\(\w+\))?[-#0 +.\d]*[a-z]|",
    "f": r"\{\{|}}|",
}


class PythonLiterals(Assertions):
    def scalar(self, code: Code) -> Datum | None:
        if code.type in ("none", "true", "false"):
            return Datum("constant", code.text)
        number = code.first if code.type == "unary_operator" else code
        if number.type in ("integer", "float") and code.text[-1] not in "jJ":
            with suppress(ValueError, SyntaxError):
                return Datum("number", repr(ast.literal_eval(code.text)))
        return None

    def pieces(self, code: Code) -> list[Piece] | None:
        template, filling = code, ""
        if called_name(code) == "format":
            template, filling = code["function"].first, "format"
        elif code.type == "binary_operator" and code["operator"].text == "%":
            template, filling = code["left"], "%"
        while filling and template.type == "parenthesized_expression":
            template = template.first
        if template.type in ("string", "concatenated_string"):
            strings = [template] if template.type == "string" else template.parts
            return [_piece(string, filling) for string in strings]
        if code.type == "binary_operator" and code["operator"].text == "+":
            sides = [(side, self.pieces(side)) for side in (code["left"], code["right"])]
            if any(own for _, own in sides):
                return [
                    piece
                    for side, own in sides
                    for piece in (
                        own
                        if own and side.type != "call"
                        else [Piece(side, (Unit("", side.text, side),))]
                    )
                ]
        return None

    def escaped(self, text: str, piece: Piece) -> str | None:
        prefix, quote = piece.opening.lower().rstrip("\"'"), piece.closing
        is_long = len(quote) == 3
        if "f" in prefix or any(not unit.char and unit.source[0] == "{" for unit in piece.units):
            text = text.replace("{", "{{").replace("}", "}}")
        elif any(not unit.char and unit.source[0] == "%" for unit in piece.units):
            text = text.replace("%", "%%")
        if "r" in prefix:
            is_plain = (text.replace("\n", "") if is_long else text).isprintable()
            return text if is_plain and quote not in text else None
        written = piece.code.text
        breaks = is_long and ("\n" in written or "\\n" not in written)
        is_ascii = "b" in prefix or (written.isascii() and "\\u" in written)
        spell = ascii if is_ascii else repr
        text = "".join(c if c in "\"'" or (c == "\n" and breaks) else spell(c)[1:-1] for c in text)
        # A quote at the end of a long string would be taken for a part of its closing.
        return re.sub(quote[0] + f"(?={quote[1:]}|{quote[0]}*$)" * is_long, r"\\\g<0>", text)

    def requoted(self, piece: Piece, text: str) -> Piece:
        prefix, quote = piece.opening.rstrip("\"'"), piece.closing
        if len(quote) == 1 and quote in text and f"\\{quote}" not in piece.code.text:
            other = "'" if quote == '"' else '"'
            quote = quote if other in text else other
        own = Piece(piece.code, (), prefix + quote, quote)
        if "r" in prefix.lower() and self.escaped(text, own) is None:
            prefix = re.sub("[rR]", "", prefix)
        elif (
            "\\" in text and "r" not in prefix.lower() and piece.code.parent["name"].text == "match"
        ):
            is_raw = self.escaped(text, replace(own, opening=f"r{quote}")) is not None
            prefix += "r" * is_raw
        return piece if prefix + quote == piece.opening else replace(own, opening=prefix + quote)

    def collection(self, code: Code) -> Collection | None:
        holder = code["arguments"] if code.type == "call" else code
        if holder.type not in _KINDS:
            return None
        kind = "mapping" if called_name(code) == "dict" else _KINDS[holder.type]
        if kind in ("list", "tuple") and _is_unordered(code.parent.parent):
            kind = "set"
        if kind == "mapping" and code.type == "call" and positional(code):
            return None
        return Collection(holder, kind, tuple(map(self._entry, holder.parts)), code["function"])

    def _entry(self, code: Code) -> Entry:
        if code.type == "keyword_argument":
            return Entry(code, code["value"], Datum("text", code["name"].text))
        if code.type == "pair":
            return Entry(code, code["value"], self.plain(code["key"]))
        is_spread = code.type.endswith("_splat")
        return Entry(code, code.first if is_spread else code, None, is_spread)

    def plain(self, code: Code) -> Datum | None:
        value = super().plain(code)
        is_bytes = "b" in code.first.text.lower() and code.type == "string"
        return replace(value, kind="bytes") if value and is_bytes else value

    def wrapper(self, code: Code) -> Wrapper | None:
        if code.type == "subscript" and code.last.text in ("1:", "1:-1", ":-1"):
            return Wrapper(code.first) if code.first.type == "string" else None
        if code.type == "binary_operator" and code["operator"].text == "*":
            unit = self.plain(code.first)
            is_repeated = unit and unit.is_string and unit.text and code.last.type == "integer"
            return Wrapper(code.last, partial(_count, unit.text)) if unit and is_repeated else None
        name, given, holder = called_name(code), positional(code), code["function"]["object"]
        first = self.plain(given[0]) if given else None
        if name in _SAME_FUNCTIONS and given:
            return Wrapper(given[0])
        if _is_unordered(code):
            return Wrapper(given[0], lambda own: replace(own, kind="set") if own.items else own)
        if code["function"].text == "json.dumps" and given:
            return Wrapper(given[0], _loaded)
        if name in _SAME_METHODS and holder and (not given or (first and first.text.isspace())):
            return Wrapper(holder)
        if name == "escape" and given and holder.text in ("re", ""):
            return Wrapper(
                given[0], lambda own: replace(own, text=re.sub(r"(?s)\\(.)", _unescaped, own.text))
            )
        if name == "encode" and holder:
            return Wrapper(holder, _decoded)
        if name == "join" and len(given) == 1 and (between := self.plain(holder)) and between.text:
            return Wrapper(given[0], partial(as_lines, between.text, given[0].type == "tuple"))
        if name == "splitlines" and holder and not given:
            return Wrapper(holder, partial(as_text, "\n"))
        if name == "split" and holder and (first or not given):
            return Wrapper(holder, partial(as_text, first.text if first else " "))
        return None

    def alternatives(self, code: Code) -> Sequence[Code]:
        if code.type == "conditional_expression":
            return [code.first, code.last]
        return [code.first] if code.type == "parenthesized_expression" else []

    def member(self, code: Code) -> tuple[Code, int | str | None] | None:
        if code.type == "attribute":
            return code["object"], code["attribute"].text
        if code.type != "subscript" or code.last.type == "slice":
            return None
        if (key := self.plain(code.last)) is None:
            return code.first, None
        return code.first, int(key.text) if code.last.type == "integer" else key.text

    def spelled(self, value: Datum, near: Code) -> str:
        if value.kind == "number":
            return number_like(value.text, near.text if self.scalar(near) else "")
        if not value.is_string:
            return value.text
        quote = usual_quote(near, "\"'")
        piece = Piece(Code(None, {}, None), (), "b" * (value.kind == "bytes") + quote, quote)
        piece = self.requoted(piece, value.text)
        return f"{piece.opening}{self.escaped(value.text, piece)}{piece.closing}"

    def brackets(self, value: Datum) -> tuple[str, str]:
        if value.kind == "object" and not value.text:
            raise Declined("the new value is of a class that the test can't name")
        if value.kind == "object" or (value.kind == "set" and not value.items):
            return f"{value.text or 'set'}(", ")"
        return _BRACKETS[value.kind]

    def label(self, key: Datum, kind: str, near: Code) -> str:
        if kind == "object":
            return f"{key.text}=" if key.kind == "text" else ""
        if key.items or key.kind == "other":
            raise Declined("a new key is not a plain value")
        return f"{self.spelled(key, near)}: "


def _piece(string: Code, filling: str) -> Piece:
    opening, closing = string.children[0].text, string.children[-1].text
    # The grammar counts a raw string's last backslashes as a part of its end.
    closing = closing.lstrip("\\")
    prefix = opening.lower().rstrip("\"'")
    data, at = string.text.encode(), len(opening)
    units: list[Unit] = []
    for blank in (part for part in string.parts if part.type == "interpolation"):
        units += _units(data[at : blank.start - string.start].decode(), prefix, filling)
        units.append(Unit("", blank.text, blank.first))
        at = blank.end - string.start
    units += _units(data[at : len(data) - len(closing)].decode(), prefix, filling)
    return Piece(string, tuple(units), opening, closing)


def _units(text: str, prefix: str, filling: str) -> Iterator[Unit]:
    """A backslash that joins two lines has no value, and goes with the character after it."""
    blanks = _BLANKS.get("f" if "f" in prefix else filling, "")
    joined = ""
    for source in re.findall(("" if "r" in prefix else _ESCAPE) + blanks + r"\r\n|[\s\S]", text):
        if source in ("{{", "}}", "%%", "\r\n") or len(source) == 1:
            value = source[-1]
        elif source[0] != "\\":
            yield Unit("", joined + source)
            joined = ""
            continue
        else:
            value = source
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                own = ast.literal_eval(f"{'b' * ('b' in prefix)}'''{source} '''")[:-1]
                value = own.decode("latin-1") if isinstance(own, bytes) else own
        if len(value) > 1:
            yield from (Unit(char, char) for char in value)
        elif value:
            yield Unit(value, joined + source)
        joined = "" if value else joined + source


def _is_unordered(call: Code) -> bool:
    given = positional(call)
    is_written = len(given) == 1 and given[0].type in ("list", "tuple", "set")
    return is_written and call["function"].text in _UNORDERED


def _count(unit: str, value: Datum) -> Datum:
    """How often the text repeats the unit."""
    times = len(value.text) // len(unit)
    is_repeated = value.is_string and value.text == unit * times
    return Datum("number", str(times)) if is_repeated else Datum("other", "another text")


def _loaded(value: Datum) -> Datum:
    def datum(own: object) -> Datum:
        if isinstance(own, dict):
            return Datum("mapping", "", tuple(map(datum, own.values())), tuple(map(datum, own)))
        if isinstance(own, list):
            return Datum("list", "", tuple(map(datum, own)))
        if isinstance(own, str):
            return Datum("text", own)
        return Datum("constant" if own is None or isinstance(own, bool) else "number", repr(own))

    with suppress(ValueError):
        return datum(json.loads(value.text))
    return Datum("other", "a text that is not JSON")


def _unescaped(found: re.Match[str]) -> str:
    return "\n" if found[1] == "n" else found[1]


def _decoded(value: Datum) -> Datum:
    if value.kind != "bytes":
        return value
    return Datum("text", value.text.encode("latin-1").decode(errors="replace"))
