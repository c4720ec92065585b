"""A test's id is `file::Outer::name[case]`. These lead from its parts to it, and back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import language_of
from regreen_experts.symbols.outline import Symbol

_RESERVED = re.compile(r"[\[\r\n\0]|^:|:$|:(?=:)|(?<=:):|%(?=5B|3A|0A|0D|00|25)")
_ESCAPED = re.compile(r"%(5B|3A|0A|0D|00|25)")
_BLANK = re.compile(r"%%|%[psdifjoOc#$]|\$\{.*?\}|\$[\w#][\w.]*")


def join_id(file: str, names: Sequence[str], case: str = "") -> str:
    """What would be read as a separator in a name is escaped as in a URL."""
    escaped = (_RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in names)
    return "::".join([file, *escaped]) + (f"[{case}]" if case else "")


def split_id(test: str) -> tuple[str, tuple[str, ...], str]:
    """The file, the names from the outermost in, and the case."""
    file, separator, rest = test.partition("::")
    path, _, case = rest.partition("[")
    names = path.split("::") if separator else []
    plain = (_ESCAPED.sub(lambda found: chr(int(found[1], 16)), name) for name in names)
    return file, tuple(plain), case.removesuffix("]")


def test_id(symbol: Symbol) -> str:
    """The id of a test, or of the class, module or suite around some."""
    return join_id(symbol.file, symbol.path)


def test_symbol(index: SymbolIndex, test: str) -> Symbol | None:
    """The definition of a test; for a doctest, of the symbol that it documents."""
    file, names, _ = split_id(test)
    if (language := language_of(file)) and language.has_test_titles:
        return _titled(index, file, names)
    outline, parts = index.outline(file), ".".join(names).split(".")
    found = (outline.named(".".join(parts[at:])) for at in range(len(parts)))
    # An inherited test has no definition under the name of the class that it runs in.
    inherited = (s for s in outline.symbols if s.is_test and s.short_name == parts[-1])
    return next(filter(None, found), None) or next(inherited, None)


def reported_id(index: SymbolIndex, file: str, titles: Sequence[str], repeat: int = 1) -> str:
    """The id of a JavaScript test that ran under these titles.

    A subtest, or a test whose title was filled in, is a case of the test as it is written. The
    case is its full name: the titles with spaces between them. The second test of a file to have
    the same titles is a case too, whose name ends in ` #2`.
    """
    symbol = _titled(index, file, titles)
    written = symbol.titles if symbol else tuple(titles)
    if written == tuple(titles) and repeat == 1:
        return join_id(file, titles)
    # No command line and no terminal takes a NUL, so it stands as a blank for any text.
    name = " ".join(titles).replace("\0", "${NUL}")
    return join_id(file, written, name + f" #{repeat}" * (repeat > 1))


@lru_cache(maxsize=4096)
def title_pattern(title: str) -> str:
    """A regular expression, in JavaScript too, for what a title such as `adds %i` runs as."""
    pieces = (re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", piece) for piece in _BLANK.split(title))
    return re.sub(r"[\0-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", ".*".join(pieces))


def _titled(index: SymbolIndex, file: str, titles: Sequence[str]) -> Symbol | None:
    """The test or suite with these titles, else the test whose titles fit them most closely."""
    symbols = [symbol for symbol in index.outline(file).symbols if symbol.titles]
    if exact := [symbol for symbol in symbols if symbol.titles == tuple(titles)]:
        return max(exact, key=lambda symbol: symbol.is_test)
    fitting = [
        symbol
        for symbol in symbols
        if symbol.is_test
        and len(symbol.titles) <= len(titles)
        and all(map(_fits, symbol.titles, titles))
    ]
    return max(fitting, key=lambda s: len(_BLANK.sub("", "".join(s.titles))), default=None)


def _fits(written: str, title: str) -> bool:
    """Like `title_pattern`, but in linear time however many blanks there are."""
    first, *rest = _BLANK.split(written)
    if not rest or not title.startswith(first):
        return written == title
    at = len(first)
    for piece in rest[:-1]:
        if (at := title.find(piece, at)) < 0:
            return False
        at += len(piece)
    return title[at:].endswith(rest[-1])
