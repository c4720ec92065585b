"""Updates for a call that now raises or warns on purpose, or that no longer raises."""

import re

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.core.words import first_line
from regreen_experts.evidence.comparison import Comparison, Datum
from regreen_experts.languages.python.expectations.sites import called_name, guarded_call
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.collections import spelled
from regreen_experts.languages.shared.expectations.fragments import as_pattern
from regreen_experts.languages.shared.expectations.interface import Assertions, Declined, Site
from regreen_experts.languages.shared.import_placement import import_edit

_FUNCTION = "function_definition"
_SIMPLE = ("call", "await", "assignment", "assert_statement")
_LONGEST_PATTERN = 50


def expecting(own: Assertions, comparison: Comparison) -> list[Edit]:
    """Puts the statement that raised or warned under a `with` that expects it."""
    file, kind, is_warning = comparison.file, comparison.actual, comparison.relation == "warns"
    simple = (code for code in own.root(file).find(*_SIMPLE) if code.parent.type == "block")
    statement = next((s for s in simple if s.line <= comparison.site <= s.end_line), NOTHING)
    text = own.index.read(file)
    margin = text.encode()[: statement.start].decode().rpartition("\n")[2]
    around = [code for code in statement.ancestors() if statement.inside(_FUNCTION).holds(code)]
    is_plain = all(code.type in ("block", "with_statement", _FUNCTION) for code in around)
    is_caught = any(own.guarded(site).holds(statement) for site in own.sites(file))
    if not (statement and is_plain and kind.text) or margin.strip() or is_caught:
        raise Declined(_stops(comparison))
    body, last = (statement, statement) if is_warning else _raising(own, statement, comparison)
    is_method = _is_unittest(statement)
    pattern = _pattern(own, comparison.expected.text, statement)
    if is_method:
        head = f"self.assert{'Warns' if is_warning else 'Raises'}{'Regex' * bool(pattern)}"
    else:
        head = "pytest.warns" if is_warning else "pytest.raises"
    given = f"{kind.text}, {'match=' * (not is_method)}{pattern}" if pattern else kind.text
    step, end = "\t" if "\t" in margin else margin[:4], line_end(text)
    new = f"with {head}({given}):{end}{margin}{step}{_shifted(body, '', step)}"
    edits = [Edit(file, statement.start, last.end, new)]
    if not is_method and not _imports_pytest(text):
        edits.append(import_edit(file, text, "import pytest"))
    return [*edits, *(own.imported(file, kind) if kind.module else ())]


def _raising(own: Assertions, statement: Code, comparison: Comparison) -> tuple[Code, Code]:
    """The call, and the last statement that gives way to it. No second assertion may be lost."""
    sites, following = own.sites(comparison.file), statement.sibling(1)
    is_assignment = statement.type == "assignment"
    last = following if is_assignment else statement
    checks = [site for site in sites if last.holds(site.code)]
    is_end = not any(site.code.start > last.end for site in _of_test(sites, statement))
    if is_assignment:
        is_only_use = len(checks) == 1 and checks[0].actual.text == statement["left"].text
        call = statement["right"] if is_only_use and is_end and not last.sibling(1) else NOTHING
    elif checks:
        call = checks[0].actual if len(checks) == 1 and checks[0].relation != "other" else NOTHING
    else:
        call = statement if is_end and not following else NOTHING
    if comparison.rows or not call.find("call", "subscript", "attribute") or _is_mock(call):
        raise Declined(_stops(comparison))
    return call, last


def _of_test(sites: list[Site], statement: Code) -> list[Site]:
    return [site for site in sites if statement.inside(_FUNCTION).holds(site.code)]


def _is_mock(code: Code) -> bool:
    return code["attribute"].text.startswith("assert_")


def _stops(comparison: Comparison) -> str:
    told = f"{comparison.actual.text}: {comparison.expected.text}".strip(": ")
    return f"it needs another input, now that the code gives `{first_line(told, 100)}`"


def returning(own: Assertions, site: Site, comparison: Comparison) -> list[Edit]:
    """Replaces a `with` that expected an error by an assertion on what the call gives now."""
    call, statement, value = (
        guarded_call(site.code),
        site.code.inside("with_statement"),
        comparison.actual,
    )
    if comparison.rows or site.code.parent.type == "as_pattern":
        raise Declined("the code no longer raises the error that it looks at")
    lines = split_lines(own.index.read(comparison.file))
    outer, inner = (re.split(r"\S", lines[code.line - 1])[0] for code in (statement, call))
    actual, new = _shifted(call, inner.removeprefix(outer), ""), spelled(own, value, statement)
    is_constant = value.kind == "constant"
    if called_name(site.code).startswith("assert"):
        text = f"self.assert{'Is' if is_constant else 'Equal'}({actual}, {new})"
    else:
        text = f"assert {actual} {'is' if is_constant else '=='} {new}"
    named = dict.fromkeys(Datum("name", p.text, module=p.module) for p in value.walk() if p.module)
    imports = (edit for each in named for edit in own.imported(comparison.file, each))
    return [Edit(comparison.file, statement.start, call.end, text), *imports]


def _shifted(code: Code, old: str, new: str) -> str:
    """Its later lines start with `new` for `old`, unless they are a part of a string's value."""
    inside = {n for s in code.find("string") for n in range(s.line + 1, s.end_line + 1)}
    first, *later = split_lines(code.text)
    return first + "".join(
        line if number in inside or not line.strip() else new + line.removeprefix(old)
        for number, line in enumerate(later, code.line + 1)
    )


def _pattern(own: Assertions, message: str, near: Code) -> str:
    """The start of the message, as a literal."""
    line = message.strip().partition("\n")[0]
    if len(line) > _LONGEST_PATTERN:
        line = line[:_LONGEST_PATTERN].rpartition(" ")[0] or line[:_LONGEST_PATTERN]
    if not line:
        return ""
    pattern = as_pattern(line, is_lax=True)
    literal = own.spelled(Datum("text", pattern), near)
    is_raw = "\\" in pattern and pattern.isprintable() and literal[0] not in pattern
    return f"r{literal[0]}{pattern}{literal[0]}" if is_raw else literal


def _is_unittest(statement: Code) -> bool:
    owner = statement.inside("class_definition")
    return "TestCase" in owner["superclasses"].text or "self.assert" in owner.text


def _imports_pytest(text: str) -> bool:
    return re.search(r"(?m)^import (\w+, )*pytest\b(?! as)", text) is not None
