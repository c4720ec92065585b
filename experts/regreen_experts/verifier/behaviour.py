"""What calls of the patched function show against a patch, whoever proposed it."""

from regreen_experts.core.patch import Patch
from regreen_experts.languages.shared.checks.conditions import conditions
from regreen_experts.languages.shared.checks.literals import is_ordinary, scalar
from regreen_experts.symbols.versions import versions
from regreen_experts.verifier.observing import ObservedBehaviour, told

_ENOUGH = 5
"""Nearby calls, from which a pattern is no chance."""


def odd_behaviour(patch: Patch, observed: ObservedBehaviour) -> str:
    """Why to doubt the patch, or an empty string."""
    seen = [each for each in observed.seen if each.after.kind != "unknown"]
    own = [each for each in seen if each.call.origin == "failing" and each.changed]
    near = [each for each in seen if each.call.origin == "near failing"]
    if not own or len(near) < _ENOUGH:
        return ""
    results = {each.after.text for each in (*own, *near)}
    had = {each.before.text for each in near if each.before.kind != "raises"}
    if len(results) == 1 and len(had) > 2 and own[0].after.kind != "raises":
        return f"It {told(own[0].after)} for the test's input and for all {len(near)} near it."
    is_lone = not any(each.changed for each in seen if each.call.origin != "failing")
    if is_lone and len(own) == 1 and own[0].before.kind != "raises" and _has_new_values(patch):
        return f"It changes the test's own call and none near it: {own[0].example}"
    return ""


def _has_new_values(patch: Patch) -> bool:
    """`<=` for `<` changes a single call too, but it needs no new number to find that call."""
    for old, new in map(versions, patch.changes):
        # One more value among others of its kind is no special case.
        pinned = [v for each in conditions(old, {}) if each.pins for v in each.values]
        if sum(isinstance(value, float) and not is_ordinary(value) for value in pinned) > 1:
            continue
        was, now = ([v for n in own.nodes if (v := scalar(n)) is not None] for own in (old, new))
        fresh = (value for value in now if value not in was and isinstance(value, float))
        if len(now) > len(was) and not all(map(is_ordinary, fresh)):
            return True
    return False
