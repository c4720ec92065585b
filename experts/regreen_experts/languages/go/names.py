"""Which files make up a package in Go, and where in a list of imports a new one goes."""

import os
import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import text_of
from regreen_experts.symbols.name_rules import NameRules, nearest_manifest


def _package(sources: Sources, importer: str, module: str) -> Iterator[str]:
    top, manifest = nearest_manifest(sources, importer, "go.mod")
    own = re.search(r'(?m)^module\s+"?([^\s"]+)', manifest)
    if own and f"{module}/".startswith(f"{own[1]}/"):
        yield from _go_files(sources, posixpath.normpath(top + module.removeprefix(own[1])))


def _go_files(sources: Sources, folder: str) -> list[str]:
    try:
        names = os.listdir(sources.root / folder)
    except (OSError, ValueError):
        names = []
    unsaved = (
        file for file in sources.buffers if (posixpath.dirname(file) or ".") == (folder or ".")
    )
    paths = [*(posixpath.join(folder, name) for name in names), *unsaved]
    return sorted(path for path in paths if path.endswith(".go"))


def _place_import(imports: list[Node], statement: str) -> tuple[Node, str] | None:
    """In order, within the first group of a list that has several lines."""
    lists = [own for node in imports for own in node.children if own.type == "import_spec_list"]
    if not lists or lists[0].end_point[0] == lists[0].start_point[0]:
        return None
    spec, last = statement.removeprefix("import "), lists[0].children[0]
    for own in lists[0].named_children:
        if own.start_point[0] > last.end_point[0] + 1 or text_of(own) > spec:
            break
        last = own
    return last, f"\t{spec}"


NAMES = NameRules(
    _package,
    neighbours=lambda sources, file, name: _go_files(sources, posixpath.dirname(file)),
    place_import=_place_import,
)
