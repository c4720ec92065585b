"""What import-linter can't see of the line between the front doors and the engine."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import regreen
from regreen import api
from regreen.api import exports

MACHINERY = {"index", "sources", "catalog", "registry", "store", "wheel", "gate", "runner"}


def test_no_door_reaches_the_engine_through_an_attribute():
    top = Path(regreen.__file__).parent
    reached = [
        f"{file.relative_to(top)}: {name}"
        for door in ("cli", "lsp", "mcp", "web")
        for file in (top / door).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        if (name := ast.unparse(node)).endswith(("workspace.snapshot", "notes.memory"))
        or node.attr in MACHINERY
    ]
    assert not reached


def test_every_export_loads_by_its_name():
    names = [name for name in vars(exports) if not name.startswith("__")]
    assert names and all(getattr(api, name) is getattr(exports, name) for name in names)


@pytest.mark.parametrize("module", ["regreen.cli.app", "regreen.lsp.stdio"])
def test_a_door_starts_without_the_engine(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split()
    assert not {"regreen_memory", "msgspec", "tree_sitter"} & set(loaded)
