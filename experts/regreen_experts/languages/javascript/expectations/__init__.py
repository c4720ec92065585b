"""JavaScript's assertions and expected values, for updating tests.

`sites` finds the uses of Jest's and Vitest's `expect` and of node:assert, and wraps them in calls
of `recorder.js`. `literals` reads and spells values, and `bindings` says where a name gets its own.

    ASSERTIONS(index).sites("cart.test.js")[0].expected.text  # "5"
"""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.comparison import Comparison
from regreen_experts.languages.javascript.expectations.bindings import FUNCTIONS, bindings_of
from regreen_experts.languages.javascript.expectations.literals import ScriptLiterals
from regreen_experts.languages.javascript.expectations.sites import matcher_of, sites_in, wrapping
from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.expectations.collections import spelled
from regreen_experts.languages.shared.expectations.interface import Binding, Declined, Site


class ScriptAssertions(ScriptLiterals):
    evasions = re.compile(
        r"\b(skip(If)?|runIf|only|todo|fails|failing|x(it|test|describe)|f(it|describe)|retry\w*"
        r"|try|catch|return|continue|break|if|while|exit|mock\w*|doMock|spyOn|stub\w+|extend"
        r"|any(thing)?|\w+Containing|stringMatching|closeTo)\b(?! :)|\|\||\?\?"
    )
    harmless = re.compile(r"to[A-Z]\w*|log|String|stringify|\w*[eE]qual|match|throws|rejects|ok")
    functions = FUNCTIONS
    broad_errors = ("Error", "Object")

    def find_sites(self, root: Code) -> Iterator[Site]:
        return sites_in(self, root)

    def wrapped(self, file: str) -> Sequence[Edit]:
        return list(wrapping(file, self.index.read(file), self.sites(file)))

    def bindings(self, code: Code) -> Iterator[tuple[Binding, str]]:
        return bindings_of(self, code)

    def own_edits(self, comparison: Comparison) -> Sequence[Edit] | None:
        site, value = self.sites(comparison.file)[comparison.site], comparison.actual
        name, given = matcher_of(site.code), site.code["arguments"]
        if comparison.relation == "instance" and value.text not in self.index.read(comparison.file):
            raise Declined(f"the test does not import {value.text}")
        is_flag = value.text in ("true", "false") and value.kind == "constant"
        if site.relation == "truth" and not is_flag:
            raise Declined(f"the opposite of `{name.text}` would check less")
        if site.relation == "truth" and name.text in ("toBeTruthy", "toBeFalsy"):
            return [self.replaced(name, "toBeTruthy" if value.text == "true" else "toBeFalsy")]
        if site.relation == "truth":
            inner = site.actual["argument"] if site.actual.text[0] == "!" else None
            return [self.replaced(site.actual, inner.text if inner else f"!{site.actual.text}")]
        if comparison.relation != "equal":
            return None
        exact = "toStrictEqual" if value.kind in ("list", "mapping", "object") else "toBe"
        if not site.expected and value.kind == "constant" and value.text == "null":
            return [self.replaced(name, "toBeNull")]
        if not site.expected or (name.text == "toBe" != exact and self.is_literal(site.expected)):
            new = f"({spelled(self, value, given)})"
            return [self.replaced(name, exact), self.replaced(given, new)]
        return None


ASSERTIONS = ScriptAssertions
