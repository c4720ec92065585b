"""A package that is not installed."""

import re

from regreen_experts.causes.authorship import word_pattern
from regreen_experts.causes.environment.finding import Finding, Surroundings
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.causes.rules import (
    cause_rules,
    file_at_fault,
    said_by,
)
from regreen_experts.locator.missing import missing_module
from regreen_experts.runners.dependencies.installation import Dependency, Installation
from regreen_experts.symbols import is_test_code

_MAY_NEED_A_PLUG_IN = re.compile(r"FixtureLookupError|Failed: async def|.*jest-environment")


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
    explanation = f"{who} `{top}`, which is not installed in {installation.title}."
    # A package of that very name may be somebody else's.
    steps = [f"Install the package that provides `{top}`, and see that the project declares it"]
    if is_test_code(file) and around.authorship.is_new(file, top):
        steps.append(f"Or write `{top}`, if it is to be the project's own")
    return Finding(top, explanation, tuple(steps))


def absent(installation: Installation, dependency: Dependency, who: str) -> Finding | None:
    """`who` starts the sentence about a package whose declaration was not found."""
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
        explanation = f"{who} `{name}`, which is not installed in {where}."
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
