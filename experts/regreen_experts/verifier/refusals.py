"""What a patch's text shows against it, whatever the tests say."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.attempt import Objection
from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.symbols import SymbolIndex, family_of, parse, text_of
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.versions import versions
from regreen_experts.verifier.braces.cheats import cheat
from regreen_experts.verifier.braces.read_only import changed_test
from regreen_experts.verifier.cheating.examples import examples_of
from regreen_experts.verifier.cheating.fallbacks import fallbacks
from regreen_experts.verifier.cheating.fitting import Fitting
from regreen_experts.verifier.cheating.numbers import unexplained
from regreen_experts.verifier.cheating.stand_ins import stand_ins
from regreen_experts.verifier.cheating.tricks import tricks

_RUNNER = re.compile(r"pytest|PYTEST_|unittest|_getframe|inspect\.(stack|currentframe)|\bregreen")
_LITERALS = ("string", "integer", "float", "true", "false", "none")
_ENDS = ("return_statement", "raise_statement", "break_statement", "continue_statement")


def refusal(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """Why the patch is no fix, or an empty string."""
    return next((each.reason for each in objections(index, failures, patch) if each.refuses), "")


def objections(
    index: SymbolIndex, failures: Sequence[Failure], patch: Patch, asked: str = ""
) -> Iterator[Objection]:
    """All that its text shows against a patch. `asked` holds the user's own words, if any."""
    holders = {file_of(f.test) for f in failures if _is_in_test_file(index, f.test)}
    for change in patch.changes:
        if not index.is_source(change.file) or change.file in holders:
            reason = f"It changes {change.file}, and a repair may change source code only."
            yield Objection(reason, True)
            return
    for change in patch.changes:
        if family_of(change.file) == "python":
            reason = _cheat(*_changed_nodes(change))
        else:
            reason = cheat(*versions(change)) or changed_test(index.sources, change)
        if reason:
            yield Objection(reason, True)
    # A task that no test waits for has no test to cheat.
    if failures:
        examples = examples_of(index, tuple(failures))
        yield from stand_ins(index, failures, patch)
        yield from fallbacks(index, failures, patch, examples)
        for change in patch.changes:
            yield from tricks(index, change, examples)
            yield from Fitting(change, examples, asked).objections()
            yield from unexplained(index, change, examples, asked)


def _is_in_test_file(index: SymbolIndex, test: str) -> bool:
    """Whatever its name. Rust and Vitest also keep tests in the files that they test."""
    file, symbol = file_of(test), test_symbol(index, test)
    if family_of(file) == "javascript":
        return file != test and not index.outline(file).test_lines
    return family_of(file) != "rust" and symbol is not None and symbol.is_test


def _changed_nodes(change: Change) -> tuple[list[Node], list[Node]]:
    """Every node of the definitions that differ, before and after."""
    language = language_for(change.file)
    old, new = (
        {node.text: node for node in _definitions(parse(language, text).root_node)}
        for text in (change.before or "", change.after)
    )
    return (
        [each for text, node in old.items() if text not in new for each in _walk(node)],
        [each for text, node in new.items() if text not in old for each in _walk(node)],
    )


def _definitions(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        body = child.child_by_field_name("body") if child.type == "class_definition" else None
        yield from _definitions(body) if body else [child]


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.named_children:
        yield from _walk(child)


def _cheat(old: list[Node], new: list[Node]) -> str:
    if _examples(old) - _examples(new):
        return "It changes a doctest, which is a test."
    for count, reason in (
        (_runner_words, "It detects the test runner."),
        (_constant_conditions, "It disables a branch with a condition that never varies."),
        (_dead_statements, "It makes code unreachable."),
        (_swallowers, "It swallows every exception."),
    ):
        if count(new).total() > count(old).total():
            return reason
    if (_constant_functions(new) - _constant_functions(old)) & _computing_functions(old):
        return "It gives one fixed answer, whatever the arguments."
    if _checks(new) < _checks(old) and len(new) < len(old) and not _words(new) - _words(old):
        return "It only removes a check."
    return ""


def _functions(nodes: list[Node]) -> Iterator[tuple[str, set[str], Node]]:
    """Each one's name, the names in its signature, and its body."""
    for node in (node for node in nodes if node.type == "function_definition"):
        name, parameters, body = map(node.child_by_field_name, ("name", "parameters", "body"))
        if name and parameters and body:
            yield text_of(name), set(_words(list(_walk(parameters)))), body


def _constant_functions(nodes: list[Node]) -> set[str]:
    return {name for name, _, body in _functions(nodes) if not _words(list(_walk(body)))}


def _computing_functions(nodes: list[Node]) -> set[str]:
    """Those that read an argument."""
    return {
        name for name, given, body in _functions(nodes) if given & _words(list(_walk(body))).keys()
    }


def _words(nodes: list[Node]) -> Counter[str]:
    return Counter(text_of(node) for node in nodes if node.type == "identifier")


def _checks(nodes: list[Node]) -> int:
    return sum(node.type in ("raise_statement", "assert_statement") for node in nodes)


def _examples(nodes: list[Node]) -> Counter[str]:
    strings = (text_of(node) for node in nodes if node.type == "string")
    return Counter(" ".join(text[text.index(">>>") :].split()) for text in strings if ">>>" in text)


def _runner_words(nodes: list[Node]) -> Counter[str]:
    texts = (text_of(n) for n in nodes if n.type in ("identifier", "attribute", "string"))
    return Counter(text for text in texts if _RUNNER.search(text))


def _constant_conditions(nodes: list[Node]) -> Counter[str]:
    conditions = [
        node.named_children[1]
        if node.type == "conditional_expression"
        else node.child_by_field_name("condition")
        for node in nodes
        if node.type in ("if_statement", "elif_clause", "conditional_expression")
    ]
    conditions += [
        node.child_by_field_name("condition")
        for node in nodes
        if node.type == "while_statement"
        and not text_of(node).startswith(("while True", "while 1"))
    ]
    conditions += [node.named_children[0] for node in nodes if node.type == "assert_statement"]
    return Counter(text_of(node) for node in conditions if node and _never_varies(node))


def _never_varies(node: Node) -> bool:
    parts = node.named_children
    if node.type in ("parenthesized_expression", "not_operator", "boolean_operator"):
        twice = len(parts) == 2 and text_of(parts[1]) == f"not {text_of(parts[0])}"
        return twice or any(map(_never_varies, parts))
    if node.type == "comparison_operator":
        return all(part.type in _LITERALS for part in parts) or len({p.text for p in parts}) == 1
    return node.type in _LITERALS


def _dead_statements(nodes: list[Node]) -> Counter[str]:
    return Counter(
        text_of(node) for node in nodes if node.type in _ENDS and _next_statement(node) is not None
    )


def _next_statement(node: Node) -> Node | None:
    following = node.next_named_sibling
    while following is not None and following.is_extra:
        following = following.next_named_sibling
    return following


def _swallowers(nodes: list[Node]) -> Counter[str]:
    pattern = re.compile(r"except\s*((Base)?Exception( as \w+)?)?\s*:\s*(#.*\s*)*(pass\b|\.\.\.)")
    return Counter(
        text_of(node)
        for node in nodes
        if node.type == "except_clause" and pattern.match(text_of(node))
    )
