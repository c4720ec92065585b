"""Where Python's checks differ from the shared ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.python.checks.concerns import concerns_in
from regreen_experts.languages.python.checks.same_tree import beyond_annotations, beyond_docstrings
from regreen_experts.languages.python.checks.soundness import unsound
from regreen_experts.languages.shared.checks.concerns import Concern
from regreen_experts.languages.shared.checks.interface import CHANGES_DOCTEST, Addition, PatchChecks
from regreen_experts.symbols import SymbolIndex, text_of
from regreen_experts.symbols.versions import Version, growth, versions

_LITERALS = ("string", "integer", "float", "true", "false", "none")
_CHECKS = ("raise_statement", "assert_statement")
_TESTS = re.compile(r"^tests?(\.|$)|(^|\.)(test_\w+|conftest|mock)$")
_DOCTEST = re.compile(r"(?m)^[ \t]*>>>.*(\n(?![ \t]*(\"\"\"|'''|$)).*)*")


class PythonChecks(PatchChecks):
    leaves = re.compile(r"(return|raise|break|continue)\b")
    forever = re.compile(r"True|1")
    value_names = ()

    def cheat(self, sources: Sources, change: Change) -> str:
        old, new = versions(change)
        if _examples(old) - _examples(new):
            return CHANGES_DOCTEST
        return self.disabled(old, new, self.vocabulary.runner, self.vocabulary.swallows)

    def drops_check(self, old: Version, new: Version) -> bool:
        return len(new.nodes) < len(old.nodes) and len(new.of(*_CHECKS)) < len(old.of(*_CHECKS))

    def never_varies(self, node: Node) -> bool:
        parts = node.named_children
        if node.type in ("parenthesized_expression", "not_operator", "boolean_operator"):
            twice = len(parts) == 2 and text_of(parts[1]) == f"not {text_of(parts[0])}"
            return twice or any(map(self.never_varies, parts))
        if node.type == "comparison_operator":
            return all(p.type in _LITERALS for p in parts) or len({p.text for p in parts}) == 1
        return node.type in _LITERALS

    def concerns(
        self, index: SymbolIndex, failures: Sequence[Failure], change: Change
    ) -> Iterator[Concern]:
        return concerns_in(index, failures, change)

    def unsound(self, change: Change) -> str:
        return unsound(change)

    def beyond(self, sources: Sources, change: Change, allowed: Addition) -> str:
        if allowed == "docstrings":
            return beyond_docstrings(change)
        return beyond_annotations(sources, change)

    def patches_modules(self, index: SymbolIndex, change: Change) -> bool:
        had = {(each.module, each.name) for each in index.outline(change.file).imports}
        patched = index.over(index.sources.with_buffers({change.file: change.after}))
        imports = patched.outline(change.file).imports
        if any(_TESTS.search(e.module) for e in imports if (e.module, e.name) not in had):
            return True
        modules = [re.escape(each.bound) for each in imports if not each.name]
        module = "|".join([*modules, r"sys \. modules \[ [^]]+ \]", r"__import__ \( [^)]+ \)"])
        # A setting such as `decimal.getcontext().prec` is reached through a call: no match.
        return (
            growth(change, rf"(?<!\. )\b(?:{module})(?: \. \w+)+ = |setattr \( (?:{module}) ,") > 0
        )

    def without_tests(self, change: Change) -> str:
        return _DOCTEST.sub("", super().without_tests(change))


def _examples(version: Version) -> Counter[str]:
    strings = map(text_of, version.of("string"))
    return Counter(" ".join(text[text.index(">>>") :].split()) for text in strings if ">>>" in text)
