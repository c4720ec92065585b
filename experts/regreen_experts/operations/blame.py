"""Tells whether a failure comes from a use that was left behind."""

import re

from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.evidence.results import Failure

_MISFIT = re.compile(
    r"(Name|UnboundLocal|Import|NotFound|Attribute|Type|Reference|Key|Lookup|Index)Error|unpack"
    r"|[Cc]annot find|[Ff]ailed to (resolve|load)|does not (exist|provide|have)|is not a function"
)


def is_misfit(failure: Failure) -> bool:
    """Whether two pieces of code did not fit together, as opposed to giving a wrong value."""
    return failure.phase == "collect" or bool(_MISFIT.search(_said(failure)))


def points_at(failure: Failure, leftover: Leftover) -> bool:
    """Whether the error arose at the leftover."""
    if not is_misfit(failure):
        return False
    # A call with wrong arguments may fail within the function that it calls.
    if any(f.file == leftover.file and f.line in leftover.lines for f in failure.frames[-2:]):
        return True
    name = re.escape(leftover.file.rpartition("/")[2])
    lines = re.findall(rf"(?<![\w-]){name}[:(]\[?(\d+)", failure.message)
    return any(int(line) in leftover.lines for line in lines)


def names(failure: Failure, operation: Operation) -> bool:
    """Whether the error's message names what the operation changed."""
    said = re.split(r"Did you mean", _said(failure))[0]
    # Python names the file of the module that lacks a name.
    said = re.sub(r"\([^\s()]*[/\\][^()]*\)", "", said)
    found = (re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", said) for word in operation.words)
    return is_misfit(failure) and any(found)


def comes_from(failure: Failure, operation: Operation) -> bool:
    hit = [each for each in operation.leftovers if points_at(failure, each)]
    if names(failure, operation):
        is_certain = operation.is_breaking and any(own.is_sure for own in operation.leftovers)
        return bool(hit) or (is_certain and not _arose_in_source_elsewhere(failure))
    last = failure.frames[-1] if failure.frames else None
    return bool(operation.still) and any(
        each.is_sure and (last is None or (last.file == each.file and last.line in each.lines))
        for each in hit
    )


def _arose_in_source_elsewhere(failure: Failure) -> bool:
    """A test that only reports an error, as one of a command line does, has no frame at it."""
    return bool(failure.frames) and failure.phase != "collect" and "Assert" not in failure.exception


def _said(failure: Failure) -> str:
    return f"{failure.exception} {failure.message[:4000]}"
