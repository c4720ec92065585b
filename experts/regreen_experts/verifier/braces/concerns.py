"""What a patch's text shows against it. No runner of these languages can watch how it behaves."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Change
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import text_of
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.symbols.variables import variables_of
from regreen_experts.symbols.versions import CHOICES, Version, sign_of, versions

SPECIAL_CASE = "It adds a special case, which may fit only the failing test."

_THROWS = re.compile(r"\b(throw|panic|Err|Errorf|errors)\b")
_WANTS_THROW = re.compile(
    r"to be thrown|to throw|did not (throw|panic)|Missing expected|(want|expect)\w* (an )?err"
)
_CRASH = re.compile(
    r"NullPointer|OutOfBounds|Arithmetic|NoSuchElement|TypeError|RangeError|runtime error"
    r"|out of (range|bounds)|attempt to \w+|on a `None`"
)


def concerns_in(failures: Sequence[Failure], change: Change) -> Iterator[tuple[float, str]]:
    """What each multiplies the odds of being right by, and its reason."""
    old, new = versions(change)
    declared = variables_of(change.file, change.after).all
    for name in sorted({v.name for v in declared if v.kind != "field" and not v.is_global}):
        # A variable that is set and no longer read was there for a reason.
        if new.names[name] == 1 < old.names[name]:
            yield 0.3, f"It leaves `{name}` unused."
            break
    if _branches(new) <= _branches(old):
        return
    said = [f"{failure.exception}: {failure.message[:600]}" for failure in failures]
    throws = len(_THROWS.findall(new.code)) > len(_THROWS.findall(old.code))
    strings = (text_of(node) for node in new.of(*STRINGS))
    strange = next((text for text in strings if text[1:-1] not in (change.before or "")), "")
    if strange and not throws:
        yield 0.01, f"It adds a special case with {strange}, which may fit only the test."
    # A guard against the very exception that escaped at least explains the failure.
    elif not any(map(_CRASH.search, said)):
        yield 0.7 if throws and any(map(_WANTS_THROW.search, said)) else 0.2, SPECIAL_CASE


def _branches(version: Version) -> int:
    return sum(node.type in CHOICES or sign_of(node) in ("&&", "||") for node in version.nodes)
