"""Where a name in a test gets its value: assignments, loops, tables, fixtures and callers."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from regreen_experts.languages.python.expectations.sites import called_name, named, positional
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Binding, Path
from regreen_experts.languages.shared.expectations.origins import Origins
from regreen_experts.symbols import is_test_code

_FUNCTION, _CLASS = "function_definition", "class_definition"
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
Found = Iterator[tuple[Binding, str]]


def bindings_of(own: Assertions, code: Code) -> Found:
    if code.type == "attribute":
        yield from _of_attribute(own, code)
    if code.type != "identifier":
        return
    scopes = [
        s
        for s in code.ancestors()
        if s.type == "module" or s["body"].holds(code) or s.type == _CLASS
    ]
    for scope in (s for s in scopes if s.type in (_FUNCTION, _CLASS, "module")):
        found = list(_assigned(scope, code.text, code))
        if scope.type == _FUNCTION and code.text in _parameters(scope):
            yield from found
            yield from _of_parameter(own, scope, code.text)
            return
        if found:
            yield from found
            return
    yield from _imported(own, own.file_of(code), code.text)


def _statements(scope: Code) -> Iterator[Code]:
    """Those that bind names in the scope itself."""
    for part in scope.parts:
        if part.type in ("assignment", "for_statement"):
            yield part
        if part.type.endswith(("block", "_statement", "_clause", "assignment")):
            yield from _statements(part)


def _assigned(scope: Code, name: str, use: Code = NOTHING) -> Found:
    """The latest before the use comes first."""
    is_near = use and (use.inside(_FUNCTION) or scope) is scope
    for statement in reversed(list(_statements(scope))):
        paths, value = dict(_paths(statement["left"], ())), statement["right"]
        while value.type == "assignment":
            value = value["right"]
        if name not in paths or not value or (is_near and value.end > use.start):
            continue
        if statement.type == "assignment":
            yield Binding(value, paths), name
        elif not is_near or statement.holds(use):
            yield from _of_loop(value, paths, name)


def _of_loop(table: Code, paths: dict[str, Path], name: str) -> Found:
    function, given, step = called_name(table), positional(table), paths[name][:1]
    if function in ("items", "zip", "enumerate") and step and isinstance(at := step[0], int):
        tables = {"items": [NOTHING, table["function"].first], "enumerate": [NOTHING, *given]}
        inner = [*tables.get(function, given)[at:], NOTHING][0]
        paths = {own: path[1:] for own, path in paths.items() if path[:1] == step}
        table = inner
    if table:
        yield Binding(table, paths, is_table=True), name


def _paths(pattern: Code, path: Path) -> Iterator[tuple[str, Path]]:
    if pattern.type in _PATTERNS:
        for at, part in enumerate(pattern.parts):
            yield from _paths(part, (*path, at))
    else:
        yield pattern.text, path


def _parameters(function: Code) -> list[str]:
    parts = (part for part in function["parameters"].parts if not part.type.endswith("separator"))
    return [re.split(r"[:= ]", part.text)[0] for part in parts]


def _decorators(definition: Code) -> list[Code]:
    return [
        part.first
        for part in definition.parent.parts
        if part.type == "decorator" and definition.role == "definition"
    ]


def _of_parameter(own: Assertions, function: Code, name: str) -> Found:
    root = own.root(own.file_of(function))
    marks = [*_decorators(function), *_decorators(function.inside(_CLASS))]
    marks = [origin.code for mark in marks for origin in Origins(own).of(mark)]
    for binding, _ in _assigned(root, "pytestmark"):
        marks += binding.source.find("call")
    parameters = [each for each in _parameters(function) if each not in ("self", "cls")]
    for mark in marks:
        given = positional(mark)
        if called_name(mark) == "parametrize":
            names, table = [
                *given,
                *filter(None, (named(mark, n) for n in ("argnames", "argvalues"))),
                NOTHING,
                NOTHING,
            ][:2]
            words = re.findall(r"\w+", Origins(own).of(names)[0].code.text)
            is_bare = names.type == "string" and "," not in names.text
            if name in words and not named(mark, "indirect"):
                paths: dict[str, Path] = {w: () if is_bare else (at,) for at, w in enumerate(words)}
                yield Binding(table, paths, is_table=True), name
                return
        elif called_name(mark) == "expand" and given:
            yield (
                Binding(given[0], {w: (at,) for at, w in enumerate(parameters)}, is_table=True),
                name,
            )
            return
    is_test = function["name"].text.startswith("test")
    if is_test or _is_fixture(function):
        yield from _of_fixture(own, function, name)
    else:
        yield from _of_calls(own, function, parameters, name)


def _is_fixture(function: Code) -> bool:
    return any(re.search(r"\bfixture\b", mark.text) for mark in _decorators(function))


def _of_fixture(own: Assertions, user: Code, name: str) -> Found:
    file = own.file_of(user)
    above = ((folder / "conftest.py").as_posix() for folder in PurePosixPath(file).parents)
    for root in map(own.root, [file, *filter(own.index.sources.exists, above)]):
        for function in root.find(_FUNCTION):
            if function["name"].text == name and function is not user and _is_fixture(function):
                for end in function.find("return_statement", "yield"):
                    if end.inside(_FUNCTION) is function and end.first:
                        yield Binding(end.first, {name: ()}), name
                return


def _of_calls(own: Assertions, helper: Code, parameters: list[str], name: str) -> Found:
    word = helper["name"].text
    for file in dict.fromkeys([own.file_of(helper), *own.running]):
        for call in own.root(file).find("call") if word in own.index.read(file) else ():
            if called_name(call) == word and not helper.holds(call):
                count = len(positional(call))
                paths: dict[str, Path] = {
                    each: (at if at < count else each,)
                    for at, each in enumerate(parameters)
                    if at < count or named(call, each)
                }
                if name in paths:
                    yield Binding(call["arguments"], paths, is_call=True), name
    for parameter in helper["parameters"].parts:
        if parameter["name"].text == name:
            yield Binding(parameter["value"], {name: ()}), name


def _of_attribute(own: Assertions, code: Code) -> Found:
    holder, name, owner = code["object"].text, code["attribute"].text, code.inside(_CLASS)
    if code.text == "request.param":
        for mark in _decorators(code.inside(_FUNCTION)):
            if table := named(mark, "params"):
                yield Binding(table, {code.text: ()}, is_table=True), code.text
    elif holder in ("self", "cls") and owner:
        root = own.root(own.file_of(code))
        # A base class may hold the test, and its subclasses the values.
        for each in [owner, *(other for other in root.find(_CLASS) if other is not owner)]:
            for method in each.find(_FUNCTION):
                yield from _assigned(method, code.text)
            yield from _assigned(each, name)
    elif code["object"].type == "identifier":
        for each in own.root(own.file_of(code)).find(_CLASS):
            if each["name"].text == holder and not each["superclasses"]:
                yield from _assigned(each, name)


def _imported(own: Assertions, file: str, name: str) -> Found:
    sources = own.index.sources
    for one in own.index.outline(file).imports:
        module = find_module(sources, file, one.module) if one.name and one.bound == name else None
        if module and (other := module_file(sources, module)) and is_test_code(other):
            yield from _assigned(own.root(other), one.name)
