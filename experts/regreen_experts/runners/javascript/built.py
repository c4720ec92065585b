"""Tests may import a package of the project through what its build made, and not its source."""

import posixpath
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.sources import Sources
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.steps import Ended, run_step
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import is_test_file
from regreen_experts.runners.trees import is_large, remove, scan, writing_in
from regreen_experts.symbols import family_of, is_test_code

_SCRIPTS = ("build", "compile", "prepare", "prepack")
_OUTPUT = re.compile(r"\.?(dist|build|lib|out|es|esm|cjs)([-_.].*)?")
_IMPORTED = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)""")


class Built(Struct, dict=True, eq=False):
    """A package whose entry points are in folders that git ignores."""

    manifest: Manifest
    steps_of: Callable[[Manifest, str], list[Step]]

    @cached_property
    def outputs(self) -> list[str]:
        sources, start = self.manifest.sources, len(self.manifest.folder)
        points = (own for own in self.manifest.entry_points if not own.startswith(".."))
        tops = dict.fromkeys(
            own[: own.find("/", start + 1)] for own in points if "/" in own[start + 1 :]
        )
        return [top for top in tops if _is_output(sources, top)]

    @cached_property
    def steps(self) -> list[Step]:
        name = next((name for name in _SCRIPTS if name in self.manifest.scripts), "")
        steps = self.steps_of(self.manifest, name) if name else []
        return [step for step in steps if step.role in ("work", "unrun")]

    @cached_property
    def is_there(self) -> bool:
        return any((self.manifest.sources.root / own).is_dir() for own in self.outputs)

    @cached_property
    def is_stale(self) -> bool:
        """Whether the user has changed its source since they built it."""
        sources = self.manifest.sources
        made = (stamp[2] for own in self.outputs for _, stamp in scan(sources.root / own))
        last = max(made, default=0)
        for file in filter(self.is_source, sources.files):
            with suppress(OSError):
                if file in sources.buffers or (sources.root / file).stat().st_mtime_ns > last:
                    return True
        return False

    def is_source(self, file: str) -> bool:
        is_inside = file.startswith(f"{self.manifest.folder}/".lstrip("/"))
        return is_inside and family_of(file) == "javascript" and not is_test_code(file)

    def is_imported_by(self, files: Iterable[str]) -> bool:
        """Whether one of these, which are its own, goes through its entry points."""
        name, folder = self.manifest.name, self.manifest.folder or "."
        for file in files:
            text = self.manifest.sources.data(file).decode(errors="replace")
            for module in _IMPORTED.findall(text):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(file), module))
                is_output = path == folder or f"{path}/".startswith(
                    (*(f"{o}/" for o in self.outputs),)
                )
                if is_output if module.startswith(".") else f"{module}/".startswith(f"{name}/"):
                    return True
        return False

    def build(self, context: RunContext) -> Ended:
        """The last build is kept beside the copy, and serves again while the source is the same."""
        sources = context.index.sources
        key = hash(tuple((f, sources.data(f)) for f in sources.files if self.is_source(f)))
        kept = context.scratch("built") / f"{hash(self.manifest.file):x}"
        kept /= "patched" if any(self.is_source(c.file) for c in context.patch.changes) else "own"
        if (kept / str(key)).is_dir():
            self._copy_outputs(
                context, lambda own: (kept / str(key) / own, context.copy.root / own)
            )
            return Ended()
        own_outputs(context, self.outputs)
        for step in self.steps:
            if (ended := run_step(context, step)) != Ended():
                return ended
        remove(kept)
        self._copy_outputs(context, lambda own: (context.copy.root / own, kept / str(key) / own))
        return Ended()

    def _copy_outputs(self, context: RunContext, ends: Callable[[str], tuple[Path, Path]]) -> None:
        with writing_in(context.copy.folder):
            for start, end in map(ends, self.outputs):
                remove(end)
                if start.is_dir():
                    shutil.copytree(start, end, symlinks=True)


def _is_output(sources: Sources, folder: str) -> bool:
    if folder in sources.entries:
        return sources.entries[folder]
    is_named = _OUTPUT.fullmatch(posixpath.basename(folder)) is not None
    return is_named and not (sources.root / folder).exists()


def own_outputs(context: RunContext, folders: Iterable[str]) -> None:
    """A large one is laid as links to the user's files, through which no build may write."""
    for folder in folders:
        original, twin = context.index.sources.root / folder, context.copy.root / folder
        if original.is_dir() and is_large(original):
            with writing_in(context.copy.folder):
                remove(twin)
                shutil.copytree(original, twin, ignore_dangling_symlinks=True)


def used_by(users: Iterable[Manifest], packages: dict[str, Built], own: Built) -> Iterator[Built]:
    """The built packages that these need however indirectly, each after those that it needs."""
    seen = {own.manifest.name}

    def visit(names: Iterable[str]) -> Iterator[Built]:
        for name in names:
            if name in packages and name not in seen:
                seen.add(name)
                yield from visit(packages[name].manifest.needs)
                yield from [packages[name]] * bool(packages[name].outputs)

    for user in users:
        yield from visit(user.needs)
    sources = own.manifest.sources
    start = f"{own.manifest.folder}/".lstrip("/")
    tests = (f for f in sources.files if f.startswith(start) and family_of(f) and is_test_file(f))
    if own.outputs and own.is_imported_by(tests):
        yield own
