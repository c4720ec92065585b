"""Code that a failing test calls and nobody has written yet."""

import re
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.symbols import SymbolIndex, family_of, is_test_code
from regreen_experts.symbols.modules import find_module, module_file

_IN_MODULE = re.compile(
    r"cannot import name '(?P<a>\w+)' from '(?P<of>[\w.]+)'"
    r"|module '(?P<in>[\w.]+)' has no attribute '(?P<b>\w+)'"
)
_IN_CLASS = re.compile(r"(?:type object )?'(\w+)' (?:object )?has no attribute '(\w+)'")
_MODULE = re.compile(r"No module named '([\w.]+)'")


class Missing(Struct, frozen=True):
    file: str
    name: str
    """Qualified, as in `Class.method`. Empty if the whole file is missing."""

    def __str__(self) -> str:
        return f"{self.name} in {self.file}" if self.name else self.file


def missing_code(index: SymbolIndex, failures: Sequence[Failure]) -> list[Missing]:
    found = (_missing(index, failure) for failure in failures)
    return list(dict.fromkeys(each for each in found if each and not is_test_code(each.file)))


def missing_module(failure: Failure) -> str:
    found = _MODULE.match(failure.message)
    return found[1] if found else ""


def _missing(index: SymbolIndex, failure: Failure) -> Missing | None:
    # A name that the source itself gets wrong is a bug to repair.
    if failure.frames and not is_test_code(failure.frames[-1].file):
        return None
    sources, test = index.sources, file_of(failure.test)
    if family_of(test) not in ("python", None):
        return None
    if found := _IN_MODULE.match(failure.message):
        module = find_module(sources, test, found["of"] or found["in"])
        file = module and module_file(sources, module)
        return Missing(file, found["a"] or found["b"]) if file else None
    if found := _IN_CLASS.match(failure.message):
        classes = [
            symbol
            for symbol in index.only("python").definitions(found[1])
            if symbol.kind == "class"
        ]
        is_called = any(r.is_call and r.name == found[2] for r in index.references(test))
        if len(classes) == 1 and is_called:
            return Missing(classes[0].file, f"{classes[0].name}.{found[2]}")
    # A module outside the project's packages is far likelier not installed than not written.
    parent, _, name = missing_module(failure).rpartition(".")
    package = find_module(sources, test, parent) if parent else None
    if package and (sources.root / package).is_dir():
        return Missing(f"{package}/{name}.py", "")
    return None
