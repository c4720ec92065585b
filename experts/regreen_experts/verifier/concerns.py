"""What a patch does beyond making the tests pass, and how much that speaks against it."""

from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.adapter import adapter_of, vocabularies
from regreen_experts.languages.shared.checks.concerns import Concern
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.observing import Observation, ObservedBehaviour, told


def concerns(
    index: SymbolIndex, failures: Sequence[Failure], patch: Patch, observed: ObservedBehaviour
) -> list[Concern]:
    """The gravest first."""
    known = [each for each in observed.seen if each.after.kind != "unknown"]
    found = [*_in_behaviour(failures, known), *_in_code(index, failures, patch)]
    # That an exception no longer reaches its handler is rather a good sign.
    if not any(line.startswith("except") for line in observed.untested):
        if observed.bypassed:
            found.append(Concern(0.15, f"No call reaches `{observed.bypassed[0]}` any more."))
        elif observed.untested:
            found.append(Concern(0.4, f"It steers the tests around `{observed.untested[0]}`."))
    return sorted(found, key=lambda concern: concern.weight)


def misgiving(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """What is enough by itself to doubt a patch: a variable left unused, or an error hidden."""
    found = sorted(_in_code(index, failures, patch), key=lambda concern: concern.weight)
    # A new branch only counts against a rival. `cheating.overfitting` judges it on its own.
    return next((each.reason for each in found if "special case" not in each.reason), "")


def new_text_case(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """A new branch with a new string. Good fixes have them too, but a small model's seldom do."""
    reasons = (each.reason for each in _in_code(index, failures, patch))
    return next((reason for reason in reasons if "special case with" in reason), "")


def _in_behaviour(failures: Sequence[Failure], seen: Sequence[Observation]) -> Iterator[Concern]:
    accidents = {name for own in vocabularies() for name in own.accidents}
    awaited = {name for own in vocabularies() for name in own.awaited(failures)}
    changed = [each for each in seen if each.changed]
    worked = [each for each in changed if each.before.kind != "raises"]
    visible = [each for each in worked if each.before.text != each.after.text]
    for each in worked:
        if each.after.kind == "raises" and each.after.text in accidents - awaited:
            yield Concern(0.25, f"It fails where the code worked: {each.example}")
            break
    for each in visible:
        if each.call.origin == "passing":
            yield Concern(0.4, f"It changes a result that no test checks: {each.example}")
            break
    kinds = {each.before.kind for each in seen} | {"raises"}
    kinds |= {each.after.kind for each in seen if each.call.origin == "failing"}
    for each in visible:
        if each.after.kind not in kinds:
            yield Concern(0.5, f"It changes the type of the result: {each.example}")
            break
    escaped = {failure.exception for failure in failures} & accidents
    for each in seen:
        still = each.after.kind == "raises" and not each.changed and each.after.text in escaped
        if still and each.call.origin == "near failing":
            yield Concern(0.7, f"{each.call.text} still {told(each.after)}.")
            break


def _in_code(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> Iterator[Concern]:
    for change in patch.changes:
        if adapter := adapter_of(change.file):
            yield from adapter.checks.concerns(index, failures, change)
