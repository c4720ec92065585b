"""What speaks for or against a survivor of the search, beside its concerns."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from regreen_experts.core.patch import Change, Patch
from regreen_experts.symbols.versions import call_of, versions
from regreen_experts.verifier.chance import Signs


def signs_of(patch: Patch) -> Signs:
    found = (sign for change in patch.changes for sign in _of_text(change))
    return {name: float(size) for name, size in found if size}


def _of_text(change: Change) -> Iterator[tuple[str, float]]:
    old, new = versions(change)
    was, now = Counter(old.code.split()), Counter(new.code.split())
    yield "removes", math.log(1 + (was - now).total())
    yield "new number", any(word.isdigit() for word in now - was)
    # A name that the file has only once, and not in a call, was defined or imported for something.
    names = (new.names - old.names).keys() - {call_of(node)[0] for node in old.nodes}
    uses = (re.findall(rf"\b{re.escape(name)}\b", change.before or "") for name in names)
    yield "idle name", any(len(own) == 1 for own in uses)
