"""A name that the standard library or an installed package no longer has, or not yet."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from regreen_experts.causes.authorship import line_at, word_pattern
from regreen_experts.causes.environment.finding import Finding, Renaming, Surroundings
from regreen_experts.causes.environment.hints import successor_in
from regreen_experts.causes.misspellings import is_misspelling
from regreen_experts.core.patch import Patch
from regreen_experts.core.spelling import is_typo
from regreen_experts.core.words import counted
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.languages.shared.causes.rules import Absence, Removal, absences, cause_rules
from regreen_experts.locator.missing import is_in_tests
from regreen_experts.runners.dependencies.installation import Installation
from regreen_experts.symbols import SymbolIndex

_GUESSED = "Only its name suggests that `{}` takes the place of `{}`."
_NEAR = 0.6


def removed(around: Surroundings, failure: Failure) -> Finding | None:
    place = failure.frames[-1] if failure.frames else None
    libraries = cause_rules(place.file).libraries if place else None
    absence = next(iter(absences(failure)), None)
    if not (place and libraries and absence):
        return None
    owner, name = _owner_and_name(around, absence, place)
    whole = f"{owner}.{name}" if owner else name
    is_inherited = absence.kind == "member" and is_in_tests(around.index, place)
    removal = libraries.removals.get(whole) or libraries.removals.get(f"*.{name}" * is_inherited)
    if removal and (is_inherited or not around.index.definitions(owner)):
        installation = around.installation(place.file)
        whole = name if is_inherited else whole
        return _from_standard(installation, whole, removal, place) if installation else None
    version = libraries.additions.get(whole) if absence.kind != "member" else None
    if version and whole.partition(".")[0] not in around.own_modules:
        installation = around.installation(place.file)
        return _too_new(installation, whole, version, place) if installation else None
    is_exported = absence.kind != "member" and bool(owner) and around.is_foreign(place.file, owner)
    if not is_exported or around.authorship.is_new(place.file, name):
        return None
    installation = around.installation(place.file)
    return _from_package(around, installation, failure, owner, name) if installation else None


def _owner_and_name(around: Surroundings, absence: Absence, place: Frame) -> tuple[str, str]:
    if absence.kind == "module":
        owner, _, name = absence.name.rpartition(".")
        return ("", absence.name) if "/" in absence.name else (owner, name)
    if absence.kind in ("export", "member"):
        return absence.owner.removeprefix("node:"), absence.name
    if absence.kind != "name":
        return "", ""
    uses = around.index.references(place.file)
    receivers = {use.receiver for use in uses if (use.name, use.line) == (absence.name, place.line)}
    for one in around.index.outline(place.file).imports:
        is_module = one.name in ("", "default") and one.bound in receivers
        if is_module or one.name == absence.name:
            return one.module.removeprefix("node:"), absence.name
    return "", ""


def _from_standard(
    installation: Installation, whole: str, removal: Removal, place: Frame
) -> Finding:
    explanation = f"`{whole}` was removed in {installation.runtime} {removal.version}."
    where = f"in {place.file}:{place.line}"
    if new := removal.successor:
        explanation += f" Its successor is `{new}`."
        step, renaming = f"Use `{new}` {where}", Renaming(whole.rpartition(".")[2], new)
    else:
        explanation += f" {removal.advice}." * bool(removal.advice)
        step, renaming = f"Replace `{whole}` {where}", None
    return Finding(whole, explanation, (step,), place, renaming, wants_edit=True)


def _too_new(installation: Installation, whole: str, version: str, place: Frame) -> Finding:
    needed = f"{installation.runtime} {version}"
    explanation = f"`{whole}` is new in {needed}, and {installation.title} has an older version."
    steps = (
        f"Run the tests with {needed} or later",
        f"Or do without `{whole}` in {place.file}:{place.line}",
    )
    return Finding(whole, explanation, steps, place)


def _from_package(
    around: Surroundings, installation: Installation, failure: Failure, owner: str, name: str
) -> Finding | None:
    place, names = failure.frames[-1], installation.names_in(owner)
    dependency = installation.providing(owner)
    version = installation.installed(dependency.name) if dependency else None
    is_slip = any(
        is_misspelling(name, own) or (sorted(name) == sorted(own) and is_typo(name, own))
        for own in names
    )
    if not (names or version) or name in names or is_slip:
        return None
    package = dependency.name if dependency else installation.top_of(owner)
    which = f"`{package}`{f' {version}' * bool(version)} in {installation.title}"
    whole = f"{owner}.{name}"
    if not word_pattern(name).search(around.index.read(place.file)):
        user = line_at(around.context, place).strip()
        explanation = f"{which} has no `{whole}`, which another library needs for `{user[:80]}`."
        step = f"Upgrade that library, or install the version of `{package}` that it was made for"
        return Finding(whole, explanation, (step,))
    explanation, renaming = f"{which} has no `{whole}`.", None
    if hinted := successor_in(failure.message, name):
        renaming = Renaming(name, hinted)
        explanation += f" The error names `{hinted}` as its successor."
    elif homes := installation.homes_of(owner, name):
        renaming = Renaming(name, f"{homes[0]}.{name}")
        explanation += f" `{homes[0]}` has that name."
    elif near := _nearest(name, names, around.index.read(place.file)):
        renaming = Renaming(name, near, _GUESSED.format(near, name))
        explanation += f" Its nearest name is `{near}`."
    where = f"in {place.file}:{place.line}"
    step = f"Use `{renaming.new}` {where}" if renaming else f"Replace `{name}` {where}"
    steps = (step, f"Or install the version of `{package}` that the code was written for")
    return Finding(whole, explanation, steps, place, renaming, wants_edit=True)


def _nearest(name: str, names: Collection[str], text: str) -> str:
    """A name that the file uses beside the old one is no successor."""
    unused = set(names) - set(re.findall(r"\w+", text))
    alike = sorted(own for own in unused if own[0].isupper() == name[0].isupper())
    around = [own for own in alike if re.search(rf"(?i)(^|_){re.escape(name)}($|_)", own)]
    return "".join(get_close_matches(name, alike, 1, _NEAR) or around[: len(around) == 1])


def following(
    index: SymbolIndex, renaming: Renaming | None, places: Sequence[Frame]
) -> tuple[tuple[Candidate, ...], tuple[Candidate, ...]]:
    """The fix for the source alone; and, if tests use the old name, the edit for them too."""
    libraries = cause_rules(places[0].file).libraries if places else None
    if not (renaming and libraries):
        return (), ()
    edits = libraries.renamed(index, places, renaming.old, renaming.new)
    in_source = [edit for edit in edits if index.is_source(edit.file)]
    candidates = []
    for own in (in_source, edits if edits != in_source else []):
        patch = Patch.of(index.sources, own)
        summary = f"Use `{renaming.new}` in place of `{renaming.old}`"
        summary += f" in {counted(len(patch.changes), 'file')}" * (len(patch.changes) > 1)
        candidates.append((Candidate(patch, "search", summary, renaming.doubt),) * bool(own))
    return candidates[0], candidates[1]
