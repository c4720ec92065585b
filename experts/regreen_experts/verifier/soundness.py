"""Faults in new code that show without running it, which matters where no test would."""

import ast
import builtins
import warnings
from pathlib import PurePosixPath

from tree_sitter_language_pack import get_parser

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.words import listed
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.languages import GRAMMARS

_ALWAYS_BOUND = {*dir(builtins), "__file__", "__path__", "__class__"}


def malformed(index: SymbolIndex, patch: Patch) -> str:
    """Why the patch is not worth a test run, or an empty string."""
    if not patch.changes:
        return "It changes nothing."
    patched = SymbolIndex(patch.laid_over(index.sources))
    for file in (change.file for change in patch.changes):
        # The grammar can be behind the language, so an error that was there is no proof.
        if patched.outline(file).has_errors and not index.outline(file).has_errors:
            return f"It leaves a syntax error in {file}."
        try:
            patched.sources.data(file)
        except RegreenError as error:
            return str(error)
    return ""


def unsound(change: Change) -> str:
    """What is wrong after the change and was not before, if anything."""
    suffix = PurePosixPath(change.file).suffix.lower()
    if suffix != ".py":
        parser = get_parser(GRAMMARS[suffix])
        was, now = (parser.parse(t.encode()).root_node for t in (change.before or "", change.after))
        is_new = now.has_error and not (change.before and was.has_error)
        return f"It leaves a syntax error in {change.file}." if is_new else ""
    try:
        known = unbound_names(change.before or "")
    except SyntaxError:
        # The project's Python may be newer than ours.
        return ""
    try:
        names = sorted(unbound_names(change.after) - known)
    except SyntaxError as error:
        return f"It leaves a syntax error in {change.file}: {error.msg}."
    return f"It uses {listed(names)}, which {change.file} does not define or import." * bool(names)


def unbound_names(text: str) -> set[str]:
    """The names that are read, and bound in no scope at all. Raises SyntaxError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            compile(tree, "", "exec", dont_inherit=True)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from error
    read, bound = set[str](), set(_ALWAYS_BOUND)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        else:
            bound.update(str(getattr(node, field, "")) for field in ("name", "rest"))
    return set() if "*" in bound else read - bound
