"""Where a new import goes."""

import re

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.symbols.languages import language_for, parse
from regreen_experts.symbols.name_rules import name_rules
from regreen_experts.symbols.outline import text_of

IMPORTS = ("import_statement", "import_declaration", "use_declaration")
_HEADS = re.compile(r"""package\b|#!|//!|/\*!|["']use \w+["']""")


def is_import(node: Node) -> bool:
    is_required = re.fullmatch(r"(const|let|var) [^=]+= require\(.*", text_of(node))
    return node.type in IMPORTS or is_required is not None


def import_edit(file: str, text: str, statement: str) -> Edit:
    """Whole lines are inserted: after the file's imports, or within a list of them."""
    language, data, end = language_for(file), text.encode(), line_end(text)
    root = parse(language, text).root_node

    def below(node: Node, lines: str) -> Edit:
        if at := data.find(b"\n", node.end_byte - 1) + 1:
            return Edit(file, at, at, lines + end)
        return Edit(file, len(data), len(data), end + lines)

    imports = [node for node in root.named_children if is_import(node)]
    if joined := name_rules(file).place_import(imports, statement):
        return below(*joined)
    if imports:
        return below(imports[-1], statement)
    if heads := [node for node in root.named_children if _HEADS.match(text_of(node))]:
        return below(heads[-1], end + statement)
    first = root.named_children[0].start_byte if root.named_children else 0
    at = data.rfind(b"\n", 0, first) + 1
    return Edit(file, at, at, statement + end * 2)
