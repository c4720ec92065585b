"""An expression that should be like another in the same file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea

_TYPES = ("call", "subscript", "attribute", *grammar.OPERATIONS)


def mutations(site: PythonSite) -> Iterator[Idea]:
    donors: dict[str, Code] = {}
    for code in site.module.nodes:
        short = code.line == code.end_line and code.end - code.start < 90
        usable = code.type in _TYPES and grammar.is_value(code) and code.role != "function"
        if short and usable and (site.root.holds(code) or code.text not in donors):
            donors[code.text] = code
    by_token = defaultdict(list)
    for donor in donors.values():
        for token in _tokens(donor.text):
            by_token[token].append(donor)
    for code in site.values:
        if code.type in grammar.LITERALS or code.text == "self" or code.line < code.end_line:
            continue
        own, found = _tokens(code.text), site.scope.kinds(code)
        options = {}
        for donor, shared in Counter(d for token in own for d in by_token[token]).items():
            overlap = shared / len(own | _tokens(donor.text))
            if overlap < 0.25 or donor.holds(code) or code.holds(donor) or donor.text == code.text:
                continue
            if site.scope.knows(donor, code):
                weight = overlap**2 * kinds.agree(found, site.scope.kinds(donor))
                options[donor.text] = weight * factor("borrowing:nearby", site.root.holds(donor))
        yield from site.replace_any("borrowing.expression", code, options)


def _tokens(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text)) - {"self"}
