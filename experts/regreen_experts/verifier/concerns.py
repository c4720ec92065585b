"""What a patch does beyond making the tests pass, and may speak against it."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.adapter import adapter_of, vocabularies
from regreen_experts.languages.shared.checks.concerns import NEW_BRANCHES, TEXT_CASE, Concern
from regreen_experts.symbols import SymbolIndex, text_of
from regreen_experts.symbols.versions import Version, call_of, versions, walk
from regreen_experts.verifier.observing import Observation, ObservedBehaviour, told

_LOOP = re.compile(r"\b(for|while|loop)\b")


def concerns(
    index: SymbolIndex, failures: Sequence[Failure], patch: Patch, observed: ObservedBehaviour
) -> list[Concern]:
    known = [each for each in observed.seen if each.after.kind != "unknown"]
    found = [*_in_behaviour(failures, known), *_in_code(index, failures, patch)]
    # That an exception no longer reaches its handler is rather a good sign.
    if not any(line.startswith("except") for line in observed.untested):
        if observed.bypassed:
            found.append(Concern("bypass", f"No call reaches `{observed.bypassed[0]}` any more."))
        elif observed.untested:
            found.append(Concern("detour", f"It steers the tests around `{observed.untested[0]}`."))
    return found


def misgiving(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """What is enough by itself to doubt a patch, such as an error that it hides."""
    # A new branch only counts against a rival. `cheating.overfitting` judges it on its own.
    found = (each for each in _in_code(index, failures, patch) if each.name not in NEW_BRANCHES)
    return next((each.reason for each in found), "")


def new_text_case(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """A new branch with a new string. Good fixes have them too, but a small model's seldom do."""
    found = _in_code(index, failures, patch)
    return next((each.reason for each in found if each.name == TEXT_CASE), "")


def _in_behaviour(failures: Sequence[Failure], seen: Sequence[Observation]) -> Iterator[Concern]:
    accidents = {name for own in vocabularies() for name in own.accidents}
    awaited = {name for own in vocabularies() for name in own.awaited(failures)}
    changed = [each for each in seen if each.changed]
    worked = [each for each in changed if each.before.kind != "raises"]
    visible = [each for each in worked if each.before.text != each.after.text]
    for each in worked:
        if each.after.kind == "raises" and each.after.text in accidents - awaited:
            yield Concern("crash", f"It fails where the code worked: {each.example}")
            break
    for each in visible:
        if each.call.origin == "passing":
            yield Concern("unchecked", f"It changes a result that no test checks: {each.example}")
            break
    # There is reason to change a result that the old code reached as it did a failing call's.
    faulty = {each.before.path for each in changed if each.call.origin == "failing"}
    for each in visible if faulty else ():
        if each.call.origin.endswith("passing") and each.before.path not in faulty:
            yield Concern(
                "near miss", f"It changes a case that no failing test is about: {each.example}"
            )
            break
    kinds = {each.before.kind for each in seen} | {"raises"}
    kinds |= {each.after.kind for each in seen if each.call.origin == "failing"}
    for each in visible:
        if each.after.kind not in kinds:
            yield Concern("other type", f"It changes the type of the result: {each.example}")
            break
    escaped = {failure.exception for failure in failures} & accidents
    for each in seen:
        still = each.after.kind == "raises" and not each.changed and each.after.text in escaped
        if still and each.call.origin == "near failing":
            yield Concern("still raises", f"{each.call.text} still {told(each.after)}.")
            break


def _in_code(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> Iterator[Concern]:
    for change in patch.changes:
        if adapter := adapter_of(change.file):
            yield from adapter.checks.concerns(index, failures, change)
            yield from _lost_recursion(change)


def _lost_recursion(change: Change) -> Iterator[Concern]:
    """Any search ends if it goes no deeper. A new loop may do the same work, though."""
    old, new = versions(change)
    if len(_LOOP.findall(new.code)) > len(_LOOP.findall(old.code)):
        return
    still_there = {name for name, _, _ in new.functions()}
    for name in sorted((_recursive(old) & still_there) - _recursive(new)):
        yield Concern("no recursion", f"With it, `{name}` no longer calls itself.")


def _recursive(version: Version) -> set[str]:
    """The functions that call themselves by their bare name, or on their own object."""
    return {
        name
        for name, _, body in version.functions()
        for called, receiver, _ in map(call_of, walk(body))
        if called == name and (receiver is None or text_of(receiver) in ("self", "this", "cls"))
    }
