"""A statement that is in the wrong place, of the wrong kind, or should not be there."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares

_REACH = 6
_IN_PLACE = ("sort", "reverse", "append", "extend", "update", "add", "insert")


def mutations(site: PythonSite) -> Iterator[Idea]:
    for statement in site.statements:
        if statement.type not in grammar.DEFINITIONS:
            yield from _deleted(site, statement)
            yield site.later("statements.move_out", statement, partial(_moved, site, statement), 5)
            yield from (
                site.rewrite(rule, statement, text, fit)
                for rule, text, fit in _recast(site, statement)
            )
        # It never ran, because the exception that the test expects came first.
        for skipped in (statement.sibling(1), statement.sibling(2)):
            if skipped.type in grammar.CHANGES and not site.chance(skipped):
                yield from _made_final(site, skipped)
    for clause in site.nodes("elif_clause"):
        yield site.replace("statements.elif_to_if", clause.children[0], "if")
    for branch in site.nodes("if_statement"):
        above, other = branch.sibling(-1), branch["alternative"]
        if above.type == "if_statement" and above.last.type != "else_clause":
            yield site.replace("statements.if_to_elif", branch.children[0], "elif")
        if not other:
            yield site.replace("statements.if_to_while", branch.children[0], "while")
        if site.module.stands_alone(branch) and not other:
            kept = site.layout.source(branch["consequence"])
            summary = f"Run the code under {brief('if ' + branch['condition'].text)} always"
            yield site.rewrite("statements.drop_if", branch, kept, summary=summary)
        yield from _reordered(site, branch)
    for attempt in site.statements:
        if attempt.type == "try_statement" and attempt.last.type == "except_clause":
            kept = site.layout.source(attempt["body"])
            summary = f"Don't catch what {brief(kept.splitlines()[0])} raises"
            yield site.rewrite("statements.drop_try", attempt, kept, summary=summary)
    for loop in site.nodes("while_statement"):
        yield site.replace("statements.while_to_if", loop.children[0], "if")


def _reordered(site: PythonSite, branch: Code) -> Iterator[Idea]:
    """A general case that hides a special one further down."""
    clauses = [branch, *(part for part in branch.parts if part.type == "elif_clause")]
    spans = [(clause["condition"].start, clause["consequence"].end) for clause in clauses]
    texts = [site.module.between(*span) for span in spans]
    for early, late in combinations(range(min(len(clauses), 10)), 2):
        order = [texts[late], *texts[early:late]]
        edits = [site.module.edit(*spans[at], text) for at, text in enumerate(order, early)]
        first, second = (brief(clauses[at]["condition"].text) for at in (late, early))
        summary = f"Test {first} before {second}"
        yield site.mutation(
            "statements.reorder_branches", clauses[early], edits, summary, 1 / (late - early)
        )


def _made_final(site: PythonSite, last: Code) -> Iterator[Idea]:
    """Tidying up that an exception skips."""
    siblings = last.parent.parts
    before = siblings[: siblings.index(last)]
    for at, first in list(enumerate(before))[-3:]:
        if grammar.is_docstring(first) or not site.module.stands_alone(first):
            continue
        body = site.layout.under("try", "\n".join(map(site.layout.source, before[at:])))
        tidying = site.layout.under("finally", site.layout.source(last))
        text = site.layout.laid(last, f"{body}\n{tidying}")
        if "#" not in site.module.between(first.start, last.start):
            summary = f"Run {brief(last.text)} even if the code before it raises"
            edit = site.module.edit(first.start, last.end, text)
            yield site.mutation("statements.finally", first, [edit], summary)


def _deleted(site: PythonSite, statement: Code) -> Iterator[Idea]:
    summary = f"Remove {brief(statement.text)}"
    if len(statement.parent.parts) > 1:
        fit = factor("statements:exit", statement.type in grammar.EXITS)
        fit *= factor("statements:block", len(grammar.body_of(statement).parts) ** 0.5)
        edits = [site.module.removal(statement)]
        yield site.mutation("statements.remove", statement, edits, summary, fit, statement.text)
    for clause in statement.parts:
        if clause.type in ("elif_clause", "else_clause") and site.chance(clause):
            summary = f"Remove the branch {brief(clause.text)}"
            yield site.mutation(
                "statements.remove_branch", clause, [site.module.removal(clause)], summary
            )


def _moved(site: PythonSite, statement: Code) -> Iterator[Idea]:
    if len(statement.parent.parts) == 1:
        return
    source, removal = site.layout.source(statement), site.module.removal(statement)
    places: list[tuple[str, Code, bool, float]] = []
    for distance in range(1, _REACH):
        places.append(("statements.move_up", statement.sibling(-distance), False, 1 / distance))
        places.append(("statements.move_down", statement.sibling(distance), True, 1 / distance))
    outer = statement.parent.parent
    outer = outer if grammar.is_statement(outer) else outer.parent
    jumps = outer.type in grammar.LOOPS and statement.find("break_statement", "continue_statement")
    if outer.inside("function_definition") and outer.type not in grammar.DEFINITIONS and not jumps:
        for step in (1, -1):
            fit = factor("statements:past_others", bool(statement.sibling(step)))
            places.append(("statements.move_out", outer, step > 0, fit))
    for neighbour, after in ((statement.sibling(-1), True), (statement.sibling(1), False)):
        if neighbour.type not in grammar.DEFINITIONS:
            for block in (grammar.body_of(neighbour), grammar.body_of(neighbour.last)):
                places.append(
                    ("statements.move_in", block.last if after else block.first, after, 1)
                )
    for rule, place, after, fit in places:
        is_fit = place.type not in ("", "case_clause", *(grammar.EXITS if after else ()))
        if is_fit and not grammar.is_docstring(place) and site.module.stands_alone(place):
            insertion = site.layout.insertion(place, source, after=after)
            where = f"{'after' if after else 'before'} {brief(place.text.splitlines()[0])}"
            summary = f"Move {brief(source.splitlines()[0])} to just {where}"
            yield site.mutation(rule, statement, [removal, insertion], summary, fit)


def _recast(site: PythonSite, statement: Code) -> Iterator[tuple[str, str, float]]:
    """Statements of another kind that may stand in its place, each with its rule and fit."""
    source, first, last = map(site.layout.source, (statement, statement.first, statement.last))
    if statement.type in grammar.EXITS:
        for text, fit in shares(1, outcomes.exits(site, statement)):
            if not text.startswith("raise"):
                yield "statements.other_exit", text, fit * (text != source)
            elif statement.parent.parent.type != "function_definition":
                # At the function's own level, it would leave no way to a result.
                yield "statements.raise_instead", text, fit * (text != source)
    if statement.type == "call":
        yield from _used(site, statement)
    elif statement.type == "comparison_operator" and statement["operators"].text == "==":
        yield "statements.assign_for_compare", f"{first} = {last}", 1
        yield "statements.return_value", f"return {source}", 1
        yield (
            "statements.check_for_compare",
            site.layout.under(f"if {first} != {last}", "return False"),
            1,
        )
    elif statement.type in grammar.EXPRESSIONS and statement.type != "await":
        yield "statements.return_value", f"return {source}", 1
    elif statement.type == "yield" and statement.parts:
        yield (
            "statements.yield_from",
            f"yield {'' if statement.children[1].type == 'from' else 'from '}{first}",
            1,
        )
    elif statement.type == "assignment" and grammar.callee(statement["right"]) in _IN_PLACE:
        yield "statements.in_place", last, 1
    elif statement.type == "return_statement" and grammar.callee(statement.first) in _IN_PLACE:
        yield "statements.in_place", f"{first}\nreturn {grammar.receiver(statement.first).text}", 1


def _used(site: PythonSite, call: Code) -> Iterator[tuple[str, str, float]]:
    """The result of a call was thrown away."""
    name, source = grammar.callee(call), site.layout.source(call)
    if name.endswith(("Error", "Exception")):
        yield "statements.raise_it", f"raise {source}", 1
    if name not in _IN_PLACE:
        yield (
            "statements.return_call",
            f"return {source}",
            factor("statements:not_last", bool(call.sibling(1))),
        )
        fit = factor("statements:maybe_no_result", not site.scope.kinds(call))
        for target in (grammar.receiver(call), call["arguments"].first):
            if grammar.is_path(target) and target.text not in ("self", *site.scope.imported):
                yield "statements.keep_result", f"{target.text} = {source}", fit
    if call.inside("function_definition").text.startswith("async"):
        yield "statements.await", f"await {source}", 1
