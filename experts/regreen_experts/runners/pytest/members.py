"""Divides a project's Python tests among the folders that they are run from."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from regreen_experts.core.paths import fits_glob, is_in
from regreen_experts.core.sources import Sources
from regreen_experts.core.subfolders import is_example
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES
from regreen_experts.runners.pytest.options import kept_aside, options_in, table_in, text_of
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import NOT_A_PACKAGE, folders_above

MANIFESTS = (*SHARED_FILES, *PYTEST_FILES, "setup.py")
HINTS = ("manage.py", "requirements.txt")
"""These also lie in folders that are only a part of the package around them."""
ENVIRONMENTS = (".venv", "venv", "env", ".conda")
LOCKS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm install",
}
"""With the command that makes an environment from each."""
_TEST_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_OF_TESTS = re.compile(r"(^|/)(tests?|testing)/")


class Member(Struct, frozen=True):
    """A folder whose tests run in a process of their own, which starts there."""

    folder: str = ""
    """Empty at the root."""
    inner: tuple[str, ...] = ()
    """The folders of the members inside it."""

    def holds(self, file: str) -> bool:
        return is_in(file, self.folder) and not any(is_in(file, own) for own in self.inner)

    def is_within(self, path: str) -> bool:
        return path == "." or is_in(self.folder, path)

    def files(self, sources: Sources) -> list[str]:
        return list(filter(self.holds, sources.files)) if self != ROOT else sources.files

    def test_files(self, sources: Sources) -> list[str]:
        return list(filter(_TEST_FILE.search, self.files(sources)))

    def seen(self, path: str) -> str:
        """A path of the project's, from this folder."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}")


ROOT = Member()


def members_of(sources: Sources, settings: RunnerSettings) -> list[Member]:
    """The root comes first, and has every test that no other member has."""
    candidates = package_folders(sources)[1:]
    if not candidates or _names_the_suite(sources, settings):
        return [ROOT]
    division, folders = _Division(sources, settings, candidates), [""]
    for folder in candidates:
        if division.stands_alone(folder, folders_above(folder, folders)[0]):
            folders.append(folder)
    return [
        Member(folder, tuple(own for own in folders if own != folder and is_in(own, folder)))
        for folder in folders
    ]


def package_folders(sources: Sources) -> list[str]:
    """The root, and after it each folder that may be a package, with tests or without."""
    names = (*MANIFESTS, *HINTS)
    files = (posixpath.split(file) for file in sources.files if file.endswith(names))
    return sorted({"", *(own for own, name in files if name in names and not is_sample(own))})


def member_around(members: Iterable[Member], file: str) -> Member:
    return next((member for member in members if member.holds(file)), ROOT)


def is_sample(folder: str) -> bool:
    """Whether a project in it is an example, a fixture or somebody else's."""
    path = f"{folder}/"
    return is_example(path) or bool(NOT_A_PACKAGE.search(path) or _OF_TESTS.search(path))


def is_uv_member(top: Path, folder: str) -> bool:
    return _lists(text_of(Sources(top), "pyproject.toml"), folder) and not is_sample(folder)


def _lists(manifest: str, folder: str) -> bool:
    workspace = table_in(manifest, "tool", "uv", "workspace") or {}

    def is_under(key: str) -> bool:
        globs = workspace.get(key)
        patterns = (PurePosixPath(str(own)) for own in (globs if isinstance(globs, list) else ()))
        return any(fits_glob(folder.split("/"), list(own.parts)) for own in patterns)

    return is_under("members") and not is_under("exclude")


def _names_the_suite(sources: Sources, settings: RunnerSettings) -> bool:
    """Whether the settings describe one run from the root."""
    words = (word.rpartition("=")[2] for word in (*settings.arguments, *settings.test_arguments))
    paths = (word.partition("::")[0] for word in words if word)
    return bool(settings.command) or any(os.path.exists(sources.root / path) for path in paths)


