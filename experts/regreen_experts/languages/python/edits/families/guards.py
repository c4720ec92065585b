"""A special case that needs its own branch: leave early, or skip a statement."""

import re
from collections.abc import Iterator
from functools import cache, partial

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, brief, shares

_LEAVE = "guards.leave_early"
_RAISE = "guards.raise_early"
_SKIP, _DEFAULT = "guards.skip", "guards.default_value"


def mutations(site: PythonSite) -> Iterator[Idea]:
    for statement in site.statements:
        if statement.type in grammar.DEFINITIONS + IMPORTS and statement.sibling(-1):
            continue
        yield site.later(_LEAVE, statement, partial(_exits, site, _LEAVE, statement))
        if site.clues.wanted_exceptions:
            yield site.later(_RAISE, statement, partial(_exits, site, _RAISE, statement))
        is_check = statement.type in ("if_statement", "assert_statement")
        if not is_check and statement.end_line - statement.line <= 12:
            yield site.later(_SKIP, statement, partial(_skips, site, statement))
            if statement.type == "assignment":
                yield site.later(_DEFAULT, statement, partial(_defaults, site, statement))


def _exits(site: PythonSite, rule: str, statement: Code) -> Iterator[Idea]:
    exits = cache(
        partial(outcomes.raises if rule == _RAISE else outcomes.quiet_exits, site, statement)
    )

    def guards(case: Case, share: float) -> Iterator[Idea]:
        def guard(leave: str, fit: float) -> Iterator[Idea]:
            if leave != statement.text:
                yield site.insert(
                    rule, statement, site.layout.under(f"if {case.holds}", leave), fit
                )

        return site.best_first(rule, statement, exits(case.subject), guard, share)

    assigned = {code.text for code in statement.sibling(-1).walk() if grammar.is_target(code)}
    cases = {
        c: w * factor("guards:just_set", c.subject in assigned)
        for c, w in site.cases(statement).items()
    }
    loop = statement.inside("for_statement", "function_definition")
    if loop.type == "for_statement":
        # A guard that asks about nothing that this turn has set belongs before the loop.
        own = {c.text for c in loop.walk() if c.end <= statement.start and grammar.is_target(c)}
        cases = {
            c: w * factor("guards:same_each_turn", own.isdisjoint(_names(c)))
            for c, w in cases.items()
        }
    yield from site.best_first(rule, statement, cases, guards)


def _names(case: Case) -> list[str]:
    return [case.subject, *re.findall(r"\w+", case.holds)]


def _skips(site: PythonSite, statement: Code) -> Iterator[Idea]:
    source, holder = site.layout.source(statement), statement.parent.parent
    target = statement["left"] if statement.type == "assignment" else NOTHING
    fresh = target.type == "identifier" and target.text not in site.scope.variables(statement)
    alone = len(statement.parent.parts) == 1 and holder.type == "if_statement"
    if fresh or (alone and not holder["alternative"]):
        return

    def skipped(case: Case, fit: float) -> Iterator[Idea]:
        summary = f"Run {brief(source.splitlines()[0])} only if {brief(case.fails)}"
        guarded = site.layout.under(f"if {case.fails}", source)
        yield site.rewrite(_SKIP, statement, guarded, fit, summary)

    # What is handed on is most often held back because it is empty.
    handed = statement.first if statement.type == "yield" else statement["arguments"].first
    cases = {
        case: weight * factor("guards:handed_on", bool(handed) and case.fails == handed.text)
        for case, weight in site.cases(statement).items()
    }
    fit = factor("guards:skips_exit", statement.type in grammar.EXITS)
    yield from site.best_first(_SKIP, statement, cases, skipped, fit)


def _defaults(site: PythonSite, statement: Code) -> Iterator[Idea]:
    value = statement["right"]
    if value.line < value.end_line or value.type not in grammar.EXPRESSIONS:
        return
    kept, defaults = grammar.tight(value.text, grammar.OR), outcomes.defaults(site, value)

    def chosen(case: Case, share: float) -> Iterator[Idea]:
        options = defaults | {case.subject or "None": factor("default:subject")}
        for default, fit in shares(share, options):
            yield site.replace(_DEFAULT, value, f"{kept} if {case.fails} else {default}", fit)

    yield from site.best_first(_DEFAULT, statement, site.cases(statement), chosen)
