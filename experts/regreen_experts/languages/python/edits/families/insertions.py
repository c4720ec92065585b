"""A statement that is missing."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import (
    NOTHING,
    Code,
    Idea,
    brief,
    likeness,
    shares,
    strongest,
)

_HOUSEKEEPING = {
    "list": ("sort()", "reverse()", "clear()", "pop()"),
    "dict": ("clear()",),
    "set": ("clear()",),
    "deque": ("clear()",),
}
_WORTH_A_CONDITION = 1e-3
_STREAMS = ("close()", "flush()", "seek(0)")
_EFFECTS = (*grammar.CHANGES, "yield", "await", "if_statement")


def mutations(site: PythonSite) -> Iterator[Idea]:
    donors = _donors(site)
    for statement in site.statements:
        is_open_end = not statement.sibling(1) and statement.type not in grammar.EXITS
        for after in (False, True) if is_open_end else (False,):
            yield site.later(statement, 0.008, partial(_beside, site, donors, statement, after))
        if not statement.sibling(1):
            yield from _endings(site, statement)
        if statement.type == "if_statement" and statement.last.type != "else_clause":
            yield from _else(site, statement)
        if statement.type == "function_definition":
            yield from _decorated(site, statement)
    yield from _unbound(site)


def _beside(site: PythonSite, donors: list[Code], statement: Code, after: bool) -> Iterator[Idea]:
    def conditional(text: str, total: float) -> Iterator[Idea]:
        for case, weight in shares(total, site.cases(statement)):
            guarded = site.layout.under(f"if {case.holds}", text)
            yield site.insert(statement, guarded, weight, after=after)

    options = strongest([*_own(site, statement).items(), *_copies(site, donors, statement, after)])
    for neighbour in (statement, statement.sibling(-1)):
        options.pop(neighbour.text, None)

    def inserted(text: str, weight: float) -> Iterator[Idea]:
        yield site.insert(statement, text, weight, after=after)
        if weight > _WORTH_A_CONDITION and "\n" not in text:
            yield site.later(statement, weight / 20, partial(conditional, text, weight / 4))

    yield from site.best_first(statement, 0.05 if after else 0.03, options, inserted)


def _else(site: PythonSite, branch: Code) -> Iterator[Idea]:
    """The branch that an `if` lacks: it gives up, or sets what the others set."""
    options = {text: weight / 2 for text, weight in outcomes.raises(site, branch).items()}
    for statement in branch["consequence"].parts:
        if statement.type == "assignment":
            values = outcomes.defaults(site, statement["right"])
            used = grammar.names_in(statement["right"]).intersection(site.scope.variables(branch))
            values |= dict.fromkeys(sorted(used), 0.5)
            options |= {f"{statement['left'].text} = {value}": w for value, w in values.items()}
        elif grammar.callee(statement) in ("append", "add"):
            method = statement["function"].text
            options |= {f"{method}({name})": 0.3 for name in site.scope.variables(branch)}
    for text, weight in shares(0.1 if site.clues.wanted_exceptions else 0.03, options):
        edit = site.layout.insertion(branch, site.layout.under("else", text), after=True)
        yield site.mutation(branch, [edit], f"Add {brief('else: ' + text)}", weight)


def _donors(site: PythonSite) -> list[Code]:
    """Short statements of the class, or else of the file, that change something."""
    nodes = site.scope.owner.walk() if site.scope.owner else site.module.nodes
    return [
        code
        for code in nodes
        if code.type in _EFFECTS
        and grammar.is_statement(code)
        and code.end_line - code.line < 5
        and code.inside("function_definition")
    ]


def _copies(
    site: PythonSite, donors: list[Code], at: Code, after: bool
) -> Iterator[tuple[str, float]]:
    above, below = (at, NOTHING) if after else (at.sibling(-1), at)
    for donor in donors:
        jumps = donor.type == "if_statement" and re.search(r"\b(break|continue)\b", donor.text)
        may_stand = not jumps or at.inside(*grammar.LOOPS)
        if donor is not at and may_stand and site.scope.knows(donor, at):
            weight = 0.3 if site.root.holds(donor) else 0.15
            # Statements that go together elsewhere probably do here.
            for step, here in ((-1, above), (-2, above), (1, below), (2, below)):
                there = donor.sibling(step)
                if here and there and there is not here:
                    weight += 3 / abs(step) * likeness(here.text[:80], there.text[:80]) ** 3
            yield site.layout.source(donor), weight * (1 + site.clues.mention(donor.text))


def _own(site: PythonSite, at: Code) -> dict[str, float]:
    scope = site.scope
    found: dict[str, float] = {}
    variables = scope.variables(at)
    used = grammar.names_in(at) | grammar.names_in(at.sibling(-1))
    for name in (*variables, *scope.fields):
        held = scope.kinds_of(name)
        weight = (1 if name in site.root.text else 0.4) * (1 + site.clues.mention(name))
        for kind in held:
            found |= {f"{name}.{call}": 0.08 * weight for call in _HOUSEKEEPING.get(kind, ())}
            if kind in kinds.EMPTY:
                found[site.module.quoted(f"{name} = {kinds.EMPTY[kind]}")] = 0.15 * weight
        if "seek" in scope.attributes(name) or "close" in scope.attributes(name):
            found |= {f"{name}.{call}": 0.3 * weight for call in _STREAMS}
        if "int" in held:
            found |= {f"{name} += 1": 0.4 * weight, f"{name} -= 1": 0.2 * weight}
        if "bool" in held:
            found[f"{name} = True"] = 0.3 * weight
        for other in variables:
            near = weight * (1 if other in used else 0.3) * (other != name)
            if held & {"list", "set"}:
                found[f"{name}.{'add' if 'set' in held else 'append'}({other})"] = 0.2 * near
            if name.removeprefix("self.").lstrip("_") == other:
                found[f"{name} = {other}"] = 1.5 * near
            elif held and held & scope.kinds_of(other):
                found[f"{name} = {other}"] = 0.06 * near
    if "self" in scope.bindings:
        for method in scope.methods:
            needed = [p for p in method["parameters"].parts[1:] if not p["value"]]
            given, name = [grammar.parameter_name(p) for p in needed], method["name"].text
            if set(given) <= set(variables) and "__" not in name and not site.root.holds(method):
                acts = not re.search(r"\breturn \S", method.text)
                found[f"self.{name}({', '.join(given)})"] = 0.4 if acts else 0.04
        for name in site.clues.unknown_names:
            values = [name] if name in variables else ["None", "[]", "{}", "0", "False"]
            found |= {f"self.{name} = {value}": 2 / len(values) for value in values}
    return found


def _endings(site: PythonSite, last: Code) -> Iterator[Idea]:
    if last.type in grammar.EXITS:
        return
    holder, function = last.parent.parent, last.inside("function_definition")
    if holder is function:
        target = last["left"].text
        options = {f"return {n}": 3.0 if n == target else 1.0 for n in site.scope.variables(last)}
        options |= {f"return {target}": 3.0} if target.isidentifier() else {}
        options |= {"return self": 1.0} if "self" in site.scope.bindings else {}
        options |= {"return True": 0.5, "return False": 0.5}
        if any(code.type == "yield" for code in function.walk()):
            options = {f"yield {name}": 1.0 for name in site.scope.variables(last)}
        total = 0.15 if "None" in site.clues.message else 0.02
        options |= outcomes.raises(site, last)
    elif holder.type in grammar.LOOPS:
        total, options = 0.005, {"break": 1.0}
    else:
        total, options = 0.04, outcomes.exits(site, last)
    for text, weight in shares(total, options):
        yield site.insert(last, text, weight, after=True)


def _decorated(site: PythonSite, inner: Code) -> Iterator[Idea]:
    """A wrapper that hides the name of the function that it calls."""
    called = {call["function"].text for call in inner.find("call")}
    weight = 0.3 if re.search(r"__name__|__doc__|signature|__wrapped__", site.clues.tests) else 0.02
    for name in called.intersection(site.scope.parameters(inner)):
        decorator = f"@{'' if 'wraps' in site.module.globals else 'functools.'}wraps({name})"
        edits = [site.layout.insertion(inner, decorator)]
        if not site.module.globals.keys() & {"wraps", "functools"}:
            edits.append(site.module.importing("import functools"))
        yield site.mutation(inner, edits, f"Add `{decorator}` to `{inner['name'].text}`", weight)


def _unbound(site: PythonSite) -> Iterator[Idea]:
    if "UnboundLocalError" not in site.clues.escaped:
        return
    for name in site.clues.unknown_names:
        places = site.scope.bindings.get(name, ())
        for function in {place.inside("function_definition") for place in places}:
            first = grammar.opening(function)
            empties = ("0", "[]", "False", site.module.quoted('""'))
            options = {f"{name} = {value}": 0.1 for value in empties}
            options[f"{name} = None"] = 0.3
            options[f"global {name}"] = 1.0 * (name in site.module.globals)
            options[f"nonlocal {name}"] = 1.0 * bool(function.inside("function_definition"))
            for text, weight in options.items():
                yield site.insert(first, text, weight)
