"""A copy in which builds are incremental, and from which nothing leads back to the original."""

import os
import posixpath
import re
import shutil
import time
from collections.abc import Callable, Collection, Container, Iterable
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.trees import is_large, remove

_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")

_SAMPLE = re.compile(r"(^|/)_*(fixtures?|testdata|mocks|samples)_*/")
"""Where packages are the data of tests, which can tell a link from a folder."""
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")


def packages_state(folder: Path) -> tuple[object, ...]:
    """It changes when a package is installed in the `node_modules` here or in one above."""
    state: list[object] = []
    for packages in (own / "node_modules" for own in (folder, *folder.parents)):
        with suppress(OSError):
            names = os.listdir(packages)
            state.append(hash(frozenset(name for name in names if not name.startswith("."))))
            state += ((packages / n).stat().st_mtime_ns for n in _INSTALL_RECORDS if n in names)
    return tuple(state)


class BuildCopy(Copy):
    """It starts without the user's build folders, and keeps its own from run to run."""

    def __init__(
        self,
        sources: Sources,
        folder: Path,
        outputs: Iterable[str],
        with_paths: Container[str],
        beyond: Collection[Path] = (),
        seen: Callable[[Path], str] | None = None,
    ) -> None:
        """`with_paths` names the files in which paths to the original must lead into the copy.

        `seen` spells a path as the tests see it.
        """
        self._with_paths = with_paths
        self._seen = seen or str
        self.made = time.time_ns()
        self._outputs = tuple(f"{output}/" for output in outputs)
        self._written: dict[str, tuple[int, int]] = {}
        self._built: dict[str, tuple[int, int]] = {}
        self._above = packages_state(sources.root.parent)
        super().__init__(sources, folder, beyond)
        # Node looks for packages in every folder above, too.
        for original, twin in zip(sources.root.parents, self.root.parents, strict=False):
            if twin.is_relative_to(folder) and (original / "node_modules").is_dir():
                remove(twin / "node_modules")
                self._unlinked.pop(twin / "node_modules", None)
                self._link_packages(original / "node_modules", twin / "node_modules")

    def is_whole(self) -> bool:
        return super().is_whole() and self._above == packages_state(self.sources.root.parent)

    def advance(self, sources: Sources) -> dict[str, bytes | None]:
        """What the user's own builds wrote is no change, and ours are kept where they can be."""
        changed = super().advance(sources)
        changed = {e: own for e, own in changed.items() if not f"{e}/".startswith(self._outputs)}
        # A build leaves behind what it made of a file that is gone, such as a test's class.
        gone = [file for file in {*self._written, *changed} if not sources.exists(file)]
        for output in self._outputs:
            folder = posixpath.dirname(output.rstrip("/"))
            if any(file.startswith(f"{folder}/".lstrip("/")) for file in gone):
                remove(self.root / output)
        for file in gone:
            self._written.pop(file, None)
            self._built.pop(file, None)
        for file in changed.keys() - self._written.keys():
            # It has the original's time, which may be earlier than our last build.
            if (path := self.root / file).is_file() and not path.is_symlink():
                os.utime(path)
                self._count_as_clean(file)
        return changed

    def _remove(self, entry: str) -> None:
        if not f"{entry}/".startswith(self._outputs):
            top = self.root / entry
            if top.name == "node_modules":
                self._unscanned = [own for own in self._unscanned if top not in own.parents]
            super()._remove(entry)

    def note_build(self) -> None:
        self._built |= self._written

    def outdate(self, suffix: str) -> None:
        """Make these files newer than anything that was built."""
        self._built, self.made = {}, time.time_ns()
        for file in [file for file in self._written if file.endswith(suffix)]:
            with suppress(FileNotFoundError):
                self._write(file, (self.root / file).read_bytes())
        self.note_build()

    def _is_kept(self, entry: str) -> bool:
        return f"{entry}/".startswith(self._outputs) or "/node_modules/" in f"/{entry}/"

    def _stamps(self) -> dict[str, tuple[int, int, int]]:
        return {entry: own for entry, own in super()._stamps().items() if not self._is_kept(entry)}

    def _lay(self, entry: str, ignored: bool = False) -> None:
        name, original = posixpath.basename(entry), self.sources.root / entry
        if name == "node_modules" and _SAMPLE.search(entry) and not is_large(original):
            shutil.copytree(original, self.root / entry, symlinks=True, dirs_exist_ok=True)
        elif name == "node_modules":
            self._link_packages(original, self.root / entry)
        elif self._is_kept(entry):
            return
        elif name in self._with_paths and self.sources.exists(entry) and not original.is_symlink():
            roots = (
                self._seen(root).replace(os.sep, "/") for root in (self.sources.root, self.root)
            )
            theirs, ours = map(str.encode, roots)
            whole = rb"(?<![\w./-])" + re.escape(theirs) + rb"(?![\w.-])"
            self._write(entry, re.sub(whole, lambda _: ours, self.sources.data(entry)))
        elif entry in self._written and self.sources.exists(entry):
            self._write(entry, self.sources.data(entry))
        else:
            super()._lay(entry, ignored)

    def _write(self, file: str, data: bytes) -> None:
        """Builds go by times: a file is new exactly if it differs from what was built last."""
        super()._write(file, data)
        digest, moment = self._built.get(file, (None, 0))
        moment = moment if digest == hash(data) else time.time_ns()
        self._written[file] = hash(data), moment
        os.utime(self.root / file, ns=(moment, moment))

    def _link_packages(self, original: Path, twin: Path) -> None:
        """Link each installed package. One of the project's own leads into the copy instead."""
        twin.mkdir(parents=True, exist_ok=True)
        for package in original.iterdir():
            if (package.name.startswith("@") or package.name == ".bin") and package.is_dir():
                self._link_packages(package, twin / package.name)
            elif package.name not in _CACHES and package.exists():
                own = self.sources.relative(package)
                is_own = own is not None and "node_modules" not in own.split("/")
                self._stand_in(self.root / own if own and is_own else package, twin / package.name)
                self._unscanned += filter(os.path.lexists, [twin / package.name])
