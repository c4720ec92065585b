"""A package that is not installed, or not in the version that the project asks for."""

import re
from collections.abc import Iterator

from regreen_experts.causes.authorship import line_at, word_pattern
from regreen_experts.causes.environment.finding import Finding, Surroundings
from regreen_experts.causes.misspellings import is_misspelling
from regreen_experts.causes.nearby import files_near
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.causes.rules import (
    absences,
    cause_rules,
    file_at_fault,
    said_by,
)
from regreen_experts.locator.missing import missing_module
from regreen_experts.runners.dependencies.installation import Dependency, Installation
from regreen_experts.symbols import family_of, is_test_code

_MAY_NEED_A_PLUG_IN = re.compile(r"FixtureLookupError|Failed: async def|.*jest-environment")
_WRONG_CALL = re.compile(r"TypeError: .*\b(argument|is not a (function|constructor))")


def not_installed(around: Surroundings, failure: Failure) -> Finding | None:
    file, module = file_at_fault(failure), missing_module(failure)
    if not (module or _MAY_NEED_A_PLUG_IN.match(said_by(failure))):
        return None
    if (installation := around.installation(file)) is None:
        return None
    if not module:
        dependency = installation.needed_for(said_by(failure))
        return absent(installation, dependency, "The tests need") if dependency else None
    if not (top := installation.top_of(module)) or around.is_standard(file, module):
        return None
    if home := cause_rules(file).module_files(around.index.sources, file, top):
        return _own_package(around, installation, top, home[0]) if top == module else None
    # The error names only the first part that is missing, and a namespace has many packages.
    imports = around.index.outline(file).imports
    whole = (f"{i.module}.{i.name}".rstrip(".*") for i in imports if i.module.startswith(module))
    dependency = installation.providing(next(whole, module) if "/" not in top else module)
    dependency = (
        dependency if dependency and dependency.declared_in else installation.providing(module)
    )
    if dependency and dependency.declared_in:
        return absent(installation, dependency, "")
    is_written = bool(word_pattern(top).search(around.index.read(file)))
    if (is_written and _is_the_users_own(around, installation, file, top)) or (
        top != module and "/" not in module
    ):
        return None
    who = f"{file} imports" if is_written else "A library needs"
    if dependency:
        return absent(installation, dependency, who)
    explanation = f"{who} `{top}`, which is neither installed in {installation.title} nor declared."
    # A package of that very name may be somebody else's.
    return Finding(top, explanation, (f"Declare and install the package that provides `{top}`",))


def absent(installation: Installation, dependency: Dependency, who: str) -> Finding | None:
    """`who` starts the sentence about a package that the project does not declare."""
    name, where = dependency.name, installation.title
    if installation.installed(name) != "":
        return None
    if file := dependency.declared_in:
        kind = "extra" if dependency.is_extra else "group"
        group = f"the {kind} `{dependency.group}` of " if dependency.group else ""
        explanation = f"`{name}` is declared in {group}{file} and not installed in {where}."
    elif dependency.locked:
        explanation = f"`{name}` is in {dependency.lock_file} and not installed in {where}."
    else:
        explanation = f"{who} `{name}`, which is neither installed in {where} nor declared."
    return Finding(name, explanation, (installation.install(dependency),))


def _own_package(
    around: Surroundings, installation: Installation, top: str, home: str
) -> Finding | None:
    is_in_place = home.startswith("src/") and not around.authorship.is_added(home)
    if not (is_in_place and (step := installation.install_project())):
        return None
    explanation = f"The project's own package `{top}` is not installed in {installation.title}."
    return Finding(top, explanation, (step,))


def _is_the_users_own(
    around: Surroundings, installation: Installation, file: str, top: str
) -> bool:
    """Whether it is a module of the project's that moved or is yet to be written, or a typo."""
    rules, own = cause_rules(file), around.own_modules
    if top in own or around.authorship.ever_had(f"**/{top}.*", f"**/{top}/**"):
        return True
    if top in installation.modules():
        return False
    if is_test_code(file) and rules.new_module(around.index.sources, file, top):
        return True
    known = {*own, *installation.modules(), *(rules.libraries.standard if rules.libraries else ())}
    # `ujson` is no slip for `json`.
    return any(is_typo(top, other) and top[1:] != other and top[0] == other[0] for other in known)


def other_version(around: Surroundings, failure: Failure) -> Finding | None:
    file = file_at_fault(failure)
    for module, is_named in _concerned(around, failure):
        installation = around.installation(file)
        dependency = installation.providing(module) if installation else None
        if not (installation and dependency and (found := _drift(installation, dependency))):
            continue
        lacking = (each.name for each in absences(failure) if each.kind == "export")
        if any(is_misspelling(n, own) for n in lacking for own in installation.names_in(module)):
            continue
        if is_named or _pin_changed(around, dependency):
            return found
    return None


def _drift(installation: Installation, dependency: Dependency) -> Finding | None:
    name, locked = dependency.name, dependency.locked
    if not (version := installation.installed(name)):
        return None
    if locked and version not in locked:
        asked = f"{dependency.lock_file} has {' or '.join(locked)}"
    elif dependency.wanted and not installation.allows(dependency, version):
        asked = f"{dependency.declared_in} asks for `{dependency.wanted}`"
    else:
        return None
    explanation = f"`{name}` {version} is installed in {installation.title}, and {asked}."
    return Finding(name, explanation, (installation.install(dependency),))


def _concerned(around: Surroundings, failure: Failure) -> Iterator[tuple[str, bool]]:
    """The foreign modules that it may be about, and whether the error itself points to each."""
    index, file = around.index, file_at_fault(failure)
    found = absences(failure)
    modules = [
        each.name if each.kind == "module" else each.owner
        for each in found
        if each.kind in ("module", "export")
    ]
    owners = {
        each.owner.partition(".")[0]
        for each in found
        if each.kind in ("member", "keyword", "argument")
    }
    imports = index.outline(file).imports
    for owner in (owner for owner in owners if not index.definitions(owner)):
        receivers = {use.receiver for use in index.references(file) if use.name == owner}
        modules += (one.module for one in imports if one.bound in (owner, *receivers))
    is_assertion = "Assert" in failure.exception or failure.exception == "Failed"
    if failure.frames and not is_assertion and family_of(file):
        line = line_at(around.context, failure.frames[-1])
        called = (i for i in imports if re.search(rf"(?<![\w.]){re.escape(i.bound)}[\w.]*\(", line))
        named = {word for each in found for word in (each.name, *each.owner.split("."))}
        on_line = [one.module for one in called if around.is_foreign(file, one.module)]
        is_misfit = _WRONG_CALL.match(said_by(failure)) and not any(
            map(index.definitions, named - {""})
        )
        if on_line and (is_misfit or not (found or around.authorship.has_changed_source())):
            modules += on_line
    yield from ((own, True) for own in dict.fromkeys(modules) if around.is_foreign(file, own))
    if around.changed_pins:
        for near in files_near(index, [failure])[:8]:
            own = (one.module for one in index.outline(near).imports if index.is_source(near))
            yield from ((module, False) for module in own if around.is_foreign(near, module))


def _pin_changed(around: Surroundings, dependency: Dependency) -> bool:
    """Whether the latest change asked for the version that is not installed yet."""
    versions = dependency.locked or tuple(re.findall(r"\d[\w.]*", dependency.wanted))
    file = dependency.lock_file or dependency.declared_in
    pin = re.compile(
        rf"(?is){re.escape(dependency.name)}\b.{{0,40}}?({'|'.join(map(re.escape, versions))})"
    )
    return file in around.changed_pins and not pin.search(around.changed_pins[file])
