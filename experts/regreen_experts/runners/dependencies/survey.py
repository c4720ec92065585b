"""Prints what a Python has installed. It runs in the project's interpreter, from 3.9 on.

It reads libraries as text and imports none, because only the tests may run their code.
"""

from __future__ import annotations

import ast
import json
import platform
import re
import sys
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

_MOST_FILES = 3000


def installed() -> dict[str, object]:
    versions: dict[str, str] = {}
    modules: dict[str, str] = {}
    for each in metadata.distributions():
        head = (each.read_text("METADATA") or each.read_text("PKG-INFO") or "")[:4000]
        name, version = (re.search(rf"(?m)^{key}: *(\S+)", head) for key in ("Name", "Version"))
        if name and version:
            versions.setdefault(name[1], version[1])
            tops = (each.read_text("top_level.txt") or "").split()
            tops = tops or re.findall(r"(?m)^(\w+)(?:/|\.py,)", each.read_text("RECORD") or "")
            modules.update(dict.fromkeys(tops, name[1]))
    markers = {
        "python_version": "{}.{}".format(*sys.version_info),
        "python_full_version": platform.python_version(),
        "sys_platform": sys.platform,
    }
    return {"versions": versions, "modules": modules, "markers": markers}


def _file_of(module: str) -> Path | None:
    folders, spec = None, None
    for part in module.split("."):
        if (spec := PathFinder.find_spec(part, folders)) is None:
            return None
        folders = list(spec.submodule_search_locations or ())
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


def _defined(file: Path, *, imported: bool) -> set[str]:
    try:
        nodes: list[ast.AST] = list(ast.parse(file.read_bytes()).body)
    except (OSError, SyntaxError, ValueError):
        return set()
    names = set()
    for node in nodes:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.ImportFrom) and imported:
            names.update(each.asname or each.name for each in node.names)
        else:
            nodes.extend(ast.iter_child_nodes(node))
    return names


def names_in(module: str) -> list[str]:
    if (file := _file_of(module)) is None:
        return []
    beside = file.parent.glob("*") if file.name == "__init__.py" else ()
    names = _defined(file, imported=True) | {path.stem for path in beside}
    return sorted(name for name in names if name.isidentifier() and name[0] != "_")


def homes_of(module: str, name: str) -> list[str]:
    top = _file_of(module.partition(".")[0])
    if top is None or top.name != "__init__.py":
        return []
    homes = []
    for file in sorted(top.parent.rglob("*.py"))[:_MOST_FILES]:
        parts = file.relative_to(top.parent.parent).with_suffix("").parts
        parts = parts[:-1] if parts[-1] == "__init__" else parts
        is_public = not any(part.startswith(("_", "test")) for part in parts[1:])
        if is_public and name.encode() in file.read_bytes():
            homes += [".".join(parts)] * (name in _defined(file, imported=file.stem == "__init__"))
    return sorted((home for home in homes if home != module), key=lambda home: home.count("."))


def answer(folders: list[str], question: str, *arguments: str) -> None:
    list(metadata.distributions())  # It imports more on first use.
    sys.path[:] = [*folders, *sys.path]
    print("\n" + json.dumps(globals()[question](*arguments)))
