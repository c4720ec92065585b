"""Where a name in a test gets its value: declarations, loops, `each` tables and callers."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Binding, Path
from regreen_experts.languages.shared.expectations.origins import Origins
from regreen_experts.symbols import is_test_code
from regreen_experts.symbols.name_rules import files_of

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "function")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
Found = Iterator[tuple[Binding, str]]


def _paths(pattern: Code, path: Path) -> Iterator[tuple[str, Path]]:
    if pattern.type in _NAMES:
        yield pattern.text, path
    elif pattern.type in ("array_pattern", "formal_parameters"):
        at = 0
        for part in pattern.children:
            at += part.type == ","
            yield from _paths(part, (*path, at)) if part.named else ()
    elif pattern.type == "object_pattern":
        for part in pattern.parts:
            key = part["key"] or part["left"] or part
            yield from _paths(part["value"] or key, (*path, key.text.strip("\"'")))
    elif inner := pattern["pattern"] or pattern["left"]:
        yield from _paths(inner, path)


def _declared(scope: Code) -> dict[str, Path]:
    """The names that a function or a loop binds. A function's paths start at its arguments."""
    if scope.type in FUNCTIONS:
        return dict([*_paths(scope["parameters"], ()), *_paths(scope["parameter"], (0,))])
    return dict(_paths(scope["left"], ())) if scope.type == "for_in_statement" else {}


def _declarators(block: Code) -> Iterator[Code]:
    for statement in block.parts if block.type in ("statement_block", "program") else ():
        own = statement["declaration"] or statement
        yield from (part for part in own.parts if part.type == "variable_declarator")


def names_around(code: Code) -> list[str]:
    """Those that can tell one row of a table from another."""
    names: list[str] = []
    for scope in code.ancestors():
        names += _declared(scope)
        for declarator in _declarators(scope) if scope.type != "program" else ():
            names += dict(_paths(declarator["name"], ())) if declarator["name"].parts else ()
    return list(dict.fromkeys(names))


def bindings_of(own: Assertions, code: Code) -> Found:
    if code.type not in ("identifier", "shorthand_property_identifier"):
        return
    name = code.text
    for scope in code.ancestors():
        if name in (paths := _declared(scope)):
            if scope.type in FUNCTIONS:
                yield from _of_parameter(own, scope, paths, name)
            else:
                yield from _of_loop(scope["right"], paths, name)
            return
        if found := list(_assigned(scope, name)):
            yield from (each for each in found if each[0].source)
            return
    file = own.file_of(code)
    for one in (one for one in own.index.outline(file).imports if one.bound == name):
        for other in filter(is_test_code, files_of(own.index.sources, file, one.module)):
            yield from (each for each in _assigned(own.root(other), one.name) if each[0].source)


def _assigned(block: Code, name: str) -> Found:
    for declarator in _declarators(block):
        if name in (paths := dict(_paths(declarator["name"], ()))):
            is_fixed = declarator.parent.text.startswith("const")
            for later in reversed([] if is_fixed else block.find("assignment_expression")):
                if later["left"].text == name:
                    yield Binding(later["right"], {name: ()}), name
            yield Binding(declarator["value"], paths), name


def _within_first(paths: dict[str, Path], at: int = 0) -> dict[str, Path]:
    return {name: path[1:] for name, path in paths.items() if path[:1] == (at,)}


def _of_loop(table: Code, paths: dict[str, Path], name: str) -> Found:
    if table["function"].text == "Object.entries":
        table, paths = table["arguments"].first, _within_first(paths, 1)
    if name in paths:
        yield Binding(table, paths, is_table=True), name


def _of_parameter(own: Assertions, function: Code, paths: dict[str, Path], name: str) -> Found:
    caller = function.parent.parent["function"] if function.parent.type == "arguments" else None
    if caller and caller["property"].text in ("forEach", "map"):
        yield from _of_loop(caller["object"], _within_first(paths), name)
    elif caller and (how := caller["function"]["property"].text) in ("each", "for"):
        table = caller["arguments"]
        if table.type == "template_string":
            yield from _of_template(table, _within_first(paths), name)
            return
        rows = Origins(own).at(table.first, (None,))
        is_spread = how == "each" and all(row.code.type == "array" for row in rows)
        yield from _of_loop(table.first, paths if is_spread else _within_first(paths), name)
    elif word := (function["name"] or function.parent["name"]).text:
        for file in dict.fromkeys([own.file_of(function), *own.running]):
            for call in own.root(file).find("call_expression"):
                if call["function"].text == word and not function.holds(call):
                    yield Binding(call["arguments"], paths, is_call=True), name


def _of_template(table: Code, paths: dict[str, Path], name: str) -> Found:
    """A table in a template has a line of headings, and then a blank for each cell."""
    headings = re.findall(r"[\w$]+", table.text.partition("${")[0])
    cells = [part.first for part in table.parts if part.type == "template_substitution"]
    column = {own: path[0] for own, path in paths.items() if path and path[0] in headings}
    for start in range(0, len(cells) - len(headings) + 1, len(headings)) if name in column else ():
        row = {own: cells[start + headings.index(str(key))] for own, key in column.items()}
        yield Binding(row[name], {name: paths[name][1:]}, beside=row), name
