"""An `except` or `isinstance` that misses a type, or an exception that nothing catches."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.conversions import module_of
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares

_COMPANIONS = {
    "list": ("tuple", "set"),
    "tuple": ("list",),
    "set": ("frozenset",),
    "int": ("float",),
    "float": ("int",),
    "str": ("bytes",),
    "bytes": ("bytearray", "str"),
}
_ABSTRACT = {
    "dict": ("Mapping",),
    "list": ("Sequence", "Iterable"),
    "int": ("Integral", "Number"),
    "float": ("Real", "Number"),
}
_OFTEN_CAUGHT = ("ValueError", "TypeError", "KeyError", "AttributeError", "IndexError", "OSError")
_FORESEEABLE = ("ZeroDivisionError", "IndexError")
"""A test before the statement reads better than a `try` around it."""
_NEVER_CAUGHT = ("NameError", "UnboundLocalError")
"""They are slips in the code."""


def mutations(site: PythonSite) -> Iterator[Idea]:
    for clause in site.nodes("except_clause"):
        caught = clause.first.first if clause.first.type == "as_pattern" else clause.first
        if site.clues.wanted_exceptions and caught.text in ("Exception", "BaseException"):
            yield from site.replace_any(
                "widening.catch_less", caught, dict.fromkeys(_OFTEN_CAUGHT, 1.0)
            )
        if caught.type == "block":
            continue
        through = any(map(site.raised, clause.parent["body"].walk()))
        near = factor("widening:not_through_try", not through)
        if len(names := _escaped(site)) > 1:
            yield site.replace("widening.catch_too", caught, _with(caught, ", ".join(names)), near)
        for name in names:
            yield site.replace("widening.catch_too", caught, _with(caught, name), near)
            yield site.replace("widening.catch_instead", caught, name, near)
            if through and clause.sibling(1).type != "except_clause":
                handlers = outcomes.exits(site, clause.parent) | {"pass": factor("exits:pass")}
                for handler, fit in shares(1, handlers):
                    text = site.layout.under(f"except {name}", handler)
                    yield site.insert("widening.new_handler", clause, text, fit, after=True)
    for call in site.nodes("call"):
        given = grammar.arguments(call)
        if grammar.callee(call) in ("isinstance", "issubclass") and len(given) == 2:
            for name, fit in shares(1, _types(site, *given)):
                needs = module_of(name)
                yield site.replace(
                    "widening.type_too", given[1], _with(given[1], name), fit, needs=needs
                )
                yield site.replace("widening.type_instead", given[1], name, fit, needs=needs)
            for name in filter(None, map(site.module.spelling, _ABSTRACT.get(given[1].text, ()))):
                yield site.replace("widening.abstract_type", given[1], name)
    for statement in site.statements:
        short_if = statement.type == "if_statement" and statement.end_line - statement.line < 6
        if site.raised(statement) and (short_if or not grammar.body_of(statement)):
            yield from _caught(site, statement)
        if "raised StopIteration" in site.clues.message and not grammar.body_of(statement):
            yield from _exhausted(site, statement)


def _escaped(site: PythonSite) -> list[str]:
    return [name for found in sorted(site.clues.escaped) if (name := site.module.spelling(found))]


def _with(types: Code, name: str) -> str:
    if types.type == "binary_operator":
        return f"{types.text} | {name}"
    if types.type == "tuple" and types.parts:
        return types.with_part(types.last, f"{types.last.text}, {name}")
    return f"({types.text}, {name})"


def _types(site: PythonSite, subject: Code, types: Code) -> dict[str, float]:
    listed = [part.text for part in types.parts] if types.type == "tuple" else [types.text]
    options = {
        other: factor("widening:companion")
        for name in listed
        for other in _COMPANIONS.get(name, ())
    }
    for named in site.module.tested_types:
        if site.scope.knows(named, subject):
            options.setdefault(named.text, factor("widening:tested_type"))
    for visit in site.scope.visits:
        for value in (visit.arguments.get(subject.text), visit.variables.get(subject.text)):
            held = value.type.rpartition(".")[2] if value and visit.failing else ""
            if held and (name := site.module.spelling(held)):
                options[name] = 1.0
    return {name: weight for name, weight in options.items() if name not in listed}


def _exhausted(site: PythonSite, statement: Code) -> Iterator[Idea]:
    """Python turns a generator's StopIteration into an error whose frames don't show the line."""
    calls = {grammar.callee(call) for call in statement.find("call")}
    if calls and statement.inside("function_definition").find("yield"):
        attempt = site.layout.under("try", site.layout.source(statement))
        text = f"{attempt}\n{site.layout.under('except StopIteration', 'return')}"
        summary = f"Stop when {brief(statement.text)} raises StopIteration"
        fit = factor("widening:no_next", "next" not in calls)
        yield site.rewrite("widening.exhausted", statement, text, fit, summary)


def _caught(site: PythonSite, statement: Code) -> Iterator[Idea]:
    if statement.type == "raise_statement":
        return
    handlers = outcomes.exits(site, statement)
    if statement.type == "assignment":
        defaults = outcomes.defaults(site, statement["right"])
        handlers |= {f"{statement['left'].text} = {value}": w for value, w in defaults.items()}
    if statement.type != "return_statement":
        handlers["pass"] = factor("exits:pass") * factor(
            "exits:raise_wanted", bool(site.clues.wanted_exceptions)
        )
    attempt = site.layout.under("try", site.layout.source(statement))
    head = brief(statement.text.splitlines()[0] if grammar.body_of(statement) else statement.text)
    # A `try` around it would rather get one more type.
    total = factor("widening:in_try", statement.parent.parent.type == "try_statement")
    for name in (name for name in _escaped(site) if name not in _NEVER_CAUGHT):
        share = total * factor("widening:guard_would_do", name in _FORESEEABLE)
        for handler, fit in shares(share, handlers):
            text = attempt + "\n" + site.layout.under(f"except {name}", handler)
            summary = f"Catch {name} from {head} and {brief(handler)}"
            yield site.rewrite("widening.new_try", statement, text, fit, summary)
