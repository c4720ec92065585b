"""The notes that belong to a place in the code. These are look-ups, never searches."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import get_args

from regreen_experts.notes.anchors import is_current, leads_to
from regreen_experts.notes.fingerprints import digest_of
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_memory import Anchor, Note, Recalled
from regreen_memory.notes.note import Severity
from regreen_memory.store.catalog import Catalog

_ORDER = ("rejected_solution", "pitfall", "constraint", "case")


def notes_at(catalog: Catalog, index: SymbolIndex, symbol: Symbol) -> list[Recalled]:
    """Rejected solutions (dead ends among them), pitfalls, constraints, cases; newest first."""
    if not catalog.by_file:
        return []
    present = {other.name for other in index.outline(symbol.file).symbols} - {symbol.name}
    digest = digest_of(index, symbol)
    found: dict[str, tuple[Note, list[Anchor]]] = {}
    for anchor, note in (
        *(pair for pair in catalog.by_file.get(symbol.file, ()) if pair[0].symbol not in present),
        *catalog.by_name.get(symbol.short_name, ()),
        *catalog.by_digest.get(digest, ()),
    ):
        # A pattern note's anchor may be from another project, so only the same code counts.
        foreign = note.layer == "pattern" and anchor.digest != digest
        if anchor.symbol and not foreign and leads_to(index, anchor, symbol):
            found.setdefault(note.id, (note, []))[1].append(anchor)
    placed = [
        Recalled(note, stale=not is_current(index, own, symbol)) for note, own in found.values()
    ]
    return sorted(placed, key=lambda each: (_ORDER.index(each.note.kind), -each.note.timestamp))


def constraints_for(
    catalog: Catalog, index: SymbolIndex, symbols: Iterable[Symbol], expert: str = ""
) -> list[Recalled]:
    """Those on the symbols, their classes, files and folders, then the project's by severity."""
    found: list[Recalled] = []
    for symbol in symbols:
        for around in reversed(index.outline(symbol.file).symbols):
            if around.line <= symbol.line and symbol.end_line <= around.end_line:
                found += notes_at(catalog, index, around)
        for place in (symbol.file, *map(str, PurePosixPath(symbol.file).parents)):
            found += [Recalled(n) for a, n in catalog.by_file.get(place, ()) if not a.symbol]
    severities = get_args(Severity)
    general = sorted(catalog.general_constraints, key=lambda n: -severities.index(n.severity))
    return list(
        {
            each.note.id: each
            for each in [*found, *map(Recalled, general)]
            if each.note.kind == "constraint" and each.note.expert in ("", expert)
        }.values()
    )
