"""Ties a note to a symbol, and finds that symbol again after it moved or was renamed."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.notes.fingerprints import digest_of, fingerprint, likeness
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.languages import language_for
from regreen_memory import Anchor, Note

_LIKE_IF_MOVED = 0.35
_LIKE_IF_RENAMED = 0.6
_FEW = 200
"""So many files can be parsed while a user waits."""


def anchor_of(index: SymbolIndex, symbol: Symbol) -> Anchor:
    """A statement outside any definition is anchored to its file."""
    if index.outline(symbol.file).named(symbol.name) is None:
        return Anchor(symbol.file)
    return Anchor(symbol.file, symbol.name, fingerprint(index, symbol))


def anchor_at(index: SymbolIndex, place: str, folder: Path) -> Anchor:
    """The anchor for `FILE::SYMBOL`, a file or a folder, as typed in `folder` or from the root."""
    typed, _, name = place.strip().partition("::")
    typed, name = typed.replace("\\", "/"), name.replace("::", ".").removesuffix("()")
    paths = [base / typed for base in (folder, index.sources.root) if os.path.exists(base / typed)]
    if not typed or not paths:
        raise RegreenError(f"{place}: there is no such file. Name a place as FILE::SYMBOL.")
    file = next(filter(None, map(index.sources.relative, paths)), None)
    if file is None:
        raise RegreenError(f"{typed} is outside the project, {index.sources.root}.")
    if not name:
        return Anchor(file)
    symbols = {symbol.name: symbol for symbol in index.outline(file).symbols}
    named = [name] if name in symbols else [n for n, s in symbols.items() if s.short_name == name]
    if len(named) != 1:
        close = " or ".join(named or get_close_matches(name, symbols))
        hint = f" Did you mean {close}?" if close else ""
        raise RegreenError(f"{file} defines {'several' if named else 'no'} {name}.{hint}")
    return anchor_of(index, symbols[named[0]])


def resolve(index: SymbolIndex, anchor: Anchor, *, anywhere: bool = False) -> Symbol | None:
    """Today's symbol. `anywhere` reads every file, for one that was both moved and renamed."""
    if not anchor.symbol:
        return None
    if home := _at_home(index, anchor):
        return home
    if not anchor.fingerprint:
        named = [s for s in index.definitions(anchor.symbol) if s.name == anchor.symbol]
        return named[0] if len(named) == 1 else None
    nearby = index.outline(anchor.file).symbols if _is_own(index, anchor.file) else ()
    return _best_match(
        index, anchor, [*nearby, *index.definitions(anchor.symbol.rpartition(".")[2])]
    ) or (_best_match(index, anchor, index.symbols()) if anywhere else None)


def leads_to(index: SymbolIndex, anchor: Anchor, symbol: Symbol) -> bool:
    """Whether `resolve` gives this symbol, without a search of the project."""
    if anchor.file == symbol.file and anchor.symbol == symbol.name:
        is_overloaded = anchor.fingerprint and namesakes(index, symbol.file, symbol.name)[1:]
        return not is_overloaded or _at_home(index, anchor) == symbol
    if not anchor.fingerprint:
        return anchor.symbol == symbol.name and resolve(index, anchor) == symbol
    if not _match_score(index, anchor, symbol) or _at_home(index, anchor):
        return False
    nearby = index.outline(anchor.file).symbols if _is_own(index, anchor.file) else ()
    return _best_match(index, anchor, [*nearby, *index.outline(symbol.file).symbols]) == symbol


def is_current(index: SymbolIndex, anchors: Iterable[Anchor], symbol: Symbol) -> bool:
    """Whether the symbol's code is what one of these anchors saw."""
    digest = digest_of(index, symbol)
    return any(anchor.digest in ("", digest) for anchor in anchors)


def is_stale(index: SymbolIndex, note: Note) -> bool:
    """Whether any code that the note spoke of has changed or is gone."""
    if note.layer == "pattern":
        return False
    return not all(any(_holds(index, anchor) for anchor in own) for own in _by_place(note))


