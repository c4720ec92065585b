"""Compares a fix with the maintainers', whatever its layout, comments and annotations."""

import ast
import difflib
import subprocess
from functools import lru_cache


class Bare(ast.NodeTransformer):
    """Drops annotations and docstrings."""

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        if node.value is None:
            return None
        return ast.Assign([node.target], self.visit(node.value), lineno=node.lineno)

    def visit_Constant(self, node):
        return ast.Constant(node.value)

    def visit_Expr(self, node):
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    visit_AsyncFunctionDef = visit_FunctionDef


def normalised_diff(before, after):
    """What differs between two folders' Python files, one statement a line."""
    files = {
        path.relative_to(top).as_posix() for top in (before, after) for path in top.rglob("*.py")
    }
    lines = []
    for file in sorted(files):
        old, new = (
            path.read_bytes() if path.exists() else b"" for path in (before / file, after / file)
        )
        if old != new:
            lines += _differences(file, old, new)
    return "\n".join(lines)


def normalised_patch(patch):
    changes = sorted(patch.changes, key=lambda change: change.file)
    return "\n".join(line for c in changes for line in _differences(c.file, c.before, c.after))


def _differences(file, old, new):
    return list(difflib.unified_diff(_bare(old), _bare(new), file, file, n=1, lineterm=""))[1:]


@lru_cache(maxsize=4)
def _bare(code):
    return ast.unparse(Bare().visit(ast.parse(code))).splitlines()


def compare(case, diff, scratch):
    """A diff in normal form, and whether it is the maintainers' fix. `scratch` is a new folder."""
    patched = case.copy(scratch)
    subprocess.run(["git", "init", "--quiet"], cwd=patched, check=True)
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=diff.encode(), cwd=patched, check=True
    )
    normalised = normalised_diff(case.folder(), patched)
    return normalised, normalised == normalised_diff(case.folder(), case.folder(fixed=True))
