"""Reads what a crash says of the change before it."""

import re

from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import first_line
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.symbols import SymbolIndex

_ON_PURPOSE = re.compile(r"\b(raise|throw|panic|assert\w*)\b")
_MISFIT = re.compile(
    r"(Name|UnboundLocal|Import|ModuleNotFound|Reference)Error|values to unpack"
    r"|(?<!'NoneType' object) has no attribute|positional argument|keyword(-only)? argument"
    r"|multiple values for|is not a function|has no setter|'(?!NoneType)\w+' object is not \w+able"
)


def is_crash(index: SymbolIndex, failure: Failure) -> bool:
    """Whether the source broke down, and neither it nor the test objected on purpose."""
    if not failure.frames:
        return failure.phase == "collect"
    place = failure.frames[-1]
    if not index.is_source(place.file, place.line):
        return False
    line = split_lines(index.sources.read(place.file))[place.line - 1 : place.line]
    return failure.phase == "collect" or not _ON_PURPOSE.search("".join(line))


def is_misfit(failure: Failure) -> bool:
    """Whether two pieces of code disagree on a name or a signature."""
    return bool(_MISFIT.search(f"{failure.exception}: {failure.message[:300]}"))


def crash_told(failure: Failure, place: Frame) -> str:
    error = f"{failure.exception}: {first_line(failure.message, 100)}".removesuffix(": ")
    return f"{place.file}:{place.line} now fails with `{error}`"
