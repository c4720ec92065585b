"""Finds a place for the imports that new code needs, and leaves out those it doesn't."""

import re
import sys
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.languages.python.replies import syntax
from regreen_experts.languages.python.syntax import IMPORTS, PYTHON, import_statement
from regreen_experts.languages.shared.replies.lines import rows_of, statements
from regreen_experts.languages.shared.replies.passage import Replacement, Span
from regreen_experts.symbols import Import, SymbolIndex, text_of
from regreen_experts.symbols.outline import outline_of


def add_imports(
    index: SymbolIndex, file: str, written: str, offered: Sequence[str]
) -> Iterator[Replacement]:
    """`written` is the file's new code, and `offered` the import statements in the reply."""
    text, outline = index.sources.read(file), index.outline(file)
    present = [one for one in outline.imports if outline.at(one.line) is None]
    bound = {*(one.bound for one in present), *(symbol.name for symbol in outline.symbols)}
    used = syntax.names_in(written)
    wanted = list(outline_of(PYTHON, file, "\n".join(offered)).imports)
    # Small models use a standard module and forget to import it.
    local = {one.bound for one in outline_of(PYTHON, file, written).imports}
    for name in sorted(used & sys.stdlib_module_names - local - syntax.names_in(text)):
        uses = re.findall(rf"(?<![\w.]){name}\b(.?)", written)
        if uses and set(uses) == {"."}:
            wanted.append(Import(name, "", "", 0))
    for one in sorted(wanted, key=lambda one: _order(import_statement(one))):
        is_submodule = "." in one.module and not (one.name or one.alias)
        missing = is_submodule and all(other.module != one.module for other in present)
        if one.bound in used - local and (missing or one.bound not in bound):
            bound.add(one.bound)
            present.append(one)
            row, before, after = import_place(text, one)
            code = f"{before}{import_statement(one)}\n{after}"
            yield Span(file, row, row), code.replace("\n", line_end(text))


def _order(statement: str) -> tuple[bool, bool, bool, bool, str]:
    """As isort would have it, roughly."""
    word, module = statement.split()[:2]
    top = module.partition(".")[0]
    return top != "__future__", top not in sys.stdlib_module_names, not top, word == "from", module


def import_place(text: str, one: Import) -> tuple[int, str, str]:
    """The row for a new import, and the blank lines that go before and after it."""
    root, lines = syntax.tree(text), split_lines(text)
    docstring = syntax.docstring_of(root)
    nodes = statements(root)[docstring is not None :]
    leading: list[Node] = []
    for node in nodes:
        if node.type in IMPORTS:
            leading.append(node)
        elif leading or not syntax.name_of(node).startswith("__"):
            break
    if earlier := [
        node for node in leading if _order(text_of(node)) <= _order(import_statement(one))
    ]:
        return rows_of(earlier[-1])[1], "", ""
    if leading:
        return leading[0].start_point[0], "", ""
    if docstring is not None:
        return rows_of(docstring)[1], "\n", ""
    row = nodes[0].start_point[0] if nodes else 0
    return syntax.with_comments(lines, row), "", "\n\n"
