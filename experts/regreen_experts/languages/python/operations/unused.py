"""What the change brought in, and nothing uses yet: a variable, a field or a definition."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from tree_sitter import Node

from regreen_experts.evidence.operation import Guess, Operation
from regreen_experts.languages.python.operations import placing
from regreen_experts.languages.python.operations.calls import decorators
from regreen_experts.languages.python.operations.functions import Function, functions
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.operations.codebase import field_of, statement_of
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts

_MOST_GUESSES, _MOST_NAMES = 10, 12


def unused_names(difference: Difference) -> Iterator[Operation]:
    for file in filter(difference.new.index.is_source, difference.files):
        known = functions(difference, file)
        found = (*_variables(difference, known), *_imports(difference, file))
        yield from found[:_MOST_NAMES]
    added = {(each.file, each.title): each for each in reversed(difference.added)}.values()
    for each in (own for own in added if own.kind == "class"):
        did = f"moved members to `{each.name}`, from which a class that had them does not derive"
        yield Operation(
            did,
            "",
            (),
            (),
            guesses=(*placing.as_base(difference, each.file, each),),
            is_breaking=False,
        )
    new = (each for each in added if _is_idle(difference, each))
    for each in islice(new, _MOST_NAMES):
        guesses = placing.for_definition(difference, each.file, each)
        yield _unused(difference, each.file, each.name_node, each.owner, guesses)


def _unused(
    difference: Difference, file: str, name: Node, owner: str, guesses: Iterable[Guess]
) -> Operation:
    where = f"`{owner}`" if owner else file
    best = sorted(dict.fromkeys(guesses), key=lambda guess: not guess.is_shown)
    return Operation(
        f"added `{text_of(name)}` to {where}, and nothing uses it yet",
        "",
        (),
        (difference.new.leftover(file, name),),
        guesses=tuple(best[:_MOST_GUESSES]),
        is_breaking=False,
        is_loose_end=True,
    )


def _variables(difference: Difference, known: list[Function]) -> Iterator[Operation]:
    for function in known:
        file = function.definition.file
        if function.old is None or not difference.is_written(file, function.definition.node):
            continue
        for name, (binder, *_) in function.names.items():
            if name not in function.old_names and _is_waiting(difference, function, binder):
                guesses = placing.for_variable(difference, function, binder)
                yield _unused(difference, file, binder, function.title, guesses)


def _is_waiting(difference: Difference, function: Function, binder: Node) -> bool:
    name, parent = text_of(binder), binder.parent or binder
    if name.startswith("_") or name in ("self", "cls") or "locals()" in function.text:
        return False
    if "parameter" in parent.type:
        if _keeps_to_a_form(difference, function, binder):
            return False
    # What is unpacked or looped over must have a name, and a decorator may register a function.
    elif parent.type not in ("assignment", "function_definition") or decorators(parent):
        return False
    # To fill a list with `append` is not yet to use it.
    fills = re.compile(rf"{name}(\.(append|extend|add|update)\(|\[[^=]*\] = )")
    is_own = text_of(parts(parent)[-1]) in ("[]", "{}", "set()")
    return all(is_own and fills.match(text_of(statement_of(n))) for n in function.reads(name))


def _keeps_to_a_form(difference: Difference, function: Function, parameter: Node) -> bool:
    """Whether it may take a parameter only because a base class or a caller of callbacks does."""
    code, own = difference.new, function.definition
    if around(parameter, ("function_definition", "lambda")) != own.node:
        return True
    if own.name == "__init__":
        return False
    mentions = [(f, n) for f in code.files_with(own.name) for n in code.mentions(f, own.name)]
    return (
        own.name.startswith("__")
        or bool(decorators(own.node))
        or not all(
            node == own.name_node or code.import_around(node) or code.call_at(file, node, own)
            for file, node in mentions
        )
    )


def _imports(difference: Difference, file: str) -> Iterator[Operation]:
    """Of what the project defines. A package's first file offers its imports to others."""
    code, changed = difference.new, difference.files[file]
    had = {one.bound for one in difference.old.index.outline(changed.old_file).imports}
    for one in code.index.outline(file).imports if not file.endswith("__init__.py") else ():
        if one.bound in had or one.name in ("", "*") or one.alias:
            continue
        found = [node for _, node in code.occurrences(file, one.bound)]
        homes = (code.at_top(home, one.name) for home in code.module_files(file, one))
        target = next(filter(None, homes), None)
        if target and len(found) == 1 and around(found[0], IMPORTS):
            guesses = placing.for_definition(difference, file, target)
            yield _unused(difference, file, found[0], "", guesses)


def _is_idle(difference: Difference, new: Definition) -> bool:
    """A public member or function may be there for the project's users."""
    code, name = difference.new, new.name
    is_private = name.startswith("_") or (new.kind == "class" and "Mixin" in name)
    is_own = is_private or (new.kind == "constant" and name.isupper())
    is_stored = new.kind == "field" and field_of(new.name_node) == "attribute"
    if name.endswith("__") or decorators(new.node) or not (is_own or is_stored):
        return False
    is_new_file = not difference.old.index.sources.exists(difference.files[new.file].old_file)
    if is_new_file or not code.index.is_source(new.file, new.node.start_point[0] + 1):
        return False
    defining = [each.name_node for each in code.definitions(new.file) if each.title == new.title]
    return all(
        node.is_extra or node in defining or (is_stored and _is_no_read(node))
        for file in code.files_with(name)
        for _, node in code.occurrences(file, name)
    )


def _is_no_read(node: Node) -> bool:
    """For a field's name: a parameter that is named like it, a store, or documentation."""
    if field_of(node) == "attribute" and node.parent:
        return field_of(node.parent) == "left" and statement_of(node).type != "if_statement"
    return node.type == "identifier" or " " in text_of(node)
