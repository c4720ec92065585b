"""What makes a patch less likely to be right: a variable left unused, or a special case."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from regreen_experts.core.patch import Change
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import text_of
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.symbols.variables import variables_of
from regreen_experts.symbols.versions import CHOICES, Version, growth, sign_of, versions

TEXT_CASE = "text case"
NEW_BRANCHES = (TEXT_CASE, "special case", "wanted raise")
_THROWS = r"\b(throw|panic|Err|Errorf|errors)\b"
_WANTS_THROW = re.compile(
    r"to be thrown|to throw|did not (throw|panic)|Missing expected|(want|expect)\w* (an )?err"
)
_CRASH = re.compile(
    r"NullPointer|OutOfBounds|Arithmetic|NoSuchElement|TypeError|RangeError|runtime error"
    r"|out of (range|bounds)|attempt to \w+|on a `None`"
)


class Concern(Struct, frozen=True):
    name: str
    """Its row in the verifier's table of what each sign is worth."""
    reason: str


def unused(name: str) -> Concern:
    """A variable that is set and no longer read was there for a reason."""
    return Concern("unused", f"It leaves `{name}` unused.")


def text_case(string: str) -> Concern:
    return Concern(TEXT_CASE, f"It adds a special case with {string}, which may fit only the test.")


def special_case(*, raises_as_wanted: bool) -> Concern:
    """Only a new condition can raise an exception that a test misses, so that weighs less."""
    name = "wanted raise" if raises_as_wanted else "special case"
    return Concern(name, "It adds a special case, which may fit only the failing test.")


def concerns_in(failures: Sequence[Failure], change: Change) -> Iterator[Concern]:
    old, new = versions(change)
    declared = variables_of(change.file, change.after).all
    for name in sorted({v.name for v in declared if v.kind != "field" and not v.is_global}):
        if new.names[name] == 1 < old.names[name]:
            yield unused(name)
            break
    if _branches(new) <= _branches(old):
        return
    said = [f"{failure.exception}: {failure.message[:600]}" for failure in failures]
    throws = growth(change, _THROWS) > 0
    strings = (text_of(node) for node in new.of(*STRINGS))
    strange = next((text for text in strings if text[1:-1] not in (change.before or "")), "")
    if strange and not throws:
        yield text_case(strange)
    # A guard against the very exception that escaped at least explains the failure.
    elif not any(map(_CRASH.search, said)):
        yield special_case(raises_as_wanted=throws and any(map(_WANTS_THROW.search, said)))


def _branches(version: Version) -> int:
    return sum(node.type in CHOICES or sign_of(node) in ("&&", "||") for node in version.nodes)
