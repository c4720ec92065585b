"""What Regreen finds on this machine for a project, and how to mend what it does not."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen.api.installation import left_out
from regreen.api.roots import can_be_project, no_project
from regreen.api.workspace import Workspace
from regreen.folders import config_folder
from regreen.settings import weigh
from regreen.settings.approvals import describe
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.layers import DESCRIPTIONS, WHOLE, layer_for
from regreen_experts.runners.confinement.sandbox import bubblewrap
from regreen_experts.runners.pytest.frameworks import find_frameworks
from regreen_experts.runners.pytest.interpreter import interpreter_for
from regreen_experts.runners.pytest.members import Member
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool

State = Literal["ok", "note", "broken"]


class Check(Struct, frozen=True):
    name: str
    state: State
    found: str
    remedy: str = ""


def check_health(workspace: Workspace) -> list[Check]:
    """Runs the interpreter, and no test."""
    if not can_be_project(workspace.root):
        return [Check("project", "broken", str(no_project(workspace.root)))]
    member = f", in its member {workspace.member}" * bool(workspace.member)
    project = Check("project", "ok", f"{workspace.root}{member}")
    try:
        workspace.settings(ask=True)
    except RegreenError as error:
        return [project, Check("settings", "broken", str(error))]
    checks = [project, _settings(workspace), *_runner(workspace)]
    return [*checks, _confinement(workspace), _model(workspace), *_installation()]


def _installation() -> list[Check]:
    return [Check("installation", "note", " ".join(lost))] if (lost := left_out()) else []


def _settings(workspace: Workspace) -> Check:
    in_force, waiting = weigh(
        workspace.root, workspace.flags, workspace.editor, workspace.members()
    )
    if waiting:
        listed = "; ".join(map(describe, waiting))
        return Check("settings", "note", f"Not approved: {listed}", "Run `regreen approve`.")
    listed = ", ".join(f"{choice.key.name} from {choice.origin}" for choice in in_force)
    return Check(
        "settings", "ok", listed or f"Defaults. Yours go in {config_folder() / 'config.yaml'}"
    )


def _runner(workspace: Workspace) -> list[Check]:
    try:
        packages = workspace.testing.packages()
    except RegreenError as error:
        return [Check("runner", "broken", str(error))]
    sources, settings = workspace.snapshot().sources, workspace.settings().runner
    pythons = (check for own in packages.members for check in _python(sources, settings, own))
    checks = [*dict.fromkeys(pythons), *map(_tool, packages.tools)]
    if not any((check.name, check.state) == ("runner", "ok") for check in checks):
        return checks
    # The packages that work can still be repaired.
    return [replace(own, state="note") if own.state == "broken" else own for own in checks]


def _tool(tool: Tool) -> Check:
    try:
        return Check("runner", "ok", f"{tool.title}{tool.where}: {tool.version()}")
    except RegreenError as error:
        return Check("runner", "broken", str(error))


def _python(sources: Sources, settings: RunnerSettings, member: Member) -> list[Check]:
    settings, where = settings.of(member.folder), f" in {member.folder}" * bool(member.folder)
    try:
        frameworks = find_frameworks(sources, settings, member)
        found = interpreter_for(sources, settings, member)
        found = found.checked(needs_pytest=frameworks.needs_pytest)
    except RegreenError as error:
        return [
            Check("interpreter", "broken", f"For the tests{where}: " * bool(where) + str(error))
        ]
    commands = frameworks.commands
    if "pytest" in commands and found.pytest_version:
        runner = f"pytest {found.pytest_version}"
    else:
        runner = f"Django ({' '.join(commands['django'])})" if "django" in commands else "unittest"
    return [
        Check("interpreter", "ok", f"Python {found.version} at {found.path} ({found.found_by})"),
        Check("runner", "ok", runner + where),
    ]


def _confinement(workspace: Workspace) -> Check:
    settings = workspace.settings().runner
    if (layer := layer_for(settings)) == "sandbox":
        try:
            bubblewrap()
        except RegreenError as error:
            return Check("confinement", "broken", str(error))
    where = "Behind `test_prefix`: " * bool(settings.prefix)
    if settings.prefix and settings.confinement == "auto":
        try:
            wrapper = next((tool.wrapper() for tool in workspace.testing.packages().tools), None)
        except RegreenError as error:
            return Check("confinement", "broken", str(error))
        if wrapper is None:
            found = "Landlock and seccomp if it has them, or else Python's guard"
            return Check("confinement", "ok", where + found)
        layer = wrapper.far(settings).layer
    if layer in WHOLE:
        return Check("confinement", "ok", where + DESCRIPTIONS[layer])
    rest = "Regreen asks before it runs changed code in other languages that could do harm."
    return Check("confinement", "note", where + DESCRIPTIONS[layer], "" if layer == "off" else rest)


def _model(workspace: Workspace) -> Check:
    status = workspace.model_status()
    state: State = "broken" if status.broken else "ok" if status.name else "note"
    found = ": ".join(filter(None, (status.name, status.detail)))
    return Check("model", state, found, status.remedy)
