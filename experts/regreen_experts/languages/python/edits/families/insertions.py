"""A statement that is missing."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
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
_WORTH_A_CONDITION = 0.03
_ADD, _ADD_IF = "insertions.statement", "insertions.conditional"
_STREAMS = ("close()", "flush()", "seek(0)")
_EFFECTS = (*grammar.CHANGES, "yield", "await", "if_statement")


def mutations(site: PythonSite) -> Iterator[Idea]:
    # Those of the class, or else of the file.
    donors = list(filter((site.scope.owner or site.module.root).holds, site.module.shared(_donors)))
    for statement in site.statements:
        is_open_end = not statement.sibling(1) and statement.type not in grammar.EXITS
        for after in (False, True) if is_open_end else (False,):
            yield site.later(_ADD, statement, partial(_beside, site, donors, statement, after), 2)
        if not statement.sibling(1):
            yield from _endings(site, statement)
        if statement.type == "if_statement" and statement.last.type != "else_clause":
            yield from _else(site, statement)
        if statement.type == "function_definition":
            yield from _decorated(site, statement)
    yield from _unbound(site)
    for test in site.nodes("comparison_operator"):
        yield from _marked(site, test)


def _beside(site: PythonSite, donors: list[Code], statement: Code, after: bool) -> Iterator[Idea]:
    def conditional(text: str, share: float) -> Iterator[Idea]:
        def guarded(case: Case, fit: float) -> Iterator[Idea]:
            whole = site.layout.under(f"if {case.holds}", text)
            yield site.insert(_ADD_IF, statement, whole, fit, after=after)

        return site.best_first(_ADD_IF, statement, site.cases(statement), guarded, share)

    options = strongest([*_own(site, statement).items(), *_copies(site, donors, statement, after)])
    for neighbour in (statement, statement.sibling(-1)):
        options.pop(neighbour.text, None)

    def inserted(text: str, fit: float) -> Iterator[Idea]:
        yield site.insert(_ADD, statement, text, fit, after=after)
        if fit > _WORTH_A_CONDITION and "\n" not in text:
            yield site.later(_ADD_IF, statement, partial(conditional, text, fit), fit)

    yield from site.best_first(
        _ADD, statement, options, inserted, factor("insertions:at_end", after)
    )


def _else(site: PythonSite, branch: Code) -> Iterator[Idea]:
    """The branch that an `if` lacks: it gives up, or sets what the others set."""
    options = outcomes.raises(site, branch)
    if branch.parent.parent.type in grammar.LOOPS:
        options["break"] = factor("exits:break")
    for statement in branch["consequence"].parts:
        if statement.type == "assignment":
            values = outcomes.defaults(site, statement["right"])
            used = grammar.names_in(statement["right"]).intersection(site.scope.variables(branch))
            values |= dict.fromkeys(sorted(used), factor("default:subject"))
            options |= {f"{statement['left'].text} = {value}": w for value, w in values.items()}
        elif grammar.callee(statement) in ("append", "add"):
            method = statement["function"].text
            options |= {
                f"{method}({name})": factor("default:subject")
                for name in site.scope.variables(branch)
            }
    for text, fit in shares(1, options):
        edit = site.layout.insertion(branch, site.layout.under("else", text), after=True)
        yield site.mutation("insertions.else", branch, [edit], f"Add {brief('else: ' + text)}", fit)


def _donors(module: PythonModule) -> list[Code]:
    """The short statements that change something."""
    return [
        code
        for code in module.nodes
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
            weight = factor("added:from_function" if site.root.holds(donor) else "added:from_class")
            # Statements that go together elsewhere probably do here.
            for step, here in ((-1, above), (-2, above), (1, below), (2, below)):
                there = donor.sibling(step)
                if here and there and there is not here:
                    alike = likeness(here.text[:80], there.text[:80]) ** 3
                    weight += factor("added:same_neighbour") * alike / abs(step)
            yield (
                site.layout.source(donor),
                weight * factor("added:mentioned", site.clues.mention(donor.text)),
            )


def _own(site: PythonSite, at: Code) -> dict[str, float]:
    scope = site.scope
    found: dict[str, float] = {}
    variables = scope.variables(at)
    used = grammar.names_in(at) | grammar.names_in(at.sibling(-1))
    for name in (*variables, *scope.fields):
        held = scope.kinds_of(name)
        weight = factor("added:unused_name", name not in site.root.text)
        weight *= factor("added:mentioned", site.clues.mention(name))
        for kind in held:
            found |= {
                f"{name}.{call}": factor("added:tidy") * weight
                for call in _HOUSEKEEPING.get(kind, ())
            }
            if kind in kinds.EMPTY:
                found[site.module.quoted(f"{name} = {kinds.EMPTY[kind]}")] = (
                    factor("added:reset") * weight
                )
        if "seek" in scope.attributes(name) or "close" in scope.attributes(name):
            found |= {f"{name}.{call}": factor("added:stream") * weight for call in _STREAMS}
        if "int" in held:
            found[f"{name} += 1"] = factor("added:count_up") * weight
            found[f"{name} -= 1"] = factor("added:count_down") * weight
        if "bool" in held:
            found[f"{name} = True"] = factor("added:set_flag") * weight
        for other in variables:
            near = weight * factor("added:far_value", other not in used) * (other != name)
            if held & {"list", "set"}:
                found[f"{name}.{'add' if 'set' in held else 'append'}({other})"] = (
                    factor("added:collect") * near
                )
            if name.removeprefix("self.").lstrip("_") == other:
                found[f"{name} = {other}"] = factor("added:store") * near
            elif held and held & scope.kinds_of(other):
                found[f"{name} = {other}"] = factor("added:assign") * near
    if "self" in scope.bindings:
        for method in scope.methods:
            needed = [p for p in method["parameters"].parts[1:] if not p["value"]]
            given, name = [grammar.parameter_name(p) for p in needed], method["name"].text
            if set(given) <= set(variables) and "__" not in name and not site.root.holds(method):
                acts = not re.search(r"\breturn \S", method.text)
                found[f"self.{name}({', '.join(given)})"] = factor(
                    "added:action" if acts else "added:query"
                )
        for name in site.clues.unknown_names:
            values = [name] if name in variables else ["None", "[]", "{}", "0", "False"]
            found |= {
                f"self.{name} = {value}": factor("added:missing_field") / len(values)
                for value in values
            }
    return found


def _endings(site: PythonSite, last: Code) -> Iterator[Idea]:
    if last.type in grammar.EXITS:
        return
    holder, function = last.parent.parent, last.inside("function_definition")
    if holder is function:
        target, variables = last["left"].text, site.scope.variables(last)
        values = [*variables, *({"self"} & site.scope.bindings.keys())]
        options = {f"return {value}": 1.0 for value in values}
        options |= dict.fromkeys(("return True", "return False"), factor("result:truth"))
        if target.isidentifier() or target in variables:
            options[f"return {target}"] = factor("result:just_set")
        if any(code.type == "yield" for code in function.walk()):
            options = {f"yield {name}": 1.0 for name in variables}
        rule = "insertions.lost_result" if "None" in site.clues.message else "insertions.result"
        options |= outcomes.raises(site, last)
    elif holder.type in grammar.LOOPS:
        rule, options = "insertions.break", {"break": 1.0}
    else:
        rule, options = "insertions.leave_branch", outcomes.exits(site, last)
    for text, fit in shares(1, options):
        yield site.insert(rule, last, text, fit, after=True)


def _decorated(site: PythonSite, inner: Code) -> Iterator[Idea]:
    """A wrapper that hides the name of the function that it calls."""
    called = {call["function"].text for call in inner.find("call")}
    asked = re.search(r"__name__|__doc__|signature|__wrapped__", site.clues.tests)
    fit = factor("insertions:name_untested", not asked)
    for name in called.intersection(site.scope.parameters(inner)):
        decorator = f"@{'' if 'wraps' in site.module.globals else 'functools.'}wraps({name})"
        edits = [site.layout.insertion(inner, decorator)]
        if not site.module.globals.keys() & {"wraps", "functools"}:
            edits.append(site.module.importing("import functools"))
        yield site.mutation(
            "insertions.wraps", inner, edits, f"Add `{decorator}` to `{inner['name'].text}`", fit
        )


def _marked(site: PythonSite, test: Code) -> Iterator[Idea]:
    """The function asks whether it has seen an item, and never notes that it has."""
    sign, seen, branch = test["operators"].type, test.last, grammar.statement_of(test)
    held = site.scope.kinds(seen) & {"set", "list"}
    if sign not in ("in", "not in") or not (
        held and grammar.is_path(seen) and branch["consequence"]
    ):
        return
    if test.first.type in grammar.LITERALS or re.search(
        rf"\b{seen.text}\.(add|append)\(", site.root.text
    ):
        return
    text = f"{seen.text}.{'add' if 'set' in held else 'append'}({test.first.text})"
    place = branch["consequence"].first if sign == "not in" else branch.sibling(1)
    if place in site.statements:
        yield site.insert("insertions.mark_as_seen", place, text)


def _unbound(site: PythonSite) -> Iterator[Idea]:
    if "UnboundLocalError" not in site.clues.escaped:
        return
    for name in site.clues.unknown_names:
        places = site.scope.bindings.get(name, ())
        for function in {place.inside("function_definition") for place in places}:
            first = grammar.opening(function)
            empties = ("0", "[]", "False", site.module.quoted('""'))
            for value in empties:
                yield site.insert("insertions.start_empty", first, f"{name} = {value}")
            yield site.insert("insertions.start_as_none", first, f"{name} = None")
            if name in site.module.globals:
                yield site.insert("insertions.outer_name", first, f"global {name}")
            if function.inside("function_definition"):
                yield site.insert("insertions.outer_name", first, f"nonlocal {name}")