def renewed(index: SymbolIndex, note: Note) -> Note:
    """The note tied to today's code, for when a person says that it still holds."""
    anchors: list[Anchor] = []
    for own in _by_place(note):
        if any(anchor.fingerprint and _holds(index, anchor) for anchor in own):
            anchors += own
        elif symbol := resolve(index, own[-1], anywhere=True):
            anchors.append(anchor_of(index, symbol))
        else:
            anchors += own
    return replace(note, anchors=tuple(dict.fromkeys(anchors)))


def followed(index: SymbolIndex, note: Note) -> tuple[Note, list[Anchor]]:
    """The note with its anchors where their symbols are now, and the anchors that lead nowhere."""
    anchors: list[Anchor] = []
    lost = []
    for own in _by_place(note):
        if symbol := next(filter(None, (resolve(index, a, anywhere=True) for a in own)), None):
            today = anchor_of(index, symbol)
            anchors += [replace(today, fingerprint=a.fingerprint or today.fingerprint) for a in own]
        else:
            anchors += own
            lost += [] if _holds(index, own[0]) else own[:1]
    moved = set(anchors) != set(note.anchors)
    return replace(note, anchors=tuple(anchors)) if moved else note, lost


def _by_place(note: Note) -> list[list[Anchor]]:
    places: dict[str, list[Anchor]] = {}
    for anchor in note.anchors:
        places.setdefault(str(anchor), []).append(anchor)
    return list(places.values())


def _holds(index: SymbolIndex, anchor: Anchor) -> bool:
    if not anchor.symbol:
        return index.sources.exists(anchor.file) or (index.sources.root / anchor.file).is_dir()
    symbol = _at_home(index, anchor) or resolve(index, anchor, anywhere=len(index.files) <= _FEW)
    return symbol is not None and is_current(index, [anchor], symbol)


def namesakes(index: SymbolIndex, file: str, name: str) -> list[Symbol]:
    """The overloads of a name. In a language without them, only the last is in force."""
    found = [symbol for symbol in index.outline(file).symbols if symbol.name == name]
    return found if found and language_for(file).has_overloads else found[-1:]


def _at_home(index: SymbolIndex, anchor: Anchor) -> Symbol | None:
    found = namesakes(index, anchor.file, anchor.symbol) if _is_own(index, anchor.file) else []
    if not found[1:]:
        return next(iter(found), None)
    return max(found, key=lambda symbol: _match_score(index, anchor, symbol))


def _is_own(index: SymbolIndex, file: str) -> bool:
    """A cloned note may name a link that leads out of the project."""
    return index.sources.exists(file) and index.sources.relative(index.sources.root / file) == file


def _best_match(index: SymbolIndex, anchor: Anchor, symbols: Iterable[Symbol]) -> Symbol | None:
    """The symbol that matches best. A tie has no winner, as a wrong note is worse than none."""
    claims = sorted(
        ((_match_score(index, anchor, s), s) for s in set(symbols)), key=lambda c: -c[0]
    )
    if not claims or not claims[0][0] or (claims[1:] and claims[1][0] == claims[0][0]):
        return None
    return claims[0][1]


def _match_score(index: SymbolIndex, anchor: Anchor, symbol: Symbol) -> float:
    """How surely a symbol is what became of an anchor whose own is gone; 0 if it isn't."""
    own = fingerprint(index, symbol)
    same_file = symbol.file == anchor.file
    same_name = symbol.short_name == anchor.symbol.rpartition(".")[2]
    kinship = (symbol.name == anchor.symbol) + same_name + same_file / 2
    if own.partition("-")[0] == anchor.digest:
        return 10 + kinship if kinship or "-" in own else 0
    like = likeness(own, anchor.fingerprint)
    if symbol.name == anchor.symbol:
        # Short code has no likeness to go by, but its file may have moved whole.
        same_base = symbol.file.rpartition("/")[2] == anchor.file.rpartition("/")[2]
        moved = (
            "-" not in anchor.fingerprint and same_base and not index.sources.exists(anchor.file)
        )
        return kinship + like if moved or like >= _LIKE_IF_MOVED else 0
    return kinship + like if same_file and like >= _LIKE_IF_RENAMED else 0
