"""Finds the packages that have tests, and how each runs them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.javascript.built import Built, used_by
from regreen_experts.runners.javascript.manifest import NAMES, Manifest
from regreen_experts.runners.javascript.plan import Plan
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.suites.bun import Bun
from regreen_experts.runners.javascript.suites.deno import Deno
from regreen_experts.runners.javascript.suites.jest import Jest
from regreen_experts.runners.javascript.suites.mocha import Mocha
from regreen_experts.runners.javascript.suites.node import NodeTest
from regreen_experts.runners.javascript.suites.suite import Suite
from regreen_experts.runners.javascript.suites.vitest import Vitest
from regreen_experts.runners.javascript.tools import HostedTool, ScriptTool
from regreen_experts.runners.javascript.workspace import Workspace
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import (
    NOT_A_PACKAGE,
    Tool,
    Toolchain,
    folders_above,
    is_test_file,
)
from regreen_experts.symbols import family_of

_SUITES: dict[str, type[Suite]] = {
    own.kind: own for own in (Vitest, Jest, Mocha, NodeTest, Bun, Deno)
}
_SIGNS = {
    "node": rb"""["']node:test["']""",
    "bun": rb"""["']bun:test["']""",
    "deno": rb"Deno\.test",
}


class _Planner:
    def __init__(self, sources: Sources, settings: RunnerSettings) -> None:
        self._sources, self._settings = sources, settings
        self._workspace = workspace = Workspace(sources, settings.kind or "")
        named = (own for own in workspace.manifests if own.name)
        self._built = {own.name: Built(own, workspace.building) for own in named}

    def plans(self) -> list[Plan]:
        workspace, plans = self._workspace, dict[str, Plan]()
        for manifest in (own for own in workspace.manifests if own.folder not in plans):
            above = next(map(plans.get, folders_above(manifest.folder or ".", plans)), None)
            if not (steps := workspace.testing(manifest, is_outermost=above is None)):
                continue
            plan, top = self._plan(manifest, steps), workspace.top_of(manifest)
            is_member = top is not None and top.has_member(manifest.folder)
            is_installed = (self._sources.root / manifest.folder / "node_modules").is_dir()
            if workspace.given_to(manifest) or not top or (is_installed and not is_member):
                plans[manifest.folder] = plan
            elif above and is_member:
                # The runner at the top of a workspace may run its members' tests too.
                plans[above.manifest.folder] = replace(above, members=[*above.members, plan])
            elif above:
                # An example or a template, which the workspace's own command leaves out.
                spares = [*above.spares, *plan.suites.values()]
                plans[above.manifest.folder] = replace(above, spares=spares)
            else:
                plans[manifest.folder] = replace(plan, is_aside=not is_member)
        for top in (own for own in workspace.manifests if own.folder not in plans):
            self._hand_down(top, plans)
        if kind := self._kind_of_the_rest(plans):
            top = Manifest(self._sources, "package.json")
            plans[""] = self._plan(top, workspace.usual(top, kind))
        return list(plans.values())

    def _hand_down(self, top: Manifest, plans: dict[str, Plan]) -> None:
        """A script that leaves all tests to other packages has the last of them run its checks."""
        if last := max(self._workspace.handed_to(top) & plans.keys(), default=None):
            known = {(step.folder, step.words) for step in plans[last].steps}
            rest = (s for s in self._workspace.kept_by(top) if (s.folder, s.words) not in known)
            plans[last] = replace(plans[last], steps=[*plans[last].steps, *rest])

    def _plan(self, manifest: Manifest, steps: Sequence[Step]) -> Plan:
        workspace = self._workspace
        chosen = workspace.suites_in(steps)
        others = {step.text: step for own in workspace.other_suites(manifest) for step in own}
        known = {step.text for step in chosen}
        own = self._built.get(manifest.name) or Built(manifest, workspace.building)
        return Plan(
            manifest,
            [step for step in steps if step in chosen or not step.runner],
            {step: self._suite(step) for step in chosen},
            spares=[self._suite(step) for text, step in others.items() if text not in known],
            built=list(used_by([manifest, *workspace.members(manifest)], self._built, own)),
            builds_members=workspace.builds_members(manifest),
        )

    def _suite(self, step: Step) -> Suite:
        return _SUITES[step.runner](step, self._settings.test_arguments)

    def _kind_of_the_rest(self, plans: dict[str, Plan]) -> str:
        """The runner of the test files that are in no package, by what they import."""
        if self._settings.kind and not plans:
            return self._settings.kind
        files = (f for f in self._sources.files if family_of(f) == "javascript" and is_test_file(f))
        loose = (f for f in files if not folders_above(f, plans) and not NOT_A_PACKAGE.search(f))
        texts = map(self._sources.data, loose)
        kinds = (kind for text in texts for kind, sign in _SIGNS.items() if re.search(sign, text))
        return next(kinds, "")


def _packages(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    for plan in _Planner(sources, settings).plans():
        is_hosted = HostedTool.fits(plan) and not settings.prefix
        yield (HostedTool if is_hosted else ScriptTool)(plan, settings)


def _zones(user: UserFolders) -> Zones:
    caches = [user.named("npm_config_cache", user.home / ".npm"), user.home / ".bun"]
    return dict.fromkeys([*caches, user.named("DENO_DIR", user.cache / "deno")], "quiet")


JAVASCRIPT = Toolchain(
    family="javascript",
    kinds=tuple(_SUITES),
    find=_packages,
    not_found="No package.json above it names Vitest, Jest, Mocha, Bun, Deno or `node --test`",
    manifest="package.json",
    more_manifests=NAMES[1:],
    workspace_marks={"package.json": '"workspaces"', "pnpm-workspace.yaml": "", "lerna.json": ""}
    | dict.fromkeys(NAMES[1:], '"workspace"'),
    package_name=r'"name"\s*:\s*"([^"]+)',
    settings_files=("tsconfig",),
    started_by=r"""["'`/](node|npm|npx|pnpm|yarn)["'` ]|\w\.[cm]?[jt]s["'`]""",
    files_with_paths=("package.json",),
    variables_with_paths=("NODE_PATH", "NODE_OPTIONS"),
    zones=_zones,
)
