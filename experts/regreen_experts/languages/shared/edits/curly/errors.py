"""Answers to the errors that every compiler reports. They need no suspect."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import Mutation, likeness, shares
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.words import names_matching
from regreen_experts.symbols.name_rules import files_of, neighbours

_MEANT = re.compile(r"(?i)(?:did you mean|but does have(?: field| method)?) ['`\"]?(\w+)")
_MOST = 4
_SIGNS = (";", ")", ",", "]", " {", "}", "(", '"')
"""The more often forgotten come first."""
_MOST_PARSES = 600
_IMPORT, _RESPELL, _SYNTAX = "errors.import", "errors.respell", "errors.syntax"


def unknown_names(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    """A name that is misspelt, or not imported."""
    for name in names_matching(module.dialect.unknown_name, message)[:_MOST]:
        if edits := module.library_import(name):
            yield Mutation(tuple(edits), f"Import `{name}`", factor(_IMPORT), _IMPORT)
            continue
        index = module.index.only(module.language.family)
        homes = [s for s in index.definitions(name) if not s.owner and s.file != module.file]
        homes = [s for s in homes if index.is_source(s.file, s.line)][:_MOST]
        for symbol in homes:
            if statement := module.dialect.project_import(module, symbol):
                edit = import_edit(module.file, module.text, statement)
                summary = f"Import `{name}` from {symbol.file}"
                yield Mutation((edit,), summary, factor(_IMPORT) / len(homes), _IMPORT)
        yield from _respelt(module, line, name, _MEANT.findall(message))


def _respelt(module: CurlyModule, line: int, name: str, meant: list[str]) -> Iterator[Mutation]:
    index, file, every = module.index, module.file, module.index.references(module.file)
    uses = [use for use in every if use.name == name]
    here = [use for use in uses if use.line == line] or uses
    if not here:
        return
    size, first = len(name.encode()), here[0]
    known = {use.name for use in every if bool(use.receiver) == bool(first.receiver)}
    imports = module.outline.imports
    near = [own for one in imports for own in files_of(index.sources, file, one.module)]
    for other in [file, *neighbours(index.sources, file, name), *near][:60]:
        known.update(s.short_name for s in index.outline(other).symbols if not s.titles)
    if first.receiver:
        known.update(module.dialect.siblings.replace(",", " ").split(), ("length", "size", "len"))
        known.update(variable.name for variable in module.variables.all if variable.kind == "field")
    else:
        known -= {own for own in module.variables.named if not module.variables.at(own, first.byte)}
    options = {other: likeness(name, other) ** 4 for other in known} | dict.fromkeys(
        meant, factor("errors:meant")
    )
    field = module.variables.field(name)
    if not first.receiver and module.dialect.own_member:
        is_method = any(s.short_name == name and s.owner for s in module.outline.symbols)
        options[module.dialect.own_member.replace("@", name)] = factor("errors:meant") * bool(
            field or is_method
        )
    options.pop(name, None)
    # The same slip elsewhere in the file would only be the next error.
    alike = [
        u for u in uses if u.receiver == first.receiver and not module.variables.at(name, u.byte)
    ]
    best = sorted(options.items(), key=lambda option: (-option[1], option[0]))[:6]
    for other, weight in shares(factor(_RESPELL), dict(best)):
        edits = (Edit(file, use.byte, use.byte + size, other) for use in alike or here)
        yield Mutation(tuple(edits), f"Change `{name}` to `{other}`", weight, _RESPELL)


def syntax_errors(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    """A bracket, comma or semicolon too few or too many, if the file then parses."""
    if not module.outline.has_errors:
        return
    tries = sorted(_tries(module, line), key=lambda own: -own[2])
    found = 0
    for edit, summary, weight in tries[: max(30, min(_MOST_PARSES, 6_000_000 // len(module.data)))]:
        if module.parses_with([edit]):
            yield Mutation((edit,), summary, factor(_SYNTAX) * weight / (1 + found) ** 2, _SYNTAX)
            found += 1


def _tries(module: CurlyModule, line: int) -> Iterator[tuple[Edit, str, float]]:
    lines, starts, file = module.lines, module.line_starts, module.file
    written = [row for row, own in enumerate(lines) if own.strip()]
    # A compiler may notice only on the next line.
    for row in [row for row in written if row < line][-2:]:
        code = lines[row].partition(" //")[0].rstrip().encode()[:300]
        for token in re.finditer(rb"[\w\x80-\xff]+|\S", code):
            at, rest = starts[row] + token.end(), code[token.end() :].strip()
            for place, sign in enumerate(_SIGNS):
                is_likely = rest in (b"", b";", b"{", b",") or sign == ","
                summary = f"Add `{sign.strip()}` on line {row + 1}"
                fit = factor("errors:rarer_sign", place) * factor(
                    "errors:within_line", not is_likely
                )
                yield Edit(file, at, at, sign), summary, fit
            if token[0] in b"()[]{},;":
                summary = f"Remove a `{token[0].decode()}` from line {row + 1}"
                yield Edit(file, at - 1, at, ""), summary, factor("errors:stray_sign")
    margins = {row: len(lines[row]) - len(lines[row].lstrip()) for row in written}
    for above, row in zip(written, [*written[1:], len(lines)], strict=True):
        closes = row < len(lines) and lines[row].lstrip()[0] in "})]"
        if margins[above] - margins.get(row, 0) >= len(module.step) * (1 + closes):
            indent = lines[above][: margins[above] - len(module.step)]
            edit = module.inserted(starts[above + 1], indent, "}")
            yield edit, f"Add `}}` after line {above + 1}", factor("errors:open_block")
