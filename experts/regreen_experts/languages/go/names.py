"""Which files make up a package in Go, and where in a list of imports a new one goes."""

import os
import posixpath
import re
from contextlib import suppress
from functools import lru_cache

from tree_sitter import Node

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import text_of
from regreen_experts.symbols.name_rules import NameRules, nearest_manifest

_NAME = re.compile(r'(?m)^module\s+"?([^\s"]+)')
_FOLDER = re.compile(r"""(?m)^(?:.*=>|\s*use\b\s*\(?)?\s*["`]?(\.[^\s"`)]*|[\w/-]+(?=\s*$))""")


def folder_of(sources: Sources, importer: str, package: str) -> str | None:
    """In the importer's own module, or in one that a `replace` or the `go.work` leads to."""
    top, manifest = nearest_manifest(sources, importer, "go.mod")
    tops = [top]
    for start, text in ((top, manifest), nearest_manifest(sources, importer, "go.work")):
        tops += (posixpath.normpath(f"{start}/{path}") for path in _paths_in(text))
    modules = {module_in(sources, own): own for own in reversed(tops)}
    fitting = (name for name in modules if name and f"{package}/".startswith(f"{name}/"))
    name = max(fitting, key=len, default=None)
    return posixpath.normpath(modules[name] + package.removeprefix(name)) if name else None


def module_in(sources: Sources, folder: str) -> str:
    with suppress(RegreenError):
        if found := _NAME.search(sources.read(posixpath.normpath(f"{folder}/go.mod"))):
            return found[1]
    return ""


@lru_cache(maxsize=256)
def _paths_in(text: str) -> list[str]:
    return _FOLDER.findall(re.sub(r"//.*", "", text))


def _package(sources: Sources, importer: str, module: str) -> list[str]:
    folder = folder_of(sources, importer, module)
    return _go_files(sources, folder) if folder else []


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
