"""The imports and helpers that a fix needs, and the imports that Go will no longer accept."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import split_lines
from regreen_experts.languages.shared.edits.importing import from_library
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.strategies.model.braces.layout import placed
from regreen_experts.strategies.model.passage import Span
from regreen_experts.strategies.model.syntax import Piece, indent_of, rows_of
from regreen_experts.symbols import Import
from regreen_experts.symbols.outline import outline_of, references_in
from regreen_experts.symbols.placing import import_edit

_ABOVE = re.compile(r"\s*(//(?!!)|/\*|\*[ /]|\*\s*$|#\[|@)")


def add_imports(module: Module, after: str, offered: Sequence[str]) -> Iterator[tuple[Span, str]]:
    """`after` is the file with its new code, and `offered` the imports in the reply."""
    outline = outline_of(module.language, module.file, after)
    bound = {*(one.bound for one in outline.imports), *(s.name for s in outline.symbols)}
    uses = references_in(module.language, after)
    used, edits = {use.name for use in uses if not use.receiver}, list[Edit]()
    used |= {use.receiver for use in uses}
    for statement in offered:
        own = outline_of(module.language, module.file, statement).imports
        wanted = [one for one in own if one.bound not in bound and _is_used(module, one, used)]
        bound.update(one.bound for one in wanted)
        for text in _statements(module, statement.strip(), own, wanted):
            edits.append(import_edit(module.file, module.text, text))
    known = {use.name for use in module.project.index.references(module.file)}
    held = {use.receiver for use in uses} if module.family == "go" else used
    for name in sorted(held - bound - known):
        edits += from_library(module, name)
    for edit in sorted(edits):
        row = len(split_lines(module.data[: edit.start].decode()))
        yield Span(module.file, row, row), edit.text
    if module.family == "go":
        was = {use.receiver for use in module.project.index.references(module.file)}
        for one in module.outline.imports:
            if one.bound in was - held:
                yield Span(module.file, one.line - 1, one.line), ""


def _is_used(module: Module, one: Import, used: set[str]) -> bool:
    """A trait is used without being named."""
    is_trait = module.family == "rust" and one.module.startswith("std") and one.name[:1].isupper()
    return one.bound in used or is_trait or (module.family == "java" and one.name == "*")


def _statements(
    module: Module, statement: str, own: Sequence[Import], wanted: Sequence[Import]
) -> list[str]:
    """The statement as it is, unless that would import a name twice or for nothing."""
    if module.family == "go":
        names = ("" if one.module.endswith(one.alias) else f"{one.alias} " for one in wanted)
        return [f'import {name}"{one.module}"' for name, one in zip(names, wanted, strict=True)]
    if not wanted or len(wanted) == len(own):
        return [statement.replace("\n", module.line_end)] if wanted else []
    is_common = "require(" in statement
    joint = ": " if is_common else " as "
    names = (joint.join(filter(None, (one.name, one.alias))) for one in wanted)
    if module.family == "rust":
        return [f"use {one.module}::{name};" for name, one in zip(names, wanted, strict=True)]
    form = 'const { %s } = require("%s")' if is_common else 'import { %s } from "%s"'
    return [module.quoted(form) % (", ".join(names), wanted[0].module) + module.semicolon]


def add_definition(module: Module, user: Span, piece: Piece) -> tuple[Span, str]:
    """A function goes just after the code that uses it, and anything else just before."""
    lines, start, end = split_lines(module.text), user.start, user.end
    home = module.outline.at(user.start + 1)
    start, end = (home.line - 1, home.end_line) if home and home.kind != "class" else (start, end)
    is_method = module.family == "rust" and re.search(r"\b[sS]elf\b", piece.code)
    if home and home.owner and not (piece.is_member or piece.owner or is_method):
        spans = map(rows_of, module.variables.root.named_children)
        start, end = next((own for own in spans if own[0] <= start < own[1]), (start, end))
    code = placed(module.language, piece.code, indent_of(lines[start]), module.step)
    if piece.is_function:
        code = "\n" * (1 if lines[end - 1].endswith("\n") else 2) + code
        return Span(user.file, end, end), code.replace("\n", module.line_end)
    while start and _ABOVE.match(lines[start - 1]):
        start -= 1
    return Span(user.file, start, start), f"{code}\n".replace("\n", module.line_end)
