"""Tests may import a package of the project through what its build made, and not its source."""

import posixpath
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.sources import Sources
from regreen_experts.runners.javascript.imports import IMPORT
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.steps import Ended, run_step
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import is_test_file
from regreen_experts.runners.trees import is_large, remove, scan, writing_in
from regreen_experts.symbols import family_of, is_test_code

_OUTPUT = re.compile(r"\.?(dist|build|lib|out|es|esm|cjs)([-_.].*)?")


class Built(Struct, dict=True, eq=False):
    """A package whose entry points may be in folders that git ignores."""

    manifest: Manifest
    steps_of: Callable[[Manifest], list[Step]]
    """Gives the steps that build it."""

    @cached_property
    def outputs(self) -> list[str]:
        folder = self.manifest.folder
        paths = (posixpath.relpath(own, folder or ".") for own in self.manifest.entry_points)
        names = (path.partition("/")[0] for path in paths if not path.startswith(("..", "*")))
        tops = dict.fromkeys(posixpath.join(folder, name) for name in names)
        return [top for top in tops if _is_output(self.manifest.sources, top)]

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
        return (
            self.manifest.holds(file) and family_of(file) == "javascript" and not is_test_code(file)
        )

    def is_source_to(self, tests: Sequence[str]) -> bool:
        """Whether these test files are its own, and import none of its entry points."""
        is_own = all(self.manifest.holds(file) and family_of(file) for file in tests)
        return is_own and not any(map(self._imports_output, tests))

    def _imports_output(self, file: str) -> bool:
        sources, folder = self.manifest.sources, self.manifest.folder or "."
        text = sources.data(file).decode(errors="replace") if sources.exists(file) else ""
        outputs = tuple(f"{own}/" for own in self.outputs)
        for module in IMPORT.findall(text):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file), module))
            if module.startswith(".") and (path == folder or f"{path}/".startswith(outputs)):
                return True
            if self.manifest.name and f"{module}/".startswith(f"{self.manifest.name}/"):
                return True
        return False

    def build(self, context: RunContext, done: dict[tuple[str, str], Ended]) -> Ended:
        """The last build is kept beside the copy, and serves again while the source is the same.

        `done` has the steps that have run for other packages, since one may build them all.
        """
        sources, root = context.index.sources, context.copy.root
        is_patched = any(self.is_source(change.file) for change in context.patch.changes)
        shelf = context.scratch("built") / f"{hash((self.manifest.file, is_patched)):x}"
        texts = tuple((file, sources.data(file)) for file in sources.files if self.is_source(file))
        kept = shelf / f"{hash(texts):x}"
        if kept.is_dir():
            self._copy_outputs(context, kept, root)
            return Ended()
        if not (steps := self.steps_of(self.manifest)):
            return Ended(why_not="it has no `build` script")
        own_outputs(context, self.outputs)
        for step in steps:
            if (key := (step.folder, step.text)) not in done:
                done[key] = run_step(context, step)
            if done[key] != Ended():
                return done[key]
        remove(shelf)
        self._copy_outputs(context, root, kept)
        return Ended()

    def _copy_outputs(self, context: RunContext, start: Path, end: Path) -> None:
        with writing_in(context.copy.folder):
            for own in self.outputs:
                remove(end / own)
                if (start / own).is_dir():
                    shutil.copytree(start / own, end / own, symlinks=True)


def _is_output(sources: Sources, folder: str) -> bool:
    if folder in sources.entries:
        return sources.entries[folder] and (sources.root / folder).is_dir()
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
    files = own.manifest.sources.files if own.outputs else ()
    if not own.is_source_to(
        [file for file in files if own.manifest.holds(file) and is_test_file(file)]
    ):
        yield own
