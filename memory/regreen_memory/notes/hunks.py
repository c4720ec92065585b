"""The change that a note tells of, as a diff that people read and that a repair can replay."""

import re
from collections.abc import Iterable

from msgspec import Struct

_HEADER = re.compile(r"@@(?: -(\d{1,9})\S* \+\S+ @@| ?@@)? ?(.*)")
_PREAMBLE = ("diff --git ", "index ", "new file mode ", "\\")


class Hunk(Struct, frozen=True):
    file: str
    symbol: str
    """The qualified name of the symbol that it changes; empty outside any."""
    lines: tuple[str, ...]
    """Each starts with a space, `-` or `+`, and has no line end."""
    line: int = 0
    """Where `before` started, from 1; 0 if unknown. Lines shift, so it only breaks ties."""

    @property
    def before(self) -> tuple[str, ...]:
        return self._marked(" -")

    @property
    def after(self) -> tuple[str, ...]:
        return self._marked(" +")

    @property
    def removed(self) -> tuple[str, ...]:
        return self._marked("-")

    @property
    def added(self) -> tuple[str, ...]:
        return self._marked("+")

    def _marked(self, marks: str) -> tuple[str, ...]:
        return tuple(line[1:] for line in self.lines if line[0] in marks)


def diff_of(hunks: Iterable[Hunk]) -> str:
    lines: list[str] = []
    file, shift = None, 0
    for hunk in hunks:
        if hunk.file != file:
            file, shift = hunk.file, 0
            lines += [f"--- a/{file}", f"+++ b/{file}"]
        old, new = len(hunk.before), len(hunk.after)
        lines.append(f"@@ -{hunk.line},{old} +{hunk.line + shift},{new} @@ {hunk.symbol}".rstrip())
        lines += hunk.lines
        shift += new - old
    return "\n".join(lines)


def hunks_in(diff: str, file: str = "", symbol: str = "") -> list[Hunk]:
    """People leave out headers and miscount lines, so `file` and `symbol` are the defaults."""
    anchored = file
    lines = diff.split("\n")
    # Where one header names the symbol, a header that names none stands outside it.
    if any(header[2].strip() == symbol for header in map(_HEADER.match, lines) if header):
        symbol = ""
    found: list[tuple[str, str, int, list[str]]] = [(file, symbol, 0, [])]
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if line.startswith("--- ") and lines[at:] and lines[at].startswith("+++ "):
            file = lines[at][4:].partition("\t")[0].strip().removeprefix("b/")
            symbol = symbol if file == anchored else ""
            found.append((file, symbol, 0, []))
            at += 1
        elif header := _HEADER.match(line):
            # git names the enclosing line there, such as `class Cart:`, which is no symbol.
            named = header[2].strip() if re.fullmatch(r"[\w.]+\s*", header[2]) else symbol
            found.append((file, named, int(header[1] or 0), []))
        elif not line.startswith(_PREAMBLE):
            # Editors strip the space from a blank line of context.
            found[-1][3].append(line if line.startswith((" ", "-", "+")) else " " + line)
    return [
        Hunk(file, symbol, tuple(own), line)
        for file, symbol, line, own in found
        if any(text[0] != " " for text in own)
    ]
