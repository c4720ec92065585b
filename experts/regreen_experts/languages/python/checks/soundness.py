"""Faults that show without running the code: bad syntax, and names that nothing binds."""

import ast
import warnings

from pyflakes.checker import Checker
from pyflakes.messages import UndefinedName

from regreen_experts.core.patch import Change
from regreen_experts.core.words import listed


def unsound(change: Change) -> str:
    try:
        known = _unbound_names(change.before or "")
    except SyntaxError:
        # The project's Python may be newer than ours.
        return ""
    try:
        names = sorted(_unbound_names(change.after) - known)
    except SyntaxError as error:
        return f"It leaves a syntax error in {change.file}: {error.msg}."
    return f"It uses {listed(names)}, which {change.file} does not define or import." * bool(names)


def _unbound_names(text: str) -> set[str]:
    """Raises SyntaxError. A name in a quoted annotation is never looked up, and does not count."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            compile(tree, "", "exec", dont_inherit=True)
            messages = Checker(tree, builtins=["__path__"]).messages
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from error
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return read & {each.message_args[0] for each in messages if isinstance(each, UndefinedName)}
