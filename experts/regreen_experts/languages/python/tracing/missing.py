"""Reads from an error which code a test calls that nobody has written yet."""

import re

from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.shared.tracing import Missing
from regreen_experts.symbols import SymbolIndex

_IN_MODULE = re.compile(
    r"cannot import name '(?P<a>\w+)' from '(?P<of>[\w.]+)'"
    r"|module '(?P<in>[\w.]+)' has no attribute '(?P<b>\w+)'"
)
_IN_CLASS = re.compile(r"(?:type object )?'(\w+)' (?:object )?has no attribute '(\w+)'")
_MODULE = re.compile(r"No module named '([\w.]+)'")


def missing_module(failure: Failure) -> str:
    found = _MODULE.match(failure.message)
    return found[1] if found else ""


def missing_code(index: SymbolIndex, failure: Failure) -> Missing | None:
    sources, test = index.sources, file_of(failure.test)
    if found := _IN_MODULE.match(failure.message):
        module = find_module(sources, test, found["of"] or found["in"])
        file = module and module_file(sources, module)
        return Missing(file, found["a"] or found["b"]) if file else None
    if found := _IN_CLASS.match(failure.message):
        classes = [s for s in index.only("python").definitions(found[1]) if s.kind == "class"]
        is_called = any(r.is_call and r.name == found[2] for r in index.references(test))
        if len(classes) == 1 and is_called:
            return Missing(classes[0].file, f"{classes[0].name}.{found[2]}")
    # A module outside the project's packages is far likelier not installed than not written.
    parent, _, name = missing_module(failure).rpartition(".")
    package = find_module(sources, test, parent) if parent else None
    if package and (sources.root / package).is_dir():
        return Missing(f"{package}/{name}.py", "")
    return None
