"""Where a new import goes, in the languages with braces."""

import re

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.symbols.languages import language_for, parse
from regreen_experts.symbols.outline import text_of

IMPORTS = ("import_statement", "import_declaration", "use_declaration")
_HEADS = re.compile(r"""package\b|#!|//!|/\*!|["']use \w+["']""")


def is_import(node: Node) -> bool:
    is_required = re.fullmatch(r"(const|let|var) [^=]+= require\(.*", text_of(node))
    return node.type in IMPORTS or is_required is not None


def import_edit(file: str, text: str, statement: str) -> Edit:
    """Whole lines are inserted: after the file's imports, or in order within Go's list of them."""
    language, data, end = language_for(file), text.encode(), line_end(text)
    root = parse(language, text).root_node

    def below(node: Node, lines: str) -> Edit:
        at = data.find(b"\n", node.end_byte - 1) + 1
        return (
            Edit(file, at, at, lines + end) if at else Edit(file, len(data), len(data), end + lines)
        )

    imports = [node for node in root.named_children if is_import(node)]
    lists = [own for node in imports for own in node.children if own.type == "import_spec_list"]
    if lists and lists[0].end_point[0] > lists[0].start_point[0]:
        spec, last = statement.removeprefix("import "), lists[0].children[0]
        for own in lists[0].named_children:
            is_apart = own.start_point[0] > last.end_point[0] + 1
            if is_apart or text_of(own) > spec:
                break
            last = own
        return below(last, f"\t{spec}")
    if imports:
        return below(imports[-1], statement)
    if heads := [node for node in root.named_children if _HEADS.match(text_of(node))]:
        return below(heads[-1], end + statement)
    first = root.named_children[0].start_byte if root.named_children else 0
    at = data.rfind(b"\n", 0, first) + 1
    return Edit(file, at, at, statement + end * 2)
