"""A name that is not known: misspelt, or not imported."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import Mutation, likeness, shares
from regreen_experts.languages.shared.edits.clues import names_matching
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.symbols.name_rules import files_of, neighbours

_MEANT = re.compile(r"(?i)(?:did you mean|but does have(?: field| method)?) ['`\"]?(\w+)")
_MOST = 4


def mutations(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    for name in names_matching(module.dialect.unknown_name, message)[:_MOST]:
        if edits := module.library_import(name):
            yield Mutation(tuple(edits), f"Import `{name}`", 0.6)
            continue
        index = module.index.only(module.language.family)
        homes = [s for s in index.definitions(name) if not s.owner and s.file != module.file]
        homes = [s for s in homes if index.is_source(s.file, s.line)][:_MOST]
        for symbol in homes:
            if statement := module.dialect.project_import(module, symbol):
                edit = import_edit(module.file, module.text, statement)
                yield Mutation((edit,), f"Import `{name}` from {symbol.file}", 0.5 / len(homes))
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
    options = {other: likeness(name, other) ** 4 for other in known} | dict.fromkeys(meant, 3.0)
    field = module.variables.field(name)
    if not first.receiver and module.dialect.own_member:
        is_method = any(s.short_name == name and s.owner for s in module.outline.symbols)
        options[module.dialect.own_member.replace("@", name)] = 3.0 * bool(field or is_method)
    options.pop(name, None)
    # The same slip elsewhere in the file would only be the next error.
    alike = [
        u for u in uses if u.receiver == first.receiver and not module.variables.at(name, u.byte)
    ]
    best = sorted(options.items(), key=lambda option: (-option[1], option[0]))[:6]
    for other, weight in shares(0.6, dict(best)):
        edits = (Edit(file, use.byte, use.byte + size, other) for use in alike or here)
        yield Mutation(tuple(edits), f"Change `{name}` to `{other}`", weight)
