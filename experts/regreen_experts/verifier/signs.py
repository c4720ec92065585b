"""What speaks for or against a survivor of the search, as numbers that the chance is made of."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.located import Located
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.symbols.versions import versions
from regreen_experts.verifier.chance import Signs
from regreen_experts.verifier.cheating.examples import examples_of
from regreen_experts.verifier.concerns import calls_in
from regreen_experts.verifier.observing import Observation

_USUAL_LIKELIHOOD = 1e-3


def of_likelihood(likelihood: float) -> Signs:
    return {"survives": 1.0, "likelihood": math.log(likelihood / _USUAL_LIKELIHOOD)}


def signs_of(located: Located, patch: Patch, seen: Sequence[Observation]) -> Signs:
    found = [*_of_place(located, patch), *_of_behaviour(seen)]
    found += (sign for change in patch.changes for sign in _of_text(located, change))
    return {name: float(size) for name, size in found if size}


def _of_place(located: Located, patch: Patch) -> Iterator[tuple[str, float]]:
    edited = changed_symbols(located.index, patch)
    score = max((s.score for s in located.suspects if s.symbol in edited), default=0.0)
    yield "unsuspected", -math.log(max(0.02, score))
    yield "checks", math.log(min(16, examples_of(located.index, located.failures).count))
    guards = {test for symbol in edited for test in located.coverage.reaching(symbol)}
    yield "guards", math.log(1 + min(30, len(guards)))
    yield "lines", math.log(1 + sum(len(symbol.lines) for symbol in edited)) - 3
    yield "escaped", not all(re.search("Assert|Failed", f.exception) for f in located.failures)


def _of_text(located: Located, change: Change) -> Iterator[tuple[str, float]]:
    old, new = versions(change)
    was, now = Counter(old.code.split()), Counter(new.code.split())
    yield "added", math.log(1 + (now - was).total())
    yield "removed", math.log(1 + (was - now).total())
    yield "only removes", not now - was and bool(was - now)
    yield (
        "drops a call",
        (calls_in(old) - calls_in(new)).total() > (calls_in(new) - calls_in(old)).total(),
    )
    yield "new number", any(re.fullmatch(r"\d+", w) for w in now - was)
    words = Counter(re.findall(r"\w+", change.before or ""))
    yield "idle name", any(words[name] == 1 for name in new.names - old.names)
    yield "foreign name", any(not words[name] for name in new.names - old.names)
    yield "lost name", any(not new.names[name] for name in old.names)
    tests = set(re.findall(r"\w+", examples_of(located.index, located.failures).text))
    yield "test name", any(name in tests for name in new.names - old.names)


def _of_behaviour(seen: Sequence[Observation]) -> Iterator[tuple[str, float]]:
    known = [each for each in seen if each.after.kind != "unknown"]
    failing = [each for each in known if each.call.origin == "failing" and each.changed]
    yield "unobserved", not failing
    paths = {each.before.path for each in failing}
    others = [e for e in known if e.call.origin.endswith("passing") and e.before.kind != "raises"]
    yield "spread", sum(e.changed for e in others) / (len(others) + 2)
    near = [e for e in known if e.call.origin != "failing" and e.before.kind != "raises"]
    yield (
        "other path",
        bool(failing) and any(e.changed and e.before.path not in paths for e in near),
    )
    yield "near changed", any(e.changed for e in near)
    like = [e for e in known if e.call.origin == "near failing" and e.before.path in paths]
    yield "narrow", sum(not e.changed for e in like) / (len(like) + 2)
