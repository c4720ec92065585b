"""Finds the packages that have tests, and how each runs them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.javascript.built import Built, used_by
from regreen_experts.runners.javascript.manifest import NAMES, Manifest
from regreen_experts.runners.javascript.plan import Plan
from regreen_experts.runners.javascript.script import Scripts, Step
from regreen_experts.runners.javascript.suites.bun import Bun
from regreen_experts.runners.javascript.suites.deno import Deno
from regreen_experts.runners.javascript.suites.jest import Jest
from regreen_experts.runners.javascript.suites.mocha import Mocha
from regreen_experts.runners.javascript.suites.node import NodeTest
from regreen_experts.runners.javascript.suites.suite import Suite
from regreen_experts.runners.javascript.suites.vitest import Vitest
from regreen_experts.runners.javascript.tools import HostedTool, ScriptTool
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import (
    NOT_A_PACKAGE,
    Tool,
    Toolchain,
    folders_above,
    folders_with,
    is_test_file,
)
from regreen_experts.symbols import family_of

_SUITES: dict[str, type[Suite]] = {
    own.kind: own for own in (Vitest, Jest, Mocha, NodeTest, Bun, Deno)
}
_BUILDS = re.compile(r"tsc (-b|--build)\b")
_BUILD_SCRIPTS = ("build", "compile", "prepack")
_COMMANDS = {"node": "node --test", "bun": "bun test", "deno": "deno test"}
_SETTINGS = {"vitest": "vitest.config.", "jest": "jest.config.", "mocha": ".mocharc"}
_SIGNS = {
    "node": rb"""["']node:test["']""",
    "bun": rb"""["']bun:test["']""",
    "deno": rb"Deno\.test",
}


