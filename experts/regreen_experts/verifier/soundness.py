"""Faults in new code that show without running it, which matters where no test would."""

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.languages.adapter import adapter_of, checks_for
from regreen_experts.languages.shared.checks.interface import Addition, new_syntax_error
from regreen_experts.symbols import SymbolIndex


def malformed(index: SymbolIndex, patch: Patch) -> str:
    """Why the patch is not worth a test run, or an empty string."""
    if not patch.changes:
        return "It changes nothing."
    patched = SymbolIndex(patch.laid_over(index.sources))
    for file in (change.file for change in patch.changes):
        # The grammar can be behind the language, so an error that was there is no proof.
        if patched.outline(file).has_errors and not index.outline(file).has_errors:
            return f"It leaves a syntax error in {file}."
        try:
            patched.sources.data(file)
        except RegreenError as error:
            return str(error)
    return ""


def unsound(change: Change) -> str:
    """What is wrong after the change and was not before, if anything."""
    adapter = adapter_of(change.file)
    return adapter.checks.unsound(change) if adapter else new_syntax_error(change)


def beyond(sources: Sources, change: Change, allowed: Addition) -> str:
    """Docstrings and type hints are accepted only if they leave the code as it was."""
    return checks_for(change.file).beyond(sources, change, allowed)
