"""Binds a call's arguments to parameters, and writes them for another list of parameters."""

from collections.abc import Mapping, Sequence

from regreen_experts.languages.shared.operations.records import Argument, Call, Parameter

Bound = dict[str, list[Argument]]
"""By the parameter's name. Only one that gathers the rest has several."""


def bound(call: Call, parameters: Sequence[Parameter]) -> Bound | None:
    """None if the call does not fit."""
    found: Bound = {}
    places = [each for each in parameters if each.has_position]
    gatherers = {each.kind: each for each in parameters}
    by_name = {each.name: each for each in parameters if each.kind in ("plain", "keyword")}
    is_spread = False
    for argument in call.arguments[call.skipped :]:
        is_spread = is_spread or is_spreading(argument)
        if argument.keyword:
            own = by_name.get(argument.keyword) or gatherers.get("keywords")
        elif is_spread:
            found.setdefault("*", []).append(argument)
            continue
        else:
            own = places.pop(0) if places else gatherers.get("rest")
        if own is None or (own.name in found and own.kind not in ("rest", "keywords")):
            return None
        found.setdefault(own.name, []).append(argument)
    is_short = any(each.is_required and each.name not in found for each in parameters)
    return None if is_short and not call.is_partial else found


def is_spreading(argument: Argument) -> bool:
    return argument.text.startswith(("*", "...")) or argument.text.endswith("...")


def rewritten(
    call: Call,
    given: Bound,
    parameters: Sequence[Parameter],
    added: Mapping[str, Argument],
    has_keywords: bool,
) -> list[str] | None:
    """The arguments for these parameters, each as near as possible to how it was written."""
    texts = [each.text for each in call.arguments[: call.skipped]]
    named: list[tuple[int, str]] = []
    skipped: list[Parameter] = []
    for parameter in parameters:
        own = given.get(parameter.name) or [a for a in [added.get(parameter.name)] if a]
        if not own:
            skipped += [parameter] * parameter.has_position
        for argument in own:
            is_named = argument.keyword and parameter.kind != "positional"
            if parameter.kind == "keywords":
                named.append((argument.start, argument.text))
            elif (
                has_keywords
                and parameter.kind in ("plain", "keyword")
                and (is_named or named or skipped or parameter.kind == "keyword")
            ):
                rest = argument.text.removeprefix(argument.keyword)
                text = parameter.name + (rest if argument.keyword else f"={argument.value}")
                named.append((argument.start, text))
            elif named or any(not each.default for each in skipped):
                return None
            else:
                texts += [*(each.default for each in skipped), argument.value]
                skipped = []
    spread = given.get("*", [])
    if any(not each.text.startswith("**") for each in spread) and (named or added):
        return None
    named += ((1 << 41, each.text) for each in spread)
    return texts + [text for _, text in sorted(named, key=lambda own: own[0])]
