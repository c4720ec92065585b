"""Imports one name of `exports.py` without running that file, which would import them all."""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path

_MODULES = {
    alias.name: "." * statement.level + (statement.module or "")
    for statement in ast.parse(Path(__file__).with_name("exports.py").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}


@cache
def export(name: str) -> object:
    if not (module := _MODULES.get(name)):
        raise AttributeError(f"regreen.api does not export {name}.")
    return getattr(import_module(module, __package__), name)
