"""The project's manifests, and the steps with which each one's package is tested and built."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.javascript.manifest import NAMES, Manifest
from regreen_experts.runners.javascript.script import Scripts, Step
from regreen_experts.runners.tools.tool import folders_above, folders_with

_BUILDS_ALL = re.compile(r"tsc (-b|--build)\b")
_BUILD_SCRIPTS = ("build", "compile", "prepack")
_COMMANDS = {"node": "node --test", "bun": "bun test", "deno": "deno test"}
_SETTINGS = {"vitest": "vitest.config.", "jest": "jest.config.", "mocha": ".mocharc"}


class Workspace:
    def __init__(self, sources: Sources, wanted: str) -> None:
        """With `wanted`, only that runner counts."""
        self._sources, self._wanted = sources, wanted
        self.manifests = list(self._read())
        """Each comes after those above it."""
        self._by_folder = {own.folder: own for own in reversed(self.manifests)}
        self.handed_to = cache(self._handed_to)
        self.steps = cache(lambda manifest, name: Scripts(manifest, self.members).steps(name))

    def _read(self) -> Iterator[Manifest]:
        found = [(f, name) for name in NAMES for f in folders_with(self._sources, name)]
        for folder, name in sorted(found, key=lambda own: own[0]):
            try:
                yield Manifest(self._sources, posixpath.join(folder, name))
            except RegreenError:
                # Further down, it may be an example of a broken file.
                if not (folder or any(file.endswith(".py") for file in self._sources.files)):
                    raise

    def members(self, top: Manifest) -> list[Manifest]:
        below = (own for own in self.manifests if own.folder != top.folder)
        return [own for own in below if top.has_member(own.folder)]

    def top_of(self, manifest: Manifest) -> Manifest | None:
        tops = {own.folder: own for own in self.manifests if own.has_members}
        return next(map(tops.get, folders_above(manifest.folder or ".", tops)), None)

    def _package_of(self, step: Step) -> str:
        return next(iter(folders_above(f"{step.folder or '.'}/-", self._by_folder)), step.home)

    def _handed_to(self, manifest: Manifest) -> set[str]:
        """The other packages in which its test script starts a runner."""
        suites = self.suites_in(self.steps(manifest, "test"))
        return set(map(self._package_of, suites)) - {manifest.folder}

    def kept_by(self, manifest: Manifest) -> list[Step]:
        """The steps of its test script, but for those in such packages."""
        theirs = self.handed_to(manifest)
        return [own for own in self.steps(manifest, "test") if self._package_of(own) not in theirs]

    def given_to(self, manifest: Manifest) -> list[Step]:
        """What the test script of a package above runs in this one, after what it prepares."""
        for folder in reversed(folders_above(manifest.folder or ".", self._by_folder)):
            if manifest.folder in self.handed_to(top := self._by_folder[folder]):
                steps = self.steps(top, "test")
                own = [step for step in steps if self._package_of(step) == manifest.folder]
                before = (s for s in steps[: steps.index(own[0])] if self._prepares(s, top))
                return [replace(step, home=manifest.folder) for step in (*before, *own)]
        return []

    def _prepares(self, step: Step, top: Manifest) -> bool:
        """Whether each member's run needs this step of the top's. Builds are made as needed."""
        is_tops = step.role == "work" and self._package_of(step) == top.folder
        return is_tops and not _BUILDS_ALL.match(step.text)

    def testing(self, manifest: Manifest, *, is_outermost: bool) -> list[Step]:
        """Those of `test`. If that starts no known runner anywhere, one is looked for."""
        if self.suites_in(steps := self.given_to(manifest) or self.kept_by(manifest)):
            return steps
        if self.handed_to(manifest):
            return []
        others = self.other_suites(manifest)
        for kind, start in _SETTINGS.items():
            is_set_up = manifest.text_of(start) or manifest.fields.get(kind)
            if is_set_up or (is_outermost and kind in manifest.needs):
                others.append(self.usual(manifest, kind))
        if manifest.is_deno and is_outermost and not manifest.text_of("package.json"):
            others.append(self.usual(manifest, "deno"))
        found = next(filter(self.suites_in, others), [])
        return [*found, *steps] if found else []

    def other_suites(self, manifest: Manifest) -> list[list[Step]]:
        """Those of each other script for tests, the likeliest to be the usual one first."""
        names = (name for name in manifest.scripts if re.search("test|spec|unit", name))
        chosen = sorted((name for name in names if name != "test"), key=lambda n: "unit" not in n)
        suites = (self.suites_in(self.steps(manifest, name)) for name in chosen)
        return [[s for s in own if self._package_of(s) == manifest.folder] for own in suites]

    def suites_in(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if step.runner and self._wanted in ("", step.runner)]

    def usual(self, manifest: Manifest, kind: str) -> list[Step]:
        return Scripts(manifest, self.members).line(_COMMANDS.get(kind, kind))

    def builds_members(self, manifest: Manifest) -> bool:
        """Whether its test script, or its workspace's, has the members built."""
        scripts = (self.steps(own, "test") for own in (manifest, self.top_of(manifest)) if own)
        return any(s.builds_members or _BUILDS_ALL.match(s.text) for own in scripts for s in own)

    def building(self, manifest: Manifest) -> list[Step]:
        """Those of its own script for that, or else of its workspace's."""
        name = next((name for name in _BUILD_SCRIPTS if name in manifest.scripts), "")
        top = None if name else self.top_of(manifest)
        steps = self.steps(top or manifest, name or "build")
        is_shared = top and any(_BUILDS_ALL.match(step.text) for step in steps)
        if is_shared and manifest.text_of("tsconfig.json"):
            steps = self.usual(manifest, "tsc -b")
        return [step for step in steps if step.role in ("work", "unrun")]
