"""Puts a successor in the place of a library's old name, wherever that name means the same."""

import re
import sys
from collections.abc import Iterator, Sequence

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.results import Frame
from regreen_experts.languages.python.causes.imports import importing
from regreen_experts.languages.python.causes.origins import Origins
from regreen_experts.symbols import SymbolIndex, text_of

_NAIVE_TIMES = {"utcnow": "now", "utcfromtimestamp": "fromtimestamp"}
"""Their successors take a time zone, and give a time that can't be compared with the old ones."""


class _Use(Struct, frozen=True):
    file: str
    node: Node
    """An attribute, a keyword argument, or a name in a `from` import."""
    origin: str
    """What it is taken from or passed to. Empty if the code does not tell."""
    owner: str
    """The same as it is written."""


def renamed(index: SymbolIndex, places: Sequence[Frame], old: str, new: str) -> list[Edit]:
    """`old` is a bare name. `new` is one too, or the dotted path of a name in another module."""
    origins = Origins(index)
    files = [file for file in index.only("python").files if old in index.read(file)]
    uses = [use for file in files for use in _uses(origins, file, old)]
    seen = [use for use in uses if any(_is_at(index, use, place, old) for place in places)]
    alike = [use for use in uses if any(_is_like(use, other) for other in seen)]
    edits = (edit for use in alike for edit in _edits(index, origins, use, old, new))
    return list(dict.fromkeys(edits))


def _uses(origins: Origins, file: str, name: str) -> Iterator[_Use]:
    for node in origins.nodes(file):
        owner = None
        if node.type == "attribute" and _field(node, "attribute") == name:
            owner = node.child_by_field_name("object")
        elif node.type == "keyword_argument" and _field(node, "name") == name:
            call = node.parent.parent if node.parent else None
            owner = call.child_by_field_name("function") if call else None
        elif node.type == "import_from_statement":
            module = _field(node, "module_name")
            for item in node.children_by_field_name("name"):
                if (_field(item, "name") or text_of(item)) == name:
                    yield _Use(file, item, module, module)
        if owner:
            yield _Use(file, node, origins.of(file, owner), text_of(owner))


def _field(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return text_of(child) if child else ""


def _is_import(use: _Use) -> bool:
    return use.node.type in ("dotted_name", "aliased_import")


def _is_at(index: SymbolIndex, use: _Use, place: Frame, old: str) -> bool:
    if use.file != place.file:
        return False
    if _is_import(use):
        bound = _field(use.node, "alias") or old
        if any(r.line == place.line and r.name == bound for r in index.references(use.file)):
            return True
    whole = use.node if use.node.type == "attribute" else use.node.parent or use.node
    return whole.start_point[0] < place.line <= whole.end_point[0] + 1


def _is_like(use: _Use, seen: _Use) -> bool:
    if (use.node.type == "keyword_argument") != (seen.node.type == "keyword_argument"):
        return False
    if not (use.origin and seen.origin):
        return (use.file, use.owner, use.origin) == (seen.file, seen.owner, seen.origin)
    # A module of the standard library retires a name everywhere at once.
    top, other = (re.split(r"[.(]", each.origin)[0] for each in (use, seen))
    is_standard = top == other and top in sys.stdlib_module_names
    is_inside = use.origin.startswith(f"{seen.origin}.")
    return use.origin == seen.origin or (is_standard and not is_inside)


def _edits(index: SymbolIndex, origins: Origins, use: _Use, old: str, new: str) -> Iterator[Edit]:
    module, _, name = new.rpartition(".")
    # A message may spell the owner as an alias or a class, as in `np.float64`.
    tops = {*sys.stdlib_module_names, use.origin.partition(".")[0]}
    is_module = module.islower() and module.partition(".")[0] in tops
    is_moved = is_module and bool(use.origin) and "(" not in use.origin
    is_moved = is_moved and not f".{use.origin}".endswith(f".{module}")
    if use.node.type == "keyword_argument":
        yield _replacing(use.file, use.node.named_children[0], name)
    elif _is_import(use):
        yield from _import_edits(index, origins, use, old, module if is_moved else "", name)
    elif old in _NAIVE_TIMES and use.origin == "datetime.datetime":
        yield from _aware_time(index, use, _NAIVE_TIMES[old])
    elif is_moved:
        yield _replacing(use.file, use.node, new)
        yield from _module_import(index, origins, use, old, module)
    else:
        yield _replacing(use.file, use.node.named_children[-1], name)


def _module_import(
    index: SymbolIndex, origins: Origins, use: _Use, old: str, module: str
) -> list[Edit]:
    """Imports the successor's module: in the place of the old one, if nothing else needs that."""
    added = importing(index, use.file, f"{module}.{old}", f"import {module}")
    nodes = origins.nodes(use.file)
    uses = (
        n.parent
        for n in nodes
        if n.type == "identifier" and text_of(n) == use.owner and _is_variable(n)
    )
    is_needed = any(node and _field(node, "attribute") != old for node in uses)
    imports = (
        n for n in nodes if n.type == "import_statement" and text_of(n) == f"import {use.owner}"
    )
    if added and not is_needed and (statement := next(imports, None)):
        return [_replacing(use.file, statement, f"import {module}")]
    return added


def _import_edits(
    index: SymbolIndex, origins: Origins, use: _Use, old: str, module: str, name: str
) -> Iterator[Edit]:
    """`module` is empty if the name stays in its module."""
    file, item, statement = use.file, use.node, use.node.parent
    assert statement is not None
    alias, text = _field(item, "alias"), index.read(file)
    named = [n for n in origins.nodes(file) if n.type == "identifier" and _is_variable(n)]
    # The file may use the new name for something else, or export the old one by a string.
    is_taken = any(text_of(node) == name for node in named) or re.search(f"[\"']{old}[\"']", text)
    alias = alias or (old if is_taken and name != old else "")
    written = f"{name} as {alias}" if alias else name
    if not alias and name != old:
        yield from (_replacing(file, node, name) for node in named if text_of(node) == old)
    items = statement.children_by_field_name("name")
    if not module:
        yield _replacing(file, item, written)
    elif len(items) == 1:
        yield _replacing(file, statement, f"from {module} import {written}")
    else:
        at = items.index(item)
        start = items[at - 1].end_byte if at else item.start_byte
        yield Edit(file, start, item.end_byte if at else items[1].start_byte, "")
        lead = text.encode()[statement.start_byte - statement.start_point[1] : statement.start_byte]
        gap = "; " if lead.strip() else line_end(text) + lead.decode()
        at = statement.start_byte
        yield Edit(file, at, at, f"from {module} import {written}{gap}")


def _is_variable(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.type == "dotted_name":
        return False
    field = {"attribute": "attribute", "keyword_argument": "name"}.get(parent.type)
    return not field or parent.child_by_field_name(field) != node


def _aware_time(index: SymbolIndex, use: _Use, name: str) -> Iterator[Edit]:
    call = use.node.parent
    arguments = call.child_by_field_name("arguments") if call and call.type == "call" else None
    if arguments is None:
        return
    module = use.owner.rpartition(".")[0]
    zone = f"{module}.timezone.utc" if module else "timezone.utc"
    given = [text_of(own) for own in arguments.named_children if own.type != "comment"]
    start = use.node.named_children[-1].start_byte
    text = f"{name}({', '.join([*given, zone])}).replace(tzinfo=None)"
    yield Edit(use.file, start, arguments.end_byte, text)
    if not module:
        yield from importing(index, use.file, zone, "from datetime import timezone")


def _replacing(file: str, node: Node, text: str) -> Edit:
    return Edit(file, node.start_byte, node.end_byte, text)
