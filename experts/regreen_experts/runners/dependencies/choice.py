"""Chooses the installation that a file's imports come from."""

from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.installation import Installation
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.symbols import family_of


def installation_for(sources: Sources, settings: RunnerSettings, file: str) -> Installation | None:
    """None for the languages whose build tools fetch what is missing by themselves."""
    if family_of(file) == "javascript" or file.endswith("package.json"):
        from regreen_experts.runners.dependencies.node import NodeModules

        return NodeModules(sources, file)
    if family_of(file) in ("python", None):
        from regreen_experts.runners.dependencies.python import PythonEnvironment

        return PythonEnvironment(sources, settings, file)
    return None