class _Finder:
    def __init__(self, sources: Sources, settings: RunnerSettings) -> None:
        self._sources, self._settings = sources, settings
        self._wanted = settings.kind or ""
        self._manifests = list(self._read())
        self._steps = cache(lambda manifest, name: Scripts(manifest, self._members).steps(name))
        self._built = {own.name: Built(own, self._building) for own in self._manifests if own.name}

    def _read(self) -> Iterator[Manifest]:
        """Each comes after those above it."""
        found = [(f, name) for name in NAMES for f in folders_with(self._sources, name)]
        for folder, name in sorted(found, key=lambda own: own[0]):
            try:
                yield Manifest(self._sources, posixpath.join(folder, name))
            except RegreenError:
                # Further down, it may be an example of a broken file.
                if not (folder or any(file.endswith(".py") for file in self._sources.files)):
                    raise

    def _members(self, top: Manifest) -> list[Manifest]:
        below = (own for own in self._manifests if own.folder != top.folder)
        return [own for own in below if top.has_member(own.folder)]

    def _workspace_of(self, manifest: Manifest) -> Manifest | None:
        tops = {own.folder: own for own in self._manifests if own.has_members}
        return next(map(tops.get, folders_above(manifest.folder or ".", tops)), None)

    def plans(self) -> list[Plan]:
        plans: dict[str, Plan] = {}
        for manifest in self._manifests:
            above = next(map(plans.get, folders_above(manifest.folder or ".", plans)), None)
            if manifest.folder in plans or not (steps := self._script(manifest, above is None)):
                continue
            plan, top = self._plan(manifest, steps), self._workspace_of(manifest)
            own = list(plan.suites.values())
            is_member = top is not None and top.has_member(manifest.folder)
            is_installed = (self._sources.root / manifest.folder / "node_modules").is_dir()
            if above and is_member and not any(step.hands_on for step in above.steps):
                # The runner at the top of a workspace may run its members' tests too.
                plans[above.manifest.folder] = replace(above, members=[*above.members, plan])
            elif above and top and not (is_member or is_installed):
                # An example or a template, which the workspace's own command leaves out.
                plans[above.manifest.folder] = replace(above, spares=[*above.spares, *own])
            else:
                is_aside = top is not None and not (is_member or is_installed)
                plans[manifest.folder] = replace(plan, is_aside=is_aside)
        if kind := self._kind_of_the_rest(plans):
            top = Manifest(self._sources, "package.json")
            plans[""] = self._plan(top, self._usual(top, kind))
        plans = {folder: _without_theirs(plan, plans) for folder, plan in plans.items()}
        for top in (own for own in self._manifests if not own.is_deno):
            if top.folder not in plans or not plans[top.folder].suites:
                self._hand_down(top, plans)
        return [plan for plan in plans.values() if plan.suites]

    def _hand_down(self, top: Manifest, plans: dict[str, Plan]) -> None:
        """A script that leaves all tests to other packages has the last of them run its steps."""
        steps = self._steps(top, "test")
        if not any(step.hands_on or step.runner for step in steps):
            return
        start = f"{top.folder}/".lstrip("/")
        below = [f for f, own in plans.items() if f.startswith(start) and own.suites]
        if last := next((f for f in reversed(below) if not plans[f].is_aside), None):
            own = (step for step in steps if step.role != "idle" and not step.runner)
            plans[last] = replace(plans[last], steps=[*plans[last].steps, *own])

    def _script(self, manifest: Manifest, is_outermost: bool) -> list[Step]:
        """The steps of `test`. If it has no known runner, those of one are added."""
        top = self._workspace_of(manifest)
        names = dict.fromkeys(step.hands_on for step in (self._steps(top, "test") if top else ()))
        handed = [self._steps(manifest, name) for name in names if name]
        steps = [step for own in handed if self._has_suite(own) for step in own]
        if self._has_suite(steps := steps or self._steps(manifest, "test")):
            return steps
        is_handed_on = any(step.hands_on for step in steps)
        others = [] if is_handed_on else [*map(self._suites_in, self._other_scripts(manifest))]
        for kind, start in _SETTINGS.items():
            is_set_up = manifest.text_of(start) or manifest.fields.get(kind)
            if not is_handed_on and (is_set_up or (is_outermost and kind in manifest.needs)):
                others.append(self._usual(manifest, kind))
        if manifest.is_deno and is_outermost and not manifest.text_of("package.json"):
            others.append(self._usual(manifest, "deno"))
        found = next(filter(self._has_suite, others), [])
        return [*found, *steps] if found else []

    def _other_scripts(self, manifest: Manifest) -> list[list[Step]]:
        names = (name for name in manifest.scripts if re.search("test|spec|unit", name))
        chosen = sorted((name for name in names if name != "test"), key=lambda n: "unit" not in n)
        return [self._steps(manifest, name) for name in chosen]

    def _suites_in(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if step.runner and self._wanted in ("", step.runner)]

    def _has_suite(self, steps: Sequence[Step]) -> bool:
        return bool(self._suites_in(steps))

    def _usual(self, manifest: Manifest, kind: str) -> list[Step]:
        return Scripts(manifest, self._members).line(_COMMANDS.get(kind, kind))

    def _plan(self, manifest: Manifest, steps: Sequence[Step]) -> Plan:
        chosen = self._suites_in(steps)
        steps = [step for step in steps if step in chosen or not step.runner]
        others = (step for own in self._other_scripts(manifest) for step in self._suites_in(own))
        known = {step.text for step in chosen}
        spares = {step.text: self._suite(step) for step in others if step.text not in known}
        top = self._workspace_of(manifest)
        around = [*steps, *(self._steps(top, "test") if top else ())]
        own = self._built.get(manifest.name) or Built(manifest, self._building)
        return Plan(
            manifest,
            steps,
            {step: self._suite(step) for step in chosen},
            spares=list(spares.values()),
            built=list(used_by([manifest, *self._members(manifest)], self._built, own)),
            builds_members=any(step.builds_members or _BUILDS.match(step.text) for step in around),
        )

    def _suite(self, step: Step) -> Suite:
        return _SUITES[step.runner](step, self._settings.test_arguments)

    def _building(self, manifest: Manifest) -> list[Step]:
        """The steps of its own script for that, or else of its workspace's."""
        name = next((name for name in _BUILD_SCRIPTS if name in manifest.scripts), "")
        if name or not (top := self._workspace_of(manifest)):
            steps = self._steps(manifest, name)
        else:
            steps = self._steps(top, "build")
            if any(_BUILDS.match(step.text) for step in steps) and manifest.text_of(
                "tsconfig.json"
            ):
                steps = self._usual(manifest, "tsc -b")
        return [step for step in steps if step.role in ("work", "unrun")]

    def _kind_of_the_rest(self, plans: dict[str, Plan]) -> str:
        """The runner of the test files that are in no package, by what they import."""
        if self._wanted and not plans:
            return self._wanted
        files = (f for f in self._sources.files if family_of(f) == "javascript" and is_test_file(f))
        loose = (f for f in files if not folders_above(f, plans) and not NOT_A_PACKAGE.search(f))
        texts = map(self._sources.data, loose)
        return next(
            (k for text in texts for k, sign in _SIGNS.items() if re.search(sign, text)), ""
        )


def _without_theirs(plan: Plan, plans: dict[str, Plan]) -> Plan:
    """A script that only enters another package and runs its tests leaves that to it."""
    own = plan.manifest.folder
    theirs = [s for s in plan.steps if s.folder != own and s.folder in plans and s.runner]
    suites = {step: suite for step, suite in plan.suites.items() if step not in theirs}
    return replace(plan, steps=[step for step in plan.steps if step not in theirs], suites=suites)


def _packages(sources: Sources, settings: RunnerSettings, builds: Path) -> Iterator[Tool]:
    for plan in _Finder(sources, settings).plans():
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
