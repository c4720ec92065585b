"""The functions of a release that could be put back as in the release before, found by reading."""

import ast
import builtins
import copy
import difflib
import re
import zlib
from dataclasses import dataclass

from tests.benchmarks.bugs import checkout
from tests.benchmarks.bugs.diffs import Bare

MOST_LINES = 20
_NO_SOURCE = re.compile(
    r"(^|/)(\w*tests?|testing|docs?|examples?|bench\w*|scripts|tools|_?vendor)/"
    r"|(^|/)(test_?\w*|\w+_tests?|conftest|setup|noxfile|versioneer|_version)\.py$"
)


@dataclass(frozen=True)
class Revert:
    file: str
    symbol: str
    changed_lines: int


def _statements(function):
    bare = Bare().visit(copy.deepcopy(function))
    return ast.unparse(ast.Module(bare.body, [])).splitlines()


def _signature(function):
    arguments = ast.dump(Bare().visit(copy.deepcopy(function.args)))
    return type(function), arguments, [ast.dump(d) for d in function.decorator_list]


def _bound(tree):
    """The names that a piece of code gives a meaning to."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).split(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(getattr(node, "name", None), str):
            names.add(node.name)
    return names


def _used(function):
    nodes = list(ast.walk(Bare().visit(copy.deepcopy(function))))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names, {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def _is_sampled(name, changed_lines):
    """Thins out the longer changes, most of which are features. It depends on the name alone."""
    share = 1 if changed_lines <= 3 else 0.7 if changed_lines <= 6 else 0.15
    return zlib.crc32(name.encode()) % 100 < share * 100


def is_source(file):
    return file.endswith(".py") and not _NO_SOURCE.search(file)


def _changed_modules(new, old):
    for file, data in sorted(new.items()):
        if is_source(file) and old.get(file, data) != data:
            try:
                yield file, ast.parse(data), ast.parse(old[file])
            except SyntaxError:
                continue


def _by_name(tree):
    found = list(checkout.functions(tree))
    names = [name for name, _ in found]
    return {name: function for name, function in found if names.count(name) == 1}


def find_reverts(new, old):
    """Small changes to a body, where the old body needs nothing that the release took away."""
    modules = list(_changed_modules(new, old))
    pairs = [(file, tree, _by_name(tree), _by_name(before)) for file, tree, before in modules]
    gone = {name for *_, before in modules for name in _bound(before)}
    gone -= {name for _, tree, _ in modules for name in _bound(tree)}
    # A caller that only follows its callee's new parameters had no bug.
    gone |= {
        function.name
        for _, _, now, before in pairs
        for symbol, function in now.items()
        if symbol in before
        and not function.name.startswith("__")
        and len(function.args.args) - len(function.args.defaults)
        != len(before[symbol].args.args) - len(before[symbol].args.defaults)
    }
    for file, tree, now, before in pairs:
        known = _bound(tree) | set(dir(builtins))
        for symbol, function in now.items():
            earlier = before.get(symbol)
            if earlier is None or ast.dump(earlier) == ast.dump(function):
                continue
            if function.body[0].lineno == function.lineno or not _statements(earlier):
                continue
            if _signature(earlier) != _signature(function):
                continue
            names, attributes = _used(earlier)
            if names - known - _bound(earlier) or (names | attributes) & (gone - _bound(earlier)):
                continue
            a, b = _statements(earlier), _statements(function)
            matcher = difflib.SequenceMatcher(None, a, b, autojunk=False)
            changes = [op[1:] for op in matcher.get_opcodes() if op[0] != "equal"]
            count = sum(max(i2 - i1, j2 - j1) for i1, i2, j1, j2 in changes)
            if 0 < count <= MOST_LINES and _is_sampled(f"{file}:{symbol}", count):
                yield Revert(file, symbol, count)
