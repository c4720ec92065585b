"""What a runner's folder tells of its packages: how to find them, and what they depend on."""

import posixpath
import re
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path, PurePosixPath

from msgspec import Struct

from regreen_experts.core.sources import Sources
from regreen_experts.runners.confinement.zones import UserFolders, Zones
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.symbols import Family, language_of

NOT_A_PACKAGE = re.compile(
    r"(^|/)(testdata|(__)?fixtures?(__)?|vendor|third[_-]?party|templates?|src/(it|test|main)"
    r"|target|\.[^/]+)/"
)
"""The folders in which a manifest is an example or somebody else's."""


class Toolchain(Struct, frozen=True, kw_only=True):
    family: Family | None
    """None if it takes the files of any language."""
    kinds: tuple[str, ...]
    """The values of the `runner` setting that choose it."""
    find: Callable[[Sources, RunnerSettings, Path], Iterable[Tool]] | None
    """A tool for each package. The path is a folder for builds that outlast a session.

    None for the default toolchain, whose one package is the whole project.
    """
    not_found: str = ""
    """Tells the user why a test file belongs to no package."""
    suffixes: tuple[str, ...] = ()
    """Of files that it builds too, in languages that the index does not know."""
    more_tests: str = "(?!)"
    """A pattern for files that may hold tests, although their language does not say so."""
    reports_classes: bool = False
    """Whether a test's id may start with a class that has no file in the project."""
    manifest: str = ""
    """The name of the file that makes a folder a package."""
    package_name: str = ""
    """A pattern for the name in a manifest, by which other packages depend on that one."""
    settings_files: tuple[str, ...] = ()
    """How the names of a package's other settings files start."""
    started_by: str = ""
    """A pattern for code in another language that starts a program in this one."""
    outputs: Mapping[str, tuple[str, ...]] = {}
    """By the name of a build file, the folders beside it that builds write into."""
    files_with_paths: tuple[str, ...] = ()
    """These files and variables may name the project's root, so a copy gets its own in them."""
    variables_with_paths: tuple[str, ...] = ()
    zones: Callable[[UserFolders], Zones] = lambda user: {}
    """Its caches and settings outside the project."""


def is_test_file(file: str) -> bool:
    language = language_of(file)
    return language is not None and re.search(language.test_file, file) is not None


def folders_with(sources: Sources, manifest: str) -> list[str]:
    """Each comes after the ones above it."""
    files = (file for file in sources.files if posixpath.basename(file) == manifest)
    return sorted(posixpath.dirname(file) for file in files if not NOT_A_PACKAGE.search(file))


def folders_above(path: str, folders: Container[str]) -> list[str]:
    """Those of these folders that hold the path, the nearest first."""
    parents = ("" if own == PurePosixPath() else str(own) for own in PurePosixPath(path).parents)
    return [parent for parent in parents if parent in folders]
