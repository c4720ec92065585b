"""The import that gives a file a name which it lacks."""

import posixpath
import re

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.placing import import_edit


def from_library(module: Module, name: str) -> list[Edit]:
    """Nothing if it is there already, or is no well-known name."""
    if any(one.bound == name for one in module.outline.imports):
        return []
    for path, names in module.dialect.libraries.items():
        if name in names.split():
            statement = f'import "{path}"' if module.family == "go" else f"import {path}.{name};"
            return [import_edit(module.file, module.text, statement)]
    return []


def from_project(module: Module, symbol: Symbol) -> list[Edit]:
    name, statement = symbol.short_name, ""
    if module.family == "java":
        text = module.project.index.sources.read(symbol.file)
        package = re.search(r"(?m)^package\s+([\w.]+)", text)
        statement = f"import {package[1]}.{symbol.name};" if package else ""
    elif module.family == "javascript":
        path = posixpath.relpath(symbol.file, posixpath.dirname(module.file) or ".")
        path = path if path.startswith("../") else f"./{path}"
        own = [one.module for one in module.outline.imports if one.module.startswith(".")]
        if own and not own[0].endswith("js"):
            path = posixpath.splitext(path)[0]
        elif own:
            path = re.sub(r"\.ts$", ".js", path)
        is_common = re.search(r"\brequire\(|\bmodule\.exports\b", module.text)
        form = 'const { %s } = require("%s")' if is_common else 'import { %s } from "%s"'
        statement = module.quoted(form) % (name, path) + module.semicolon
    return [import_edit(module.file, module.text, statement)] if statement else []
