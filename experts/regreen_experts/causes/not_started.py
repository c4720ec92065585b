"""Why the tests did not even start, where a conflict or a missing package is to blame."""

import re
from contextlib import suppress

from regreen_experts.causes import conflict
from regreen_experts.causes.environment.packages import absent
from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.causes.rules import absences
from regreen_experts.runners.dependencies.choice import installation_for
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.history import History

_ERROR = re.compile(r"\b(\w*Error)(?: \[\w+\])?: (?:Error importing plugin \S+ )?(.*)")
_MOST_PACKAGES = 20


def why_not_started(
    index: SymbolIndex, settings: RunnerSettings, error: RegreenError
) -> Cause | None:
    """It explains no tests, since none is known."""
    said = str(error)
    if cause := conflict.before_start(index, History(index).git, said):
        return cause
    errors = (Failure(".", exception, message) for exception, message in _ERROR.findall(said))
    modules = [each.name for own in errors for each in absences(own) if each.kind == "module"]
    manifests = sorted((f for f in index.sources.files if f.endswith("package.json")), key=len)
    named = [file for file in manifests if f" in {file.rpartition('/')[0]} " in said]
    for file in [*named, ".", *manifests[:_MOST_PACKAGES]]:
        with suppress(RegreenError):
            if not (installation := installation_for(index.sources, settings, file)):
                continue
            needed = [installation.needed_for(said), *map(installation.providing, modules)]
            for dependency in (own for own in needed if own and own.declared_in):
                if found := absent(installation, dependency, ""):
                    return Cause(
                        "environment", found.explanation, (), tuple(filter(None, found.steps))
                    )
    return None
