"""An expression that should be like another in the same file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea

_TYPES = ("call", "subscript", "attribute", *grammar.OPERATIONS)

_RULE, _LEAST_OVERLAP = "borrowing.expression", 0.25


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        if code.type not in grammar.LITERALS and code.text != "self" and code.line == code.end_line:
            yield site.later(_RULE, code, partial(_borrowed, site, code))


def _donors(module: PythonModule) -> dict[str, list[Code]]:
    """The file's short expressions, by each of their tokens. Each text counts once."""
    donors: dict[str, Code] = {}
    for code in module.nodes:
        short = code.line == code.end_line and code.end - code.start < 90
        if short and code.type in _TYPES and grammar.is_value(code) and code.role != "function":
            donors.setdefault(code.text, code)
    by_token = defaultdict(list)
    for donor in donors.values():
        for token in _tokens(donor.text):
            by_token[token].append(donor)
    return by_token


def _borrowed(site: PythonSite, code: Code) -> Iterator[Idea]:
    by_token, options = site.module.shared(_donors), {}
    own, found = _tokens(code.text), site.scope.kinds(code)
    around = {outer.text for outer in code.ancestors() if outer.type in _TYPES}
    for donor, shared in Counter(
        d for token in sorted(own) for d in by_token.get(token, ())
    ).items():
        overlap = shared / len(own | _tokens(donor.text))
        is_other = donor.text not in around and donor.text not in code.text
        if overlap >= _LEAST_OVERLAP and is_other and site.scope.knows(donor, code):
            weight = overlap**2 * kinds.agree(found, site.scope.kinds(donor))
            options[donor.text] = weight * factor("borrowing:nearby", donor.text in site.root.text)
    return site.replace_any(_RULE, code, options)


@lru_cache(maxsize=8192)
def _tokens(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text)) - {"self"}
