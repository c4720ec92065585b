"""A name that is not known: misspelt, or not imported."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits import importing
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.languages.shared.mutation import Mutation, shares
from regreen_experts.languages.shared.words import likeness
from regreen_experts.symbols.homes import files_of, neighbours

_UNKNOWN = re.compile(
    r"undefined: (?:\w+\.)?(\w+)|\.(\w+) undefined \(|unknown field (\w+)"
    r"|symbol: +(?:variable|method|class) (\w+)|package (\w+) does not exist"
    r"|(?:cannot find|no (?:method|field|variant|function))[\w ,]* `(\w+)`"
    r"|([\w$]+)\)? is not (?:defined|a function|a constructor)"
    r"|(?:Cannot find name|Property|export named|no exported member(?: named)?) '([\w$]+)'"
)
_MEANT = re.compile(r"(?i)(?:did you mean|but does have(?: field| method)?) ['`\"]?(\w+)")
_UNUSED_IMPORT = re.compile(r'"([^"]+)" imported (?:as \w+ )?and not used')
_MOST = 4


def unknown_names(message: str) -> list[str]:
    return list(dict.fromkeys(found[found.lastindex or 0] for found in _UNKNOWN.finditer(message)))


def mutations(module: Module, line: int, message: str) -> Iterator[Mutation]:
    for name in unknown_names(message)[:_MOST]:
        if edits := importing.from_library(module, name):
            yield Mutation(tuple(edits), f"Import `{name}`", 0.6)
            continue
        index = module.project.index.only(module.family)
        homes = [s for s in index.definitions(name) if not s.owner and s.file != module.file]
        homes = [s for s in homes if index.is_source(s.file, s.line)][:_MOST]
        for symbol in homes:
            if edits := importing.from_project(module, symbol):
                yield Mutation(
                    tuple(edits), f"Import `{name}` from {symbol.file}", 0.5 / len(homes)
                )
        yield from _respelt(module, line, name, _MEANT.findall(message))
    unused = set(_UNUSED_IMPORT.findall(message))
    specs = [c for c in module.root.find("import_spec") if c["path"].text[1:-1] in unused]
    if edits := [Edit(module.file, *module.line_span(spec), "") for spec in specs]:
        yield Mutation(tuple(sorted(set(edits))), f"Remove the import of {', '.join(unused)}", 0.05)


def _respelt(module: Module, line: int, name: str, meant: list[str]) -> Iterator[Mutation]:
    index, file = module.project.index, module.file
    uses = [use for use in index.references(file) if use.name == name]
    here = [use for use in uses if use.line == line] or uses
    if not here:
        return
    size, first = len(name.encode()), here[0]
    known = {
        use.name for use in index.references(file) if bool(use.receiver) == bool(first.receiver)
    }
    near = [
        own for one in module.outline.imports for own in files_of(index.sources, file, one.module)
    ]
    for other in [file, *neighbours(index.sources, file, name), *near][:60]:
        known.update(
            symbol.short_name for symbol in index.outline(other).symbols if not symbol.titles
        )
    if first.receiver:
        known.update(module.dialect.siblings.replace(",", " ").split(), ("length", "size", "len"))
        known.update(variable.name for variable in module.variables.all if variable.kind == "field")
    else:
        known -= {own for own in module.variables.named if not module.variables.at(own, first.byte)}
    options = {other: likeness(name, other) ** 4 for other in known} | dict.fromkeys(meant, 3.0)
    field = module.variables.field(name)
    if not first.receiver and module.family == "javascript":
        is_method = any(s.short_name == name and s.owner for s in module.outline.symbols)
        options[f"this.{name}"] = 3.0 * bool(field or is_method)
    options.pop(name, None)
    # The same slip elsewhere in the file would only be the next error.
    alike = [
        u for u in uses if u.receiver == first.receiver and not module.variables.at(name, u.byte)
    ]
    for other, weight in shares(
        0.6, dict(sorted(options.items(), key=lambda o: (-o[1], o[0]))[:6])
    ):
        edits = (Edit(file, use.byte, use.byte + size, other) for use in alike or here)
        yield Mutation(tuple(edits), f"Change `{name}` to `{other}`", weight)
