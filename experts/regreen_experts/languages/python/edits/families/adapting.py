"""A check or conversion that the file makes of one value, and that another needs too."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, likeness


def mutations(site: PythonSite) -> Iterator[Idea]:
    donors = dict(_donors(site))
    for statement in site.statements if donors else ():
        if names := site.scope.newly_set(statement):
            first = grammar.opens(statement) and statement.parent.parent.type != "for_statement"
            total = 0.03 * len(site.statements) ** 0.6 if first else 0.01
            work = partial(_adapted, site, donors, statement, names, total)
            yield site.later(statement, total / 3, work)


def _donors(site: PythonSite) -> Iterator[tuple[Code, str]]:
    """The short statements that test one variable and then leave or change it, with its name."""
    module = site.module
    for code in module.nodes:
        if code.type != "if_statement" or code["alternative"] or code.end_line - code.line > 5:
            continue
        own = module.free_names(code).difference(module.globals, kinds.BUILTINS, ("self", "cls"))
        only = code["consequence"].first
        if len(own) == 1 and not only.sibling(1) and own <= grammar.names_in(code["condition"]):
            (name,) = own
            leaves = only.type in ("return_statement", "raise_statement") and only.text != "raise"
            if leaves or only["left"].text == name:
                yield code, name


def _adapted(
    site: PythonSite, donors: dict[Code, str], at: Code, names: list[str], total: float
) -> Iterator[Idea]:
    wanted = site.clues.wanted_exceptions
    options: dict[str, float] = {}
    for donor, old in donors.items():
        if not site.scope.knows(donor, at, but=old):
            continue
        action = donor["consequence"].first
        if action.type == "raise_statement":
            fit = 2.0 if (grammar.callee(action.first) or action.first.text) in wanted else 0.05
        else:
            fit = 0.2 if wanted else 1.0
        fit *= 2 if site.scope.owner.holds(donor) else 1
        source = site.layout.source(donor)
        used = set(re.findall(rf"(?<![\w.]){old}\.([^\W_]\w*)", donor["condition"].text))
        for new in names:
            if (has := site.scope.attributes(new)) and not used.issubset(has):
                continue
            # Its message is renamed too, but no attribute, keyword, escape or string prefix.
            text = re.sub(rf"(?<![\w.\\%!]){old}\b(?![='\"])", new, source)
            if not (site.root.holds(donor) and new == old):
                options[text] = max(options.get(text, 0), fit * (0.02 + 0.4 * likeness(old, new)))
    return site.best_first(at, total, options, lambda text, weight: [site.insert(at, text, weight)])
