"""Works out the signature of missing code from the way in which the tests call it."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from regreen_experts.languages.shared.causes.calls import Argument, arguments_of, pieces
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.locator.missing import Missing
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.name_rules import name_rules

_LONGEST = 70
"""Of the parameters that a function already has, in characters."""


def signature_of(index: SymbolIndex, missing: Missing) -> str:
    """Such as `slug(title, sep=...)`. Empty if no test calls it, or if it would not change."""
    rules = cause_rules(missing.file)
    owner, _, name = missing.name.rpartition(".")
    if not name or missing.is_stub:
        return ""
    called = owner.rpartition(".")[2] if name.startswith("__") and missing.existing else name
    calls = list(_calls(index, missing, called))
    if missing.existing:
        parameters = _extended(index, missing, missing.existing, arguments_of(calls))
    elif calls:
        is_static = re.search(
            rf"\b{re.escape(owner)}(\.|::){re.escape(name)}\b", index.read(missing.test_file)
        )
        first = [rules.receiver_parameter] if owner and not is_static else []
        parameters = [*filter(None, first), *map(rules.parameter, arguments_of(calls))]
    else:
        parameters = None
    return "" if parameters is None else f"{missing.name}({', '.join(parameters)})"


def contents_of(index: SymbolIndex, missing: Missing) -> list[str]:
    """What the tests use of a file that is missing, with the signatures of what they call."""
    stem = PurePosixPath(missing.file).stem
    if name_rules(missing.file).has_class_modules:
        names = [stem]
    else:
        imports = index.outline(missing.test_file).imports
        own = (one for one in imports if stem in re.split(r"[./]", one.module)[-2:])
        names = [one.name for one in own if one.name not in ("", "*", "default")]
    return [signature_of(index, replace(missing, name=name)) or name for name in names]


def _calls(index: SymbolIndex, missing: Missing, name: str) -> Iterator[list[str]]:
    text, comment = index.read(missing.test_file), language_for(missing.file).comment
    for found in re.finditer(rf"(?<![\w$]){re.escape(name)}(?=\()", text):
        is_definition = re.search(r"\b(def|fn|func|function|void) $", text[: found.start()][-10:])
        if not is_definition and (call := pieces(text[found.end() :], comment)) is not None:
            yield call


def _extended(
    index: SymbolIndex, missing: Missing, symbol: Symbol, given: list[Argument]
) -> list[str] | None:
    """The parameters that it has, and the new ones. None if the calls show no new one."""
    rules = cause_rules(symbol.file)
    lines = index.text(symbol).splitlines(keepends=True)[symbol.name_line - symbol.line :]
    rest = "".join(lines)[symbol.name_column + len(symbol.short_name) :]
    had = pieces(rest, language_for(symbol.file).comment) if symbol.kind == "function" else None
    if missing.keyword:
        new = [Argument(missing.keyword, is_keyword=True, is_optional=True)]
    else:
        own = [each for each in had or () if not re.match(r"(&|mut )*(self|cls)\b|[*/]", each)]
        new = [each for each in given if not each.is_keyword][len(own) :]
        names = set(re.findall(r"\w+", " ".join(own)))
        new = [replace(each, name=f"{each.name}2") if each.name in names else each for each in new]
    if not new or (had is None and not missing.keyword):
        return None
    added = [rules.parameter(each) for each in new]
    if had is None or len(", ".join(had)) > _LONGEST:
        return ["…", *added]
    last = [each for each in had if re.match(rules.rest_parameter, each)]
    return [*(each for each in had if each not in last), *added, *last]
