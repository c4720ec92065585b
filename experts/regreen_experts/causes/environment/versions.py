"""A package in another version than the project asks for, where the failure is about it."""

import re
from collections.abc import Iterator

from regreen_experts.causes.authorship import line_at
from regreen_experts.causes.environment.finding import Finding, Surroundings
from regreen_experts.causes.misspellings import is_misspelling
from regreen_experts.causes.nearby import symbols_near
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.causes.rules import absences, file_at_fault, said_by
from regreen_experts.runners.dependencies.installation import Dependency, Installation
from regreen_experts.symbols import family_of

_WRONG_CALL = re.compile(r"TypeError: .*\b(argument|is not a (function|constructor))")
_MOST_SYMBOLS = 12


def other_version(around: Surroundings, failure: Failure) -> Finding | None:
    """Environments are often a little stale, so the weaker the evidence, the more it takes."""
    file = file_at_fault(failure)
    named, called = set(_named(around, failure)), set(_called(around, failure))
    for module in sorted(named | called | set(_used(around, failure))):
        installation = around.installation(file) if around.is_foreign(file, module) else None
        dependency = installation.providing(module) if installation else None
        if not (
            installation and dependency and (version := installation.installed(dependency.name))
        ):
            continue
        if not (asked := _asked(installation, dependency, version)):
            continue
        if module in named:
            lacking = [each.name for each in absences(failure) if each.kind == "export"]
            names = installation.names_in(module) if lacking else ()
            is_cause = not any(is_misspelling(name, own) for name in lacking for own in names)
        else:
            is_far = module in called and _is_far(dependency, version)
            is_cause = (is_far or _was_just_pinned(around, dependency)) and around.is_untouched
        if is_cause:
            told = (
                f"`{dependency.name}` {version} is installed in {installation.title}, and {asked}."
            )
            return Finding(dependency.name, told, (installation.install(dependency),))
    return None


def _asked(installation: Installation, dependency: Dependency, version: str) -> str:
    """Empty if that version will do."""
    if dependency.locked and version not in dependency.locked:
        return f"{dependency.lock_file} has {' or '.join(dependency.locked)}"
    if dependency.wanted and not installation.allows(dependency, version):
        return f"{dependency.declared_in} asks for `{dependency.wanted}`"
    return ""


def _named(around: Surroundings, failure: Failure) -> Iterator[str]:
    """The modules whose name, type or function the error finds fault with."""
    index, file, found = around.index, file_at_fault(failure), absences(failure)
    for each in found:
        owner = each.owner.partition(".")[0]
        if each.kind in ("module", "export"):
            yield each.owner or each.name
        elif owner and family_of(file) and not index.definitions(owner):
            receivers = {use.receiver for use in index.references(file) if use.name == owner}
            imports = index.outline(file).imports
            yield from (one.module for one in imports if one.bound in (owner, *receivers))
    # An error of this kind names the function that is called, or else one that it lacks.
    callees = [each.owner or each.name for each in found]
    is_misfit = _WRONG_CALL.match(said_by(failure)) and not any(map(index.definitions, callees))
    if is_misfit and failure.frames:
        line = line_at(around.context, failure.frames[-1])
        words = re.findall(r"[\w$]+", failure.message.partition("\n")[0])
        for one in index.outline(file).imports:
            call = re.search(rf"(?<![\w.])({re.escape(one.bound)}[\w.]*)\(", line)
            if call and call[1].rpartition(".")[2] in words:
                yield one.module


def _called(around: Surroundings, failure: Failure) -> Iterator[str]:
    """The modules that the line which raised the error calls."""
    is_assertion = "Assert" in failure.exception or failure.exception == "Failed"
    if failure.frames and not is_assertion:
        line = line_at(around.context, failure.frames[-1])
        for one in around.index.outline(failure.frames[-1].file).imports:
            if re.search(rf"(?<![\w.]){re.escape(one.bound)}[\w.]*\(", line):
                yield one.module


def _used(around: Surroundings, failure: Failure) -> Iterator[str]:
    """The modules that the source nearest to the test calls, if some version was just changed."""
    index = around.index
    symbols = symbols_near(index, [failure]) if around.changed_pins else []
    for symbol in [own for own in symbols if index.is_source(own.file)][:_MOST_SYMBOLS]:
        calls = (use for use in index.references_from(symbol) if use.is_call)
        roots = {(use.receiver or use.name).partition(".")[0] for use in calls}
        yield from (one.module for one in index.outline(symbol.file).imports if one.bound in roots)


def _versions(dependency: Dependency) -> list[str]:
    return list(dependency.locked) or re.findall(r"\d[\w.]*", dependency.wanted)


def _is_far(dependency: Dependency, version: str) -> bool:
    """Whether a breaking release lies between them, or the project has ruled this one out."""

    def series(version: str) -> list[str]:
        parts = version.split(".")
        return parts[: 2 if parts[0] == "0" else 1]

    is_pinned = dependency.locked or re.fullmatch(r"=*\d[\w.]*", dependency.wanted)
    return not is_pinned or series(version) not in map(series, _versions(dependency))


def _was_just_pinned(around: Surroundings, dependency: Dependency) -> bool:
    versions = "|".join(map(re.escape, _versions(dependency)))
    pin = re.compile(rf"(?is){re.escape(dependency.name)}\b.{{0,40}}?({versions})")
    earlier = around.changed_pins.get(dependency.lock_file or dependency.declared_in)
    return earlier is not None and not pin.search(earlier)
