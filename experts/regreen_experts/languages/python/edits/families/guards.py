"""A special case that needs its own branch: leave early, or skip a statement."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, brief, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for statement in site.statements:
        if statement.type in grammar.DEFINITIONS + IMPORTS and statement.sibling(-1):
            continue
        total = _need(site, statement)
        yield site.later(statement, total / 8, partial(_exits, site, statement, total))
        yield site.later(statement, 0.008, partial(_skips, site, statement))


def _need(site: PythonSite, statement: Code) -> float:
    """How likely a guard is missing before a statement."""
    opens = grammar.opens(statement)
    total = 0.03
    if opens and statement.parent.parent.type == "function_definition":
        # Most guards stand first, whichever line would have gone wrong without them.
        total = 0.1 * max(1, len(site.statements)) ** 0.6
    elif site.raised(statement) or (opens and statement.parent.parent.type in grammar.LOOPS):
        total = 0.08
    return total * (4 if site.clues.wanted_exceptions else 1)


def _exits(site: PythonSite, statement: Code, total: float) -> Iterator[Idea]:
    def guards(case: Case, share: float) -> Iterator[Idea]:
        for leave, weight in shares(2 * share, outcomes.exits(site, statement, case.subject)):
            if leave != statement.text:
                yield site.insert(statement, site.layout.under(f"if {case.holds}", leave), weight)

    assigned = {code.text for code in statement.sibling(-1).walk() if grammar.is_target(code)}
    cases = {c: w * (3 if c.subject in assigned else 1) for c, w in site.cases(statement).items()}
    loop = statement.inside("for_statement", "function_definition")
    if loop.type == "for_statement":
        # A guard that asks about nothing that this turn has set belongs before the loop.
        own = {c.text for c in loop.walk() if c.end <= statement.start and grammar.is_target(c)}
        cases = {c: w * (0.2 if own.isdisjoint(_names(c)) else 1) for c, w in cases.items()}
    yield from site.best_first(statement, total / 2, cases, guards)


def _names(case: Case) -> list[str]:
    return [case.subject, *re.findall(r"\w+", case.holds)]


def _skips(site: PythonSite, statement: Code) -> Iterator[Idea]:
    source = site.layout.source(statement)
    if statement.type == "if_statement" or statement.end_line - statement.line > 12:
        return
    target = statement["left"] if statement.type == "assignment" else NOTHING
    fresh = target.type == "identifier" and target.text not in site.scope.variables(statement)
    alone = len(statement.parent.parts) == 1 and statement.parent.parent.type == "if_statement"
    if not fresh and not (alone and not statement.parent.parent["alternative"]):
        total = 0.008 if statement.type in grammar.EXITS else 0.04

        def skipped(case: Case, weight: float) -> Iterator[Idea]:
            summary = f"Run {brief(source.splitlines()[0])} only if {brief(case.fails)}"
            guarded = site.layout.under(f"if {case.fails}", source)
            yield site.rewrite(statement, guarded, weight, summary)

        # What is handed on is most often held back because it is empty.
        handed = statement.first if statement.type == "yield" else statement["arguments"].first
        cases = {
            case: weight * (4 if handed and case.fails == handed.text else 1)
            for case, weight in site.cases(statement).items()
        }
        yield from site.best_first(statement, total, cases, skipped)
    value = statement["right"]
    if target and value.line == value.end_line and value.type in grammar.EXPRESSIONS:
        kept = grammar.tight(value.text, grammar.OR)
        for case, share in shares(0.04 if site.raised(statement) else 0.01, site.cases(statement)):
            if share > 1e-4:
                options = outcomes.defaults(site, value) | {case.subject or "None": 0.4}
                for default, weight in shares(share, options):
                    yield site.replace(value, f"{kept} if {case.fails} else {default}", weight)
