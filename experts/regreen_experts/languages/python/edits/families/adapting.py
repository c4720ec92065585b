"""A check or conversion that the file makes of one value, and that another needs too."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, likeness

_RULE = "adapting.check"


def mutations(site: PythonSite) -> Iterator[Idea]:
    donors = site.module.shared(_donors)
    for statement in site.statements if donors else ():
        if names := site.scope.newly_set(statement):
            yield site.later(_RULE, statement, partial(_adapted, site, donors, statement, names))


def _donors(module: PythonModule) -> dict[Code, str]:
    """The short statements that test one variable and then leave or change it, with its name."""
    found = {}
    for code in module.nodes:
        if code.type != "if_statement" or code["alternative"] or code.end_line - code.line > 5:
            continue
        own = module.free_names(code).difference(module.globals, kinds.BUILTINS, ("self", "cls"))
        only = code["consequence"].first
        if len(own) == 1 and not only.sibling(1) and own <= grammar.names_in(code["condition"]):
            (name,) = own
            leaves = only.type in ("return_statement", "raise_statement") and only.text != "raise"
            if leaves or only["left"].text == name:
                found[code] = name
    return found


def _adapted(
    site: PythonSite, donors: dict[Code, str], at: Code, names: list[str]
) -> Iterator[Idea]:
    wanted = site.clues.wanted_exceptions
    options: dict[str, float] = {}
    for donor, old in donors.items():
        if not site.scope.knows(donor, at, but=old):
            continue
        action = donor["consequence"].first
        if action.type == "raise_statement":
            if (grammar.callee(action.first) or action.first.text) not in wanted:
                continue
            fit = factor("adapting:raises")
        else:
            fit = factor("adapting:no_raise", bool(wanted))
        fit *= factor("adapting:same_class", site.scope.owner.holds(donor))
        source = site.layout.source(donor)
        used = set(re.findall(rf"(?<![\w.]){old}\.([^\W_]\w*)", donor["condition"].text))
        for new in names:
            if (has := site.scope.attributes(new)) and not used.issubset(has):
                continue
            # Its message is renamed too, but no attribute, keyword, escape or string prefix.
            text = re.sub(rf"(?<![\w.\\%!]){old}\b(?![='\"])", new, source)
            if not (site.root.holds(donor) and new == old):
                alike = factor("adapting:unlike") + factor("adapting:alike") * likeness(old, new)
                options[text] = max(options.get(text, 0), fit * alike)
    return site.best_first(
        _RULE, at, options, lambda text, fit: [site.insert(_RULE, at, text, fit)]
    )
