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
from regreen_experts.runners.pytest.interpreter import HOW_TO_CHOOSE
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
            declared = (
                own for own in map(installation.providing, modules) if own and own.declared_in
            )
            for dependency in filter(None, [installation.needed_for(said), *declared]):
                # Otherwise the error's own advice, to choose another interpreter, is the better.
                is_known = dependency.declared_in or HOW_TO_CHOOSE not in said
                if is_known and (found := absent(installation, dependency, "The tests need")):
                    steps = tuple(filter(None, found.steps))
                    return Cause("environment", found.explanation, (), steps)
    return None
