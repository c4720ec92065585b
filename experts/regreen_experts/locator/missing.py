"""Code that a failing test calls and nobody has written yet."""

from collections.abc import Iterator, Sequence

from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.languages.adapter import adapter_of, all_adapters
from regreen_experts.languages.shared.tracing import Missing
from regreen_experts.symbols import SymbolIndex, is_test_code


def missing_code(index: SymbolIndex, failures: Sequence[Failure]) -> list[Missing]:
    found = (each for failure in failures for each in _missing(index, failure))
    return list(dict.fromkeys(each for each in found if each and not is_test_code(each.file)))


def missing_module(failure: Failure) -> str:
    found = (own.tracing.missing_module(failure) for own in all_adapters() if own.tracing)
    return next(filter(None, found), "")


def _missing(index: SymbolIndex, failure: Failure) -> Iterator[Missing | None]:
    # A name that the source itself gets wrong is a bug to repair.
    if failure.frames and not is_test_code(failure.frames[-1].file):
        return
    # A test in a document, such as a doctest, may be in any language.
    own = adapter_of(file_of(failure.test))
    for adapter in [own] if own else all_adapters():
        if adapter.tracing:
            yield adapter.tracing.missing_code(index, failure)