class _Division:
    def __init__(self, sources: Sources, settings: RunnerSettings, folders: Sequence[str]) -> None:
        self._sources, self._folders = sources, folders
        self._chosen = {settings.member, *settings.members}
        """The user works in these, or has settings for them."""
        self._tests = ROOT.test_files(sources)
        self._configured = posixpath.dirname(kept_aside(sources))
        self._clashes: dict[str, bool] = {}

    def stands_alone(self, folder: str, parent: str) -> bool:
        """Whether its tests are run from there, and not with those of the member around it."""
        sources, inside = self._sources, Member(parent).seen
        tests = [file for file in self._tests if is_in(file, folder)]
        own = options_in(sources, folder)
        if not (tests or (own and "--doctest" in own.addopts)) or self._is_part(folder, parent):
            return False
        if folder in self._chosen:
            return True
        has_environment = self._has_environment(folder)
        if not has_environment and own is None and self._is_imported_whole(folder, tests):
            return False
        above = options_in(sources, parent or self._configured)
        has_conftest = self._has(parent, ["conftest.py"])
        manifest = text_of(sources, posixpath.join(parent, "pyproject.toml"))
        is_listed = _lists(manifest, inside(folder))
        if above and not any(above.collects(inside(file)) for file in tests):
            # The suite leaves it out, which is all that an unrelated folder would want.
            is_related = is_listed or inside(folder) in manifest
            return is_related or bool(own) or has_environment or not self._has_tests(parent)
        if not (above or has_conftest or is_listed):
            return True
        if above and above.imports_by_path:
            return has_environment and not above.testpaths
        if above and above.testpaths:
            return not self._has_tests(parent) and self._clash(parent)
        return has_environment or (bool(own) and not has_conftest) or self._clash(parent)

    def _has(self, folder: str, names: Iterable[str]) -> bool:
        return any(self._sources.exists(posixpath.join(folder, name)) for name in names)

    def _has_environment(self, folder: str) -> bool:
        marks = (f"{name}/{mark}" for name in ENVIRONMENTS for mark in ("pyvenv.cfg", "conda-meta"))
        path = self._sources.root / folder
        return any(os.path.exists(path / mark) for mark in (*marks, *LOCKS))

    def _has_tests(self, parent: str) -> bool:
        inner = tuple(own for own in self._folders if own != parent and is_in(own, parent))
        tests = filter(Member(parent, inner).holds, self._tests)
        return not all(map(is_example, tests))

    def _is_part(self, folder: str, parent: str) -> bool:
        """A Python package with a `setup.py` module, say, or the source folder of a Django site."""
        if self._has_environment(folder) or self._has(folder, ["pyproject.toml", *PYTEST_FILES]):
            return False
        if self._has(folder, ["__init__.py"]) and not self._has(folder, ["manage.py"]):
            return True
        sites = [own for own in self._folders if self._has(own, ["manage.py"])]
        if self._has(folder, MANIFESTS) or (folder in sites and len(sites) > 1):
            return False
        return self._has(parent, [*MANIFESTS, "manage.py"])

    def _is_imported_whole(self, folder: str, tests: Sequence[str]) -> bool:
        """Tests that say `from backend.app import` run from above `backend`."""
        top = folder.partition("/")[0]
        homes = (f"{folder}/{base}{top}" for base in ("", "src/"))
        if any(
            (self._sources.root / own).is_dir() or self._has("", [f"{own}.py"]) for own in homes
        ):
            return False
        imports = re.compile(rf"(?m)^\s*(from|import) {re.escape(folder.replace('/', '.'))}\b")
        return any(imports.search(text_of(self._sources, file)) for file in tests)

    def _clash(self, parent: str) -> bool:
        """Whether one pytest would import the tests of two members under one name."""
        if parent not in self._clashes:
            homes = defaultdict(set)
            for file in (own for own in self._tests if is_in(own, parent)):
                top = PurePosixPath(file)
                while top.parent.name and self._has(str(top.parent), ["__init__.py"]):
                    top = top.parent
                homes[top.stem].add(tuple(folders_above(file, self._folders)[:1]))
            self._clashes[parent] = any(len(own) > 1 for own in homes.values())
        return self._clashes[parent]
