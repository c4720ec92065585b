"""Reads the arguments of calls from their text, which also works inside Rust's macros."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

ValueKind = Literal["text", "count", "number", "flag", "items", "value"]

_TOKEN = (
    r'''(?s)"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`'''
    r"""|'(?:\\.|[^'\\\n])*'|(?P<comment>{comment}[^\n]*)|\w+|."""
)
_KINDS: tuple[tuple[ValueKind, str], ...] = (
    ("text", r"""[rfu]?["'`]"""),
    ("count", r"-?\d[\d_]*$"),
    ("number", r"-?\d*\.\d+$"),
    ("flag", r"(?i)(true|false)$"),
    ("items", r"&?(vec!)?\["),
)
_KEYWORD = re.compile(r"(?s)(\w+)\s*=(?![=>])\s*(.*)")
_NAMED = re.compile(r"(?s)(?:&|mut |new )*(?:\w+\.)*([A-Za-z_]\w*)(?:\s*(?:::new)?([({]).*)?")
_NOTHING = ("None", "null", "nil", "undefined", "self", "this")
_LONGEST_CALL = 20_000


class Argument(Struct, frozen=True):
    name: str
    """Its keyword, or a name that suits what is passed."""
    kind: ValueKind = "value"
    is_keyword: bool = False
    is_optional: bool = False


def pieces(text: str, comment: str) -> list[str] | None:
    """What stands between the commas of the brackets that `text` starts with, if it does."""
    text = text[:_LONGEST_CALL].lstrip(" ")
    if not text.startswith("("):
        return None
    found, depth = [""], 0
    for token in re.finditer(_TOKEN.replace("{comment}", re.escape(comment)), text):
        word = token[0]
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if not depth:
            return [" ".join(piece.split()) for piece in found if piece.strip()]
        if word == "," and depth == 1:
            found.append("")
        elif token.start() and not token["comment"]:
            found[-1] += word
    return None


def arguments_of(calls: Sequence[Sequence[str]]) -> list[Argument]:
    """What a function must take for all of these calls, each given as its `pieces`."""
    read = [[_argument(piece) for piece in call if piece[0] != "*"] for call in calls]
    in_order = [[each for each in call if not each.is_keyword] for call in read]
    merged = []
    for at in range(max(map(len, in_order), default=0)):
        given = [call[at] for call in in_order if at < len(call)]
        named = next((each for each in given if each.name != each.kind), given[0])
        kind = next((each.kind for each in given if each.kind != "value"), named.kind)
        merged.append(Argument(named.name, kind, is_optional=len(given) < len(calls)))
    keywords = {each.name: each for call in read for each in call if each.is_keyword}
    seen: Counter[str] = Counter()
    for at, each in enumerate(merged):
        seen[each.name] += 1
        if seen[each.name] > 1:
            merged[at] = replace(each, name=f"{each.name}{seen[each.name]}")
    return merged + [each for name, each in keywords.items() if name not in seen]


def _argument(piece: str) -> Argument:
    if keyword := _KEYWORD.fullmatch(piece):
        return Argument(keyword[1], _argument(keyword[2]).kind, True, True)
    if kind := next((kind for kind, pattern in _KINDS if re.match(pattern, piece)), None):
        return Argument(kind, kind)
    named = _NAMED.fullmatch(piece)
    if not named or named[1] in _NOTHING or (named[2] and not named[1][0].isupper()):
        return Argument("value")
    name = named[1]
    return Argument(name.lower() if name.isupper() else name[0].lower() + name[1:])
